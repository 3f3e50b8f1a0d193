package dev.offload.internal.stream;

import dev.offload.internal.bridge.Pipeline.Step;
import java.util.Comparator;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An intermediate operation of a stream.
 *
 * @param type the descriptor of the elements after it
 * @param function for {@code sorted}, null stands for the natural order
 * @param userFunction what the user has written of that
 * @param limit negative if a slice has none
 * @param characteristics what the JDK knows of the elements after it, as a spliterator would say
 */
record Stage(
    Kind kind,
    char type,
    @Nullable Object function,
    @Nullable Object userFunction,
    long skip,
    long limit,
    int characteristics) {

  enum Kind {
    MAP(Step.MAP, "map"),
    FILTER(Step.FILTER, "filter"),
    PEEK(Step.PEEK, "peek"),
    WIDEN(Step.WIDEN, "asLongStream or asDoubleStream"),
    FLAT_MAP(Step.FLAT_MAP, "flatMap"),
    UNORDERED(null, "unordered"),
    SORTED(null, "sorted"),
    DISTINCT(null, "distinct"),
    SLICE(null, "limit or skip");

    /** Null unless a kernel has it. */
    final @Nullable Step step;

    final String label;

    Kind(@Nullable Step step, String label) {
      this.step = step;
      this.label = label;
    }

    /** Whether it takes each element by itself. */
    boolean isStateless() {
      return step != null || this == UNORDERED;
    }

    boolean keepsPositions() {
      return isStateless() && this != FILTER && this != FLAT_MAP;
    }
  }

  /** Whether the JDK runs all that precedes it first, in a parallel stream of unknown size. */
  boolean isBarrier() {
    boolean isOrdered = (characteristics & Spliterator.ORDERED) != 0;
    return kind == Kind.SORTED || (isOrdered && !kind.isStateless());
  }

  /** Returns the stream with this stage added. */
  Object addTo(Object stream) {
    if (kind.step != null) {
      return StreamSteps.add(stream, kind.step, type, function);
    } else if (kind == Kind.UNORDERED) {
      return ((BaseStream<?, ?>) stream).unordered();
    } else if (kind == Kind.SLICE) {
      Object rest = skip == 0 ? stream : skipped(stream);
      return limit < 0 ? rest : StreamSteps.limit(rest, limit);
    } else if (stream instanceof IntStream ints) {
      return ints.sorted(); // The JDK boxes primitives for distinct.
    } else if (stream instanceof LongStream longs) {
      return longs.sorted();
    } else if (stream instanceof DoubleStream doubles) {
      return doubles.sorted();
    }
    Stream<Object> objects = StreamSteps.as(stream);
    if (kind == Kind.DISTINCT) {
      return objects.distinct();
    }
    return function == null ? objects.sorted() : objects.sorted(comparator());
  }

  Comparator<Object> comparator() {
    return StreamSteps.as(function);
  }

  private Object skipped(Object stream) {
    if (stream instanceof IntStream ints) {
      return ints.skip(skip);
    } else if (stream instanceof LongStream longs) {
      return longs.skip(skip);
    }
    return stream instanceof DoubleStream doubles
        ? doubles.skip(skip)
        : ((Stream<?>) stream).skip(skip);
  }
}
