package dev.offload.internal.stream;

import dev.offload.internal.bridge.Pipeline;
import java.util.Arrays;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pipeline's steps into a sequential stream over one leaf. It runs through the same loops
 * and sinks as a parallel stream, so the JIT compiles them once, with the same profiles.
 */
final class LeafStreams {
  final Pipeline pipeline;
  private final @Nullable ListRanges list;

  /**
   * @param list if the pipeline's source is that list's array
   */
  LeafStreams(Pipeline pipeline, @Nullable ListRanges list) {
    this.pipeline = pipeline;
    this.list = list;
  }

  Object of(Segment leaf) {
    Object stream =
        switch (pipeline.sourceType) {
          case 'I' -> StreamSupport.intStream(new Ints(leaf), false).unordered();
          case 'J' -> StreamSupport.longStream(new Longs(leaf), false).unordered();
          case 'D' -> StreamSupport.doubleStream(new Doubles(leaf), false).unordered();
          default -> StreamSupport.stream(new References(leaf), false).unordered();
        };
    return StreamSteps.addAll(stream, pipeline, pipeline.intermediateSteps());
  }

  /** Has the leaf's current claim, and no steps. */
  Object ofClaim(Segment leaf) {
    if (pipeline.sourceType == 'L') {
      return StreamSupport.stream(objectsIn(leaf), false);
    }
    long first = pipeline.first + leaf.claimStart;
    long last = pipeline.first + leaf.claimEnd - 1;
    if (pipeline.fromArray) {
      return StreamSteps.open(pipeline.source, pipeline.sourceType, first, last);
    }
    return pipeline.sourceType == 'I' ? range((int) first, (int) last) : range(first, last);
  }

  private Spliterator<?> objectsIn(Segment leaf) {
    int from = (int) (pipeline.first + leaf.claimStart);
    int to = (int) (pipeline.first + leaf.claimEnd);
    return list != null
        ? list.of(from, to)
        : Arrays.spliterator((Object[]) Objects.requireNonNull(pipeline.source), from, to);
  }

  /**
   * Open if it can be, as the JDK's leaves are. The JIT would throw away what it had compiled for
   * closed ones alone, and all workers would be slow for as long again.
   */
  private static IntStream range(int from, int last) {
    return last < Integer.MAX_VALUE
        ? IntStream.range(from, last + 1)
        : IntStream.rangeClosed(from, last);
  }

  private static LongStream range(long from, long last) {
    return last < Long.MAX_VALUE
        ? LongStream.range(from, last + 1)
        : LongStream.rangeClosed(from, last);
  }

  // No terminal that takes a whole leaf stops early, so these give a whole claim at once.
  // unordered() changes no result here: it keeps forEach from leaving out its sink.

  private final class Ints extends Spliterators.AbstractIntSpliterator {
    private final Segment leaf;

    private Ints(Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.leaf = leaf;
    }

    @Override
    public boolean tryAdvance(IntConsumer action) {
      if (!leaf.claim()) {
        return false;
      }
      int from = (int) (pipeline.first + leaf.claimStart);
      int last = (int) (pipeline.first + leaf.claimEnd - 1);
      Spliterator.OfInt claimed =
          pipeline.source instanceof int[] array
              ? Arrays.spliterator(array, from, last + 1)
              : range(from, last).spliterator();
      claimed.forEachRemaining(action);
      return true;
    }
  }

  private final class Longs extends Spliterators.AbstractLongSpliterator {
    private final Segment leaf;

    private Longs(Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.leaf = leaf;
    }

    @Override
    public boolean tryAdvance(LongConsumer action) {
      if (!leaf.claim()) {
        return false;
      }
      long from = pipeline.first + leaf.claimStart;
      long last = pipeline.first + leaf.claimEnd - 1;
      Spliterator.OfLong claimed =
          pipeline.source instanceof long[] array
              ? Arrays.spliterator(array, (int) from, (int) last + 1)
              : range(from, last).spliterator();
      claimed.forEachRemaining(action);
      return true;
    }
  }

  private final class Doubles extends Spliterators.AbstractDoubleSpliterator {
    private final Segment leaf;

    private Doubles(Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.leaf = leaf;
    }

    @Override
    public boolean tryAdvance(DoubleConsumer action) {
      if (!(pipeline.source instanceof double[] array) || !leaf.claim()) {
        return false;
      }
      int from = (int) (pipeline.first + leaf.claimStart);
      int to = (int) (pipeline.first + leaf.claimEnd);
      Arrays.spliterator(array, from, to).forEachRemaining(action);
      return true;
    }
  }

  private final class References extends Spliterators.AbstractSpliterator<Object> {
    private final Segment leaf;

    private References(Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.leaf = leaf;
    }

    @Override
    public boolean tryAdvance(Consumer<Object> action) {
      if (!leaf.claim()) {
        return false;
      }
      objectsIn(leaf).forEachRemaining(action);
      return true;
    }
  }
}
