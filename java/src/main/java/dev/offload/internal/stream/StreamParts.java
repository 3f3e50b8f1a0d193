package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.JavaHeap;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A parallel stream in parts. Each subclass is for the terminals whose results merge alike. */
abstract class StreamParts extends Parts {
  final LeafStreams leaves;
  final Pipeline pipeline;
  final char type;

  // What the parts have come to.
  boolean isFinished;
  @Nullable Object result;

  StreamParts(LeafStreams leaves, boolean dependsOnCuts) {
    super(
        new StreamCuts(
            leaves.pipeline.count,
            !leaves.pipeline.fromArray,
            StreamPool.parallelism(),
            dependsOnCuts));
    this.leaves = leaves;
    pipeline = leaves.pipeline;
    type = pipeline.lastType();
  }

  /** For a kernel whose own terminal is the stream's. */
  static StreamParts of(Operation terminal, LeafStreams leaves) {
    return switch (terminal) {
      case FOR_EACH -> new Effects(leaves);
      case TO_ARRAY -> new Filled(leaves);
      case AVERAGE, SUMMARY_STATISTICS -> new Statistics(terminal, leaves);
      case SUM ->
          leaves.pipeline.lastType() == 'D'
              ? new Statistics(terminal, leaves)
              : new Numbers(terminal, leaves);
      default -> new Numbers(terminal, leaves);
    };
  }

  /** How many of a kernel's results may wait for the JDK, in a quarter of the heap that is free. */
  static long resultsThatFit() {
    return JavaHeap.freeBytes() / 4 / Tuning.HEAP_BYTES_PER_RESULT;
  }

  @Override
  final void finish(@Nullable Object total) {
    result = resultFrom(total);
    isFinished = true;
  }

  @Nullable Object resultFrom(@Nullable Object total) {
    return total;
  }

  @Override
  final void runWorkers(Crew crew) {
    crew.runInPool(((StreamCuts) cuts).leavesOfJdk());
  }

  /** The JDK starts each leaf from the identity, so a result has it at least once. */
  @Override
  Pipeline shard(long from, long to) {
    return pipeline.shard(from, to, from == 0, null);
  }

  final Object run(Segment leaf, Operation terminal, @Nullable Object... arguments) {
    return new Terminal(terminal, arguments).run(leaves.of(leaf));
  }

  /** The terminal's. */
  final @Nullable Object function() {
    return pipeline.function(pipeline.intermediateSteps());
  }

  private static class Effects extends StreamParts {
    private Effects(LeafStreams leaves) {
      super(leaves, false);
    }

    @Override
    @Nullable Object runLeaf(Segment leaf) {
      run(leaf, Operation.FOR_EACH, function());
      return null;
    }

    @Override
    final @Nullable Object resultOfShard(Outcome outcome, long from, long to) {
      return null;
    }

    @Override
    final Object merge(Object left, Object right) {
      return left;
    }

    @Override
    Object resultFrom(@Nullable Object total) {
      return Terminal.NOTHING;
    }
  }

  /** Every element has its place in the array, so the parts write it directly. */
  private static final class Filled extends Effects {
    private final Object array;

    private Filled(LeafStreams leaves) {
      super(leaves);
      int length = (int) pipeline.count;
      array = type == 'I' ? new int[length] : type == 'J' ? new long[length] : new double[length];
    }

    @Override
    @Nullable Object runLeaf(Segment leaf) {
      run(leaf, Operation.FOR_EACH, new Filler(array, (int) leaf.start));
      return null;
    }

    @Override
    Pipeline shard(long from, long to) {
      return pipeline.shard(from, to, false, array);
    }

    @Override
    Object resultFrom(@Nullable Object total) {
      return array;
    }
  }

  private static final class Filler implements IntConsumer, LongConsumer, DoubleConsumer {
    private final Object array;
    private int next;

    Filler(Object array, int first) {
      this.array = array;
      next = first;
    }

    @Override
    public void accept(int value) {
      ((int[]) array)[next++] = value;
    }

    @Override
    public void accept(long value) {
      ((long[]) array)[next++] = value;
    }

    @Override
    public void accept(double value) {
      ((double[]) array)[next++] = value;
    }
  }

  private static final class Statistics extends StreamParts {
    private final Operation terminal;
    private final Reducer statistics;

    private Statistics(Operation terminal, LeafStreams leaves) {
      super(leaves, leaves.pipeline.lastType() == 'D');
      this.terminal = terminal;
      statistics = new Reducers.Statistics(terminal);
    }

    @Override
    Object runLeaf(Segment leaf) {
      return run(leaf, Operation.SUMMARY_STATISTICS);
    }

    @Override
    Object resultOfShard(Outcome outcome, long from, long to) {
      if (terminal != Operation.SUMMARY_STATISTICS) {
        // The kernel has found no extremes, and these suit the constructors whatever the sum.
        outcome.least = outcome.greatest = outcome.value;
      }
      return new StreamResults(terminal, pipeline, outcome).statistics();
    }

    @Override
    @Nullable Object merge(Object left, Object right) {
      return statistics.merge(left, right);
    }

    @Override
    Object resultFrom(@Nullable Object total) {
      return statistics.finish(total);
    }
  }

  /** A count, a sum of integers, an extreme or a reduction: each part gives a number, or none. */
  private static final class Numbers extends StreamParts {
    private final Operation terminal;

    private Numbers(Operation terminal, LeafStreams leaves) {
      super(leaves, terminal == Operation.REDUCE);
      this.terminal = terminal;
    }

    @Override
    @Nullable Object runLeaf(Segment leaf) {
      return numberIn(
          pipeline.identity == null
              ? run(leaf, terminal, function())
              : run(leaf, terminal, pipeline.identity, function()));
    }

    @Override
    @Nullable Object resultOfShard(Outcome outcome, long from, long to) {
      boolean lacksIdentity = terminal == Operation.REDUCE && from > 0;
      return lacksIdentity && outcome.passed == 0
          ? null
          : numberIn(new StreamResults(terminal, pipeline, outcome).result());
    }

    private static @Nullable Object numberIn(Object result) {
      if (result instanceof OptionalInt optional) {
        return optional.isPresent() ? optional.getAsInt() : null;
      } else if (result instanceof OptionalLong optional) {
        return optional.isPresent() ? optional.getAsLong() : null;
      } else if (result instanceof OptionalDouble optional) {
        return optional.isPresent() ? optional.getAsDouble() : null;
      }
      return result;
    }

    @Override
    Object merge(Object left, Object right) {
      if (left instanceof Integer a && right instanceof Integer b) {
        return switch (terminal) {
          case MIN -> Math.min(a, b);
          case MAX -> Math.max(a, b);
          case REDUCE -> ((IntBinaryOperator) operator()).applyAsInt(a, b);
          default -> a + b;
        };
      } else if (left instanceof Long a && right instanceof Long b) {
        return switch (terminal) {
          case MIN -> Math.min(a, b);
          case MAX -> Math.max(a, b);
          case REDUCE -> ((LongBinaryOperator) operator()).applyAsLong(a, b);
          default -> a + b;
        };
      }
      return switch (terminal) {
        case MIN -> Math.min((Double) left, (Double) right);
        case MAX -> Math.max((Double) left, (Double) right);
        default -> ((DoubleBinaryOperator) operator()).applyAsDouble((Double) left, (Double) right);
      };
    }

    private Object operator() {
      return Objects.requireNonNull(function());
    }

    @Override
    @Nullable Object resultFrom(@Nullable Object total) {
      boolean alwaysHasOne =
          terminal == Operation.COUNT || terminal == Operation.SUM || pipeline.identity != null;
      return alwaysHasOne ? total : optionalOf(total);
    }

    private Object optionalOf(@Nullable Object total) {
      return switch (type) {
        case 'I' -> total == null ? OptionalInt.empty() : OptionalInt.of((Integer) total);
        case 'J' -> total == null ? OptionalLong.empty() : OptionalLong.of((Long) total);
        default -> total == null ? OptionalDouble.empty() : OptionalDouble.of((Double) total);
      };
    }
  }
}
