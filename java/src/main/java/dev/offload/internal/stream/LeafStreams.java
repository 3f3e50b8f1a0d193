package dev.offload.internal.stream;

import dev.offload.internal.bridge.Pipeline;
import java.util.Spliterators;
import java.util.function.DoubleConsumer;
import java.util.function.DoublePredicate;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pipeline's steps into a sequential stream over one leaf. The loops over the source are
 * its own, so the JIT's profiles of the JDK's stay as the program made them.
 */
final class LeafStreams {
  private LeafStreams() {}

  /** Returns an IntStream, a LongStream or a DoubleStream. */
  static Object of(Pipeline pipeline, Segment leaf) {
    Object stream =
        switch (pipeline.sourceType) {
          case 'I' -> Ints.stream(pipeline, leaf);
          case 'J' -> Longs.stream(pipeline, leaf);
          default -> Doubles.stream(pipeline, leaf);
        };
    for (int step = 0; step < pipeline.intermediateSteps(); step++) {
      if (stream instanceof IntStream ints) {
        stream = extend(ints, pipeline, step);
      } else if (stream instanceof LongStream longs) {
        stream = extend(longs, pipeline, step);
      } else {
        stream = extend((DoubleStream) stream, pipeline, step);
      }
    }
    return stream;
  }

  private static Object extend(IntStream ints, Pipeline pipeline, int step) {
    Object function = pipeline.function(step);
    char type = pipeline.typeAfter(step);
    return switch (pipeline.step(step)) {
      case FILTER -> ints.filter((IntPredicate) function);
      case PEEK -> ints.peek((IntConsumer) function);
      case WIDEN -> type == 'J' ? ints.asLongStream() : ints.asDoubleStream();
      default ->
          switch (type) {
            case 'I' -> ints.map((IntUnaryOperator) function);
            case 'J' -> ints.mapToLong((IntToLongFunction) function);
            default -> ints.mapToDouble((IntToDoubleFunction) function);
          };
    };
  }

  private static Object extend(LongStream longs, Pipeline pipeline, int step) {
    Object function = pipeline.function(step);
    return switch (pipeline.step(step)) {
      case FILTER -> longs.filter((LongPredicate) function);
      case PEEK -> longs.peek((LongConsumer) function);
      case WIDEN -> longs.asDoubleStream();
      default ->
          switch (pipeline.typeAfter(step)) {
            case 'I' -> longs.mapToInt((LongToIntFunction) function);
            case 'J' -> longs.map((LongUnaryOperator) function);
            default -> longs.mapToDouble((LongToDoubleFunction) function);
          };
    };
  }

  private static Object extend(DoubleStream doubles, Pipeline pipeline, int step) {
    Object function = pipeline.function(step);
    return switch (pipeline.step(step)) {
      case FILTER -> doubles.filter((DoublePredicate) function);
      case PEEK -> doubles.peek((DoubleConsumer) function);
      default ->
          switch (pipeline.typeAfter(step)) {
            case 'I' -> doubles.mapToInt((DoubleToIntFunction) function);
            case 'J' -> doubles.mapToLong((DoubleToLongFunction) function);
            default -> doubles.map((DoubleUnaryOperator) function);
          };
    };
  }

  // No terminal that runs in parts stops early, so each of these gives all it has at once.

  private static final class Ints extends Spliterators.AbstractIntSpliterator {
    private final Pipeline pipeline;
    private final Segment leaf;

    private Ints(Pipeline pipeline, Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.pipeline = pipeline;
      this.leaf = leaf;
    }

    static Object stream(Pipeline pipeline, Segment leaf) {
      return StreamSupport.intStream(new Ints(pipeline, leaf), false);
    }

    @Override
    public boolean tryAdvance(IntConsumer action) {
      if (!leaf.claim()) {
        return false;
      }
      int from = (int) (pipeline.first + leaf.claimStart);
      give((int[]) pipeline.source, from, (int) (leaf.claimEnd - leaf.claimStart), action);
      return true;
    }

    private static void give(int @Nullable [] array, int from, int count, IntConsumer action) {
      for (int done = 0; done < count; done++) {
        action.accept(array == null ? from + done : array[from + done]);
      }
    }
  }

  private static final class Longs extends Spliterators.AbstractLongSpliterator {
    private final Pipeline pipeline;
    private final Segment leaf;

    private Longs(Pipeline pipeline, Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.pipeline = pipeline;
      this.leaf = leaf;
    }

    static Object stream(Pipeline pipeline, Segment leaf) {
      return StreamSupport.longStream(new Longs(pipeline, leaf), false);
    }

    @Override
    public boolean tryAdvance(LongConsumer action) {
      if (!leaf.claim()) {
        return false;
      }
      long from = pipeline.first + leaf.claimStart;
      give((long[]) pipeline.source, from, (int) (leaf.claimEnd - leaf.claimStart), action);
      return true;
    }

    private static void give(long @Nullable [] array, long from, int count, LongConsumer action) {
      for (int done = 0; done < count; done++) {
        action.accept(array == null ? from + done : array[(int) from + done]);
      }
    }
  }

  private static final class Doubles extends Spliterators.AbstractDoubleSpliterator {
    private final Pipeline pipeline;
    private final Segment leaf;

    private Doubles(Pipeline pipeline, Segment leaf) {
      super(Long.MAX_VALUE, ORDERED);
      this.pipeline = pipeline;
      this.leaf = leaf;
    }

    static Object stream(Pipeline pipeline, Segment leaf) {
      return StreamSupport.doubleStream(new Doubles(pipeline, leaf), false);
    }

    @Override
    public boolean tryAdvance(DoubleConsumer action) {
      if (!(pipeline.source instanceof double[] array) || !leaf.claim()) {
        return false;
      }
      int end = (int) (pipeline.first + leaf.claimEnd);
      for (int index = (int) (pipeline.first + leaf.claimStart); index < end; index++) {
        action.accept(array[index]);
      }
      return true;
    }
  }
}
