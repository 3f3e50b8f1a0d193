package dev.offload.internal.stream;

import static dev.offload.internal.stream.StreamSteps.as;

import dev.offload.internal.bridge.Operation;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terminals whose containers are Offload's own. */
final class Reducers {
  private Reducers() {}

  /** Null if the terminal has none, on elements of this type. */
  static @Nullable Reducer of(Terminal terminal, char type) {
    Object function = terminal.function();
    return switch (terminal.operation) {
      case FOR_EACH -> new Effects(function);
      case COUNT -> new Counting();
      case ANY_MATCH, ALL_MATCH, NONE_MATCH -> Matching.of(terminal);
      case SUM, AVERAGE, SUMMARY_STATISTICS -> new Statistics(terminal.operation);
      case MIN, MAX -> {
        if (type != 'L') {
          yield new Statistics(terminal.operation);
        }
        yield new Reducing(
            terminal.operation == Operation.MIN
                ? BinaryOperator.minBy(as(function))
                : BinaryOperator.maxBy(as(function)));
      }
      case REDUCE -> {
        if (type != 'L') {
          yield null;
        }
        yield terminal.hasIdentity() ? new Folding(terminal) : new Reducing(as(function));
      }
      default -> null;
    };
  }

  static final class Effects extends Reducer {
    private final @Nullable Object action;

    Effects(@Nullable Object action) {
      this.action = action;
    }

    @Override
    @Nullable Object add(@Nullable Object container, Object stream) {
      if (stream instanceof IntStream ints) {
        ints.forEach(as(action));
      } else if (stream instanceof LongStream longs) {
        longs.forEach(as(action));
      } else if (stream instanceof DoubleStream doubles) {
        doubles.forEach(as(action));
      } else {
        ((Stream<?>) stream).forEach(as(action));
      }
      return null;
    }

    @Override
    Object merge(Object left, Object right) {
      return left;
    }

    @Override
    Object finish(@Nullable Object container) {
      return Terminal.NOTHING;
    }

    @Override
    boolean dependsOnCuts() {
      return false;
    }
  }

  /** For a stream that does not know its size, and so runs its functions. */
  private static final class Counting extends Reducer {
    @Override
    Object add(@Nullable Object container, Object stream) {
      long[] count = container == null ? new long[1] : (long[]) container;
      if (stream instanceof IntStream ints) {
        count[0] += ints.count();
      } else if (stream instanceof LongStream longs) {
        count[0] += longs.count();
      } else if (stream instanceof DoubleStream doubles) {
        count[0] += doubles.count();
      } else {
        count[0] += ((Stream<?>) stream).count();
      }
      return count;
    }

    @Override
    Object merge(Object left, Object right) {
      ((long[]) left)[0] += ((long[]) right)[0];
      return left;
    }

    @Override
    Object finish(@Nullable Object container) {
      return ((long[]) Objects.requireNonNull(container))[0];
    }

    @Override
    boolean dependsOnCuts() {
      return false;
    }
  }

  /** The JDK's statistics add doubles just as its sums and averages do. */
  static final class Statistics extends Reducer {
    private final Operation terminal;

    Statistics(Operation terminal) {
      this.terminal = terminal;
    }

    @Override
    Object add(@Nullable Object container, Object stream) {
      if (stream instanceof IntStream ints) {
        var all = container == null ? new IntSummaryStatistics() : (IntSummaryStatistics) container;
        ints.forEach(all);
        return all;
      } else if (stream instanceof LongStream longs) {
        var all =
            container == null ? new LongSummaryStatistics() : (LongSummaryStatistics) container;
        longs.forEach(all);
        return all;
      }
      var all =
          container == null ? new DoubleSummaryStatistics() : (DoubleSummaryStatistics) container;
      ((DoubleStream) stream).forEach(all);
      return all;
    }

    @Override
    Object merge(Object left, Object right) {
      if (left instanceof IntSummaryStatistics ints) {
        ints.combine((IntSummaryStatistics) right);
      } else if (left instanceof LongSummaryStatistics longs) {
        longs.combine((LongSummaryStatistics) right);
      } else {
        ((DoubleSummaryStatistics) left).combine((DoubleSummaryStatistics) right);
      }
      return left;
    }

    @Override
    Object finish(@Nullable Object container) {
      if (terminal == Operation.SUMMARY_STATISTICS) {
        return Objects.requireNonNull(container);
      } else if (container instanceof IntSummaryStatistics ints) {
        return finish(ints);
      }
      return container instanceof LongSummaryStatistics longs
          ? finish(longs)
          : finish((DoubleSummaryStatistics) Objects.requireNonNull(container));
    }

    private Object finish(IntSummaryStatistics all) {
      if (terminal == Operation.MIN || terminal == Operation.MAX) {
        int extreme = terminal == Operation.MIN ? all.getMin() : all.getMax();
        return all.getCount() == 0 ? OptionalInt.empty() : OptionalInt.of(extreme);
      }
      return terminal == Operation.SUM
          ? (Object) (int) all.getSum()
          : unlessEmpty(all.getCount(), all.getAverage());
    }

    private Object finish(LongSummaryStatistics all) {
      if (terminal == Operation.MIN || terminal == Operation.MAX) {
        long extreme = terminal == Operation.MIN ? all.getMin() : all.getMax();
        return all.getCount() == 0 ? OptionalLong.empty() : OptionalLong.of(extreme);
      }
      return terminal == Operation.SUM
          ? (Object) all.getSum()
          : unlessEmpty(all.getCount(), all.getAverage());
    }

    private Object finish(DoubleSummaryStatistics all) {
      return switch (terminal) {
        case SUM -> all.getSum();
        case MIN -> unlessEmpty(all.getCount(), all.getMin());
        case MAX -> unlessEmpty(all.getCount(), all.getMax());
        default -> unlessEmpty(all.getCount(), all.getAverage());
      };
    }

    private static OptionalDouble unlessEmpty(long count, double value) {
      return count == 0 ? OptionalDouble.empty() : OptionalDouble.of(value);
    }
  }

  /** What a reduction of objects has come to. Even null is a value. */
  static final class Total {
    boolean isSet;
    @Nullable Object value;

    static Total of(@Nullable Object value) {
      Total total = new Total();
      total.isSet = true;
      total.value = value;
      return total;
    }
  }

  /** With no identity. */
  static final class Reducing extends Reducer {
    private final BinaryOperator<@Nullable Object> operator;

    Reducing(BinaryOperator<@Nullable Object> operator) {
      this.operator = operator;
    }

    @Override
    Object add(@Nullable Object container, Object stream) {
      Total total = container == null ? new Total() : (Total) container;
      ((Stream<?>) stream).forEach(element -> include(total, element));
      return total;
    }

    private void include(Total total, @Nullable Object element) {
      total.value = total.isSet ? operator.apply(total.value, element) : element;
      total.isSet = true;
    }

    @Override
    Object merge(Object left, Object right) {
      if (((Total) right).isSet) {
        include((Total) left, ((Total) right).value);
      }
      return left;
    }

    @Override
    Object finish(@Nullable Object container) {
      return container instanceof Total total && total.isSet
          ? Optional.of(as(total.value))
          : Optional.empty();
    }
  }

  private static final class Folding extends Reducer {
    private final @Nullable Object identity;
    private final BiFunction<@Nullable Object, @Nullable Object, ?> accumulator;
    private final BinaryOperator<@Nullable Object> combiner;

    Folding(Terminal reduce) {
      identity = reduce.argument(0);
      accumulator = as(reduce.function());
      combiner = as(reduce.argument(reduce.arity() - 1));
    }

    @Override
    Object add(@Nullable Object container, Object stream) {
      Total total = container == null ? new Total() : (Total) container;
      if (container == null) {
        total.value = identity;
      }
      ((Stream<?>) stream)
          .forEach(element -> total.value = accumulator.apply(total.value, element));
      return total;
    }

    @Override
    Object merge(Object left, Object right) {
      ((Total) left).value = combiner.apply(((Total) left).value, ((Total) right).value);
      return left;
    }

    @Override
    Object finish(@Nullable Object container) {
      return Terminal.wrap(((Total) Objects.requireNonNull(container)).value);
    }
  }
}
