package dev.offload.internal.stream;

import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.function.DoublePredicate;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a stream of any type, step by step, for the JVM's workers. A kernel with {@link
 * Step#COLLECT} is made of the same code: the compiler calls {@link #open} and a method for each
 * step by their names, with constant descriptors, and drops the other types' branches.
 */
final class StreamSteps {
  private StreamSteps() {}

  /** For a function or a stream whose type a pipeline's steps vouch for. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  static <T> T as(@Nullable Object object) {
    return (T) object;
  }

  /** Returns a sequential stream over some of an array, or if that is null, over numbers. */
  static Object open(@Nullable Object source, char type, long first, long last) {
    if (source != null) {
      return switch (type) {
        case 'I' -> Arrays.stream((int[]) source, (int) first, (int) last + 1);
        case 'J' -> Arrays.stream((long[]) source, (int) first, (int) last + 1);
        case 'D' -> Arrays.stream((double[]) source, (int) first, (int) last + 1);
        default -> Arrays.stream((Object[]) source, (int) first, (int) last + 1);
      };
    }
    return type == 'I'
        ? IntStream.rangeClosed((int) first, (int) last)
        : LongStream.rangeClosed(first, last);
  }

  /** As {@link #open}, but over those at some positions after the first. */
  static Object pick(@Nullable Object source, char type, long first, long[] positions) {
    LongStream places = Arrays.stream(positions).map(position -> first + position);
    if (source == null) {
      return type == 'I' ? places.mapToInt(number -> (int) number) : places;
    }
    return switch (type) {
      case 'I' -> places.mapToInt(index -> ((int[]) source)[(int) index]);
      case 'J' -> places.map(index -> ((long[]) source)[(int) index]);
      case 'D' -> places.mapToDouble(index -> ((double[]) source)[(int) index]);
      default -> places.mapToObj(index -> ((Object[]) source)[(int) index]);
    };
  }

  static Object add(Object stream, Step step, char type, @Nullable Object function) {
    return switch (step) {
      case MAP -> map(stream, type, function);
      case FILTER -> filter(stream, type, function);
      case PEEK -> peek(stream, type, function);
      case WIDEN -> widen(stream, type, function);
      default -> flatMap(stream, type, function);
    };
  }

  /** Returns a stream with all of a pipeline but its terminal, on as many threads as it has. */
  static Object ofSteps(Pipeline call) {
    Object source = open(call.source, call.sourceType, call.first, call.first + call.count - 1);
    BaseStream<?, ?> stream = as(addAll(source, call, call.intermediateSteps()));
    return call.onOneThread ? stream : stream.parallel();
  }

  /** Adds the first steps of a pipeline. */
  static Object addAll(Object stream, Pipeline pipeline, int steps) {
    for (int step = 0; step < steps; step++) {
      stream = add(stream, pipeline.step(step), pipeline.typeAfter(step), pipeline.function(step));
    }
    return stream;
  }

  static Object map(Object stream, char type, @Nullable Object function) {
    if (stream instanceof IntStream ints) {
      return switch (type) {
        case 'I' -> ints.map(as(function));
        case 'J' -> ints.mapToLong(as(function));
        case 'D' -> ints.mapToDouble(as(function));
        default -> ints.mapToObj(as(function));
      };
    } else if (stream instanceof LongStream longs) {
      return switch (type) {
        case 'I' -> longs.mapToInt(as(function));
        case 'J' -> longs.map(as(function));
        case 'D' -> longs.mapToDouble(as(function));
        default -> longs.mapToObj(as(function));
      };
    } else if (stream instanceof DoubleStream doubles) {
      return switch (type) {
        case 'I' -> doubles.mapToInt(as(function));
        case 'J' -> doubles.mapToLong(as(function));
        case 'D' -> doubles.map(as(function));
        default -> doubles.mapToObj(as(function));
      };
    }
    Stream<?> objects = (Stream<?>) stream;
    return switch (type) {
      case 'I' -> objects.mapToInt(as(function));
      case 'J' -> objects.mapToLong(as(function));
      case 'D' -> objects.mapToDouble(as(function));
      default -> objects.map(as(function));
    };
  }

  static Object filter(Object stream, char type, @Nullable Object function) {
    return switch (type) {
      case 'I' -> ((IntStream) stream).filter((IntPredicate) function);
      case 'J' -> ((LongStream) stream).filter((LongPredicate) function);
      case 'D' -> ((DoubleStream) stream).filter((DoublePredicate) function);
      default -> ((Stream<?>) stream).filter(as(function));
    };
  }

  static Object peek(Object stream, char type, @Nullable Object function) {
    return switch (type) {
      case 'I' -> ((IntStream) stream).peek((IntConsumer) function);
      case 'J' -> ((LongStream) stream).peek((LongConsumer) function);
      case 'D' -> ((DoubleStream) stream).peek((DoubleConsumer) function);
      default -> ((Stream<?>) stream).peek(as(function));
    };
  }

  @SuppressWarnings("unused") // Every step's method has the same parameters.
  static Object widen(Object stream, char type, @Nullable Object function) {
    if (stream instanceof IntStream ints) {
      return type == 'J' ? ints.asLongStream() : ints.asDoubleStream();
    }
    return ((LongStream) stream).asDoubleStream();
  }

  static Object flatMap(Object stream, char type, @Nullable Object function) {
    if (stream instanceof IntStream ints) {
      return ints.flatMap(as(function));
    } else if (stream instanceof LongStream longs) {
      return longs.flatMap(as(function));
    } else if (stream instanceof DoubleStream doubles) {
      return doubles.flatMap(as(function));
    }
    Stream<?> objects = (Stream<?>) stream;
    return switch (type) {
      case 'I' -> objects.flatMapToInt(as(function));
      case 'J' -> objects.flatMapToLong(as(function));
      case 'D' -> objects.flatMapToDouble(as(function));
      default -> objects.flatMap(as(function));
    };
  }

  @SuppressWarnings("unused")
  static @Nullable Object collect(Object stream, char type, @Nullable Object reducer) {
    return ((Reducer) Objects.requireNonNull(reducer)).add(null, stream);
  }

  static Object limit(Object stream, long most) {
    if (stream instanceof IntStream ints) {
      return ints.limit(most);
    } else if (stream instanceof LongStream longs) {
      return longs.limit(most);
    }
    return stream instanceof DoubleStream doubles
        ? doubles.limit(most)
        : ((Stream<?>) stream).limit(most);
  }

  static Object toArray(Object stream) {
    if (stream instanceof IntStream ints) {
      return ints.toArray();
    } else if (stream instanceof LongStream longs) {
      return longs.toArray();
    }
    return stream instanceof DoubleStream doubles
        ? doubles.toArray()
        : ((Stream<?>) stream).toArray();
  }
}
