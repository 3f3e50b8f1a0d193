package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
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
  final StreamJob job;
  final Pipeline pipeline;
  final char type;

  private StreamParts(StreamJob job, boolean dependsOnCuts) {
    super(
        new StreamCuts(
            job.pipeline.count,
            job.pipeline.source == null,
            StreamPool.parallelism(),
            dependsOnCuts));
    this.job = job;
    pipeline = job.pipeline;
    type = pipeline.lastType();
  }

  static Parts of(StreamJob job) {
    return switch (job.terminal) {
      case FOR_EACH -> new Effects(job);
      case TO_ARRAY -> job.pipeline.has(Step.FILTER) ? new Gathered(job) : new Filled(job);
      case AVERAGE, SUMMARY_STATISTICS -> new Statistics(job);
      case SUM -> job.pipeline.lastType() == 'D' ? new Statistics(job) : new Numbers(job);
      default -> new Numbers(job);
    };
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

  final Object run(Segment leaf, Operation terminal, @Nullable Object function) {
    return Terminals.run(LeafStreams.of(pipeline, leaf), terminal, pipeline.identity, function);
  }

  final Object newArray(int length) {
    return type == 'I' ? new int[length] : type == 'J' ? new long[length] : new double[length];
  }

  private static class Effects extends StreamParts {
    private Effects(StreamJob job) {
      super(job, false);
    }

    @Override
    @Nullable Object runLeaf(Segment leaf) {
      run(leaf, Operation.FOR_EACH, job.function);
      return null;
    }

    @Override
    final @Nullable Object resultOfShard(Outcome outcome, long from) {
      return null;
    }

    @Override
    final Object merge(Object left, Object right) {
      return left;
    }

    @Override
    void finish(@Nullable Object total) {
      job.result = StreamJob.NOTHING;
    }
  }

  /** Every element has its place in the array, so the parts write it directly. */
  private static final class Filled extends Effects {
    private final Object array = newArray((int) pipeline.count);

    private Filled(StreamJob job) {
      super(job);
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
    void finish(@Nullable Object total) {
      job.result = array;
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

  /** After a filter, each part gives an array of its own. */
  private static final class Gathered extends StreamParts {
    private record Arrays(List<Object> inOrder) {
      static Arrays of(@Nullable Object array) {
        return new Arrays(new ArrayList<>(List.of(Objects.requireNonNull(array))));
      }
    }

    private Gathered(StreamJob job) {
      super(job, false);
    }

    @Override
    Object runLeaf(Segment leaf) {
      return Arrays.of(run(leaf, Operation.TO_ARRAY, null));
    }

    @Override
    Object resultOfShard(Outcome outcome, long from) {
      return Arrays.of(outcome.array);
    }

    @Override
    Object merge(Object left, Object right) {
      ((Arrays) left).inOrder().addAll(((Arrays) right).inOrder());
      return left;
    }

    @Override
    void finish(@Nullable Object total) {
      List<Object> arrays = ((Arrays) Objects.requireNonNull(total)).inOrder();
      long length = 0;
      for (Object array : arrays) {
        length += Array.getLength(array);
      }
      if (length >= StreamJob.TOO_LONG_FOR_ARRAY) {
        throw new IllegalArgumentException("Stream size exceeds max array size");
      }
      Object all = newArray((int) length);
      int next = 0;
      for (Object array : arrays) {
        System.arraycopy(array, 0, all, next, Array.getLength(array));
        next += Array.getLength(array);
      }
      job.result = all;
    }
  }

  /** The JDK's statistics add doubles just as its sums and averages do. */
  private static final class Statistics extends StreamParts {
    private Statistics(StreamJob job) {
      super(job, job.pipeline.lastType() == 'D');
    }

    @Override
    Object runLeaf(Segment leaf) {
      return run(leaf, Operation.SUMMARY_STATISTICS, null);
    }

    @Override
    Object resultOfShard(Outcome outcome, long from) {
      if (job.terminal != Operation.SUMMARY_STATISTICS) {
        // The kernel has found no extremes, and these suit the constructors whatever the sum.
        outcome.least = outcome.greatest = outcome.value;
      }
      return new StreamResults(job, outcome).statistics();
    }

    @Override
    Object merge(Object left, Object right) {
      switch (type) {
        case 'I' -> ((IntSummaryStatistics) left).combine((IntSummaryStatistics) right);
        case 'J' -> ((LongSummaryStatistics) left).combine((LongSummaryStatistics) right);
        default -> ((DoubleSummaryStatistics) left).combine((DoubleSummaryStatistics) right);
      }
      return left;
    }

    @Override
    void finish(@Nullable Object total) {
      if (job.terminal == Operation.SUMMARY_STATISTICS) {
        job.result = total;
      } else if (total instanceof IntSummaryStatistics ints) {
        job.result = average(ints.getCount(), ints.getAverage());
      } else if (total instanceof LongSummaryStatistics longs) {
        job.result = average(longs.getCount(), longs.getAverage());
      } else if (total instanceof DoubleSummaryStatistics doubles) {
        job.result =
            job.terminal == Operation.SUM
                ? (Object) doubles.getSum()
                : average(doubles.getCount(), doubles.getAverage());
      }
    }

    private static OptionalDouble average(long count, double average) {
      return count == 0 ? OptionalDouble.empty() : OptionalDouble.of(average);
    }
  }

  /** A count, a sum of integers, an extreme or a reduction: each part gives a number, or none. */
  private static final class Numbers extends StreamParts {
    private Numbers(StreamJob job) {
      super(job, job.terminal == Operation.REDUCE);
    }

    @Override
    @Nullable Object runLeaf(Segment leaf) {
      return numberIn(run(leaf, job.terminal, job.function));
    }

    @Override
    @Nullable Object resultOfShard(Outcome outcome, long from) {
      boolean lacksIdentity = job.terminal == Operation.REDUCE && from > 0;
      return lacksIdentity && outcome.passed == 0 ? null : numberIn(StreamResults.of(job, outcome));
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
        return switch (job.terminal) {
          case MIN -> Math.min(a, b);
          case MAX -> Math.max(a, b);
          case REDUCE -> ((IntBinaryOperator) operator()).applyAsInt(a, b);
          default -> a + b;
        };
      } else if (left instanceof Long a && right instanceof Long b) {
        return switch (job.terminal) {
          case MIN -> Math.min(a, b);
          case MAX -> Math.max(a, b);
          case REDUCE -> ((LongBinaryOperator) operator()).applyAsLong(a, b);
          default -> a + b;
        };
      }
      return switch (job.terminal) {
        case MIN -> Math.min((Double) left, (Double) right);
        case MAX -> Math.max((Double) left, (Double) right);
        default -> ((DoubleBinaryOperator) operator()).applyAsDouble((Double) left, (Double) right);
      };
    }

    private Object operator() {
      return Objects.requireNonNull(job.function);
    }

    @Override
    void finish(@Nullable Object total) {
      boolean alwaysHasOne =
          job.terminal == Operation.COUNT
              || job.terminal == Operation.SUM
              || pipeline.identity != null;
      job.result = alwaysHasOne ? total : optionalOf(total);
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
