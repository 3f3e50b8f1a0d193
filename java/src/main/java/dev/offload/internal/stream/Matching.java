package dev.offload.internal.stream;

import static dev.offload.internal.stream.StreamSteps.as;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for an element that settles a match. A container says whether there is one. */
abstract class Matching extends Reducer {
  private final boolean ifFound;

  private Matching(boolean ifFound) {
    this.ifFound = ifFound;
  }

  static Matching of(Terminal terminal) {
    return terminal.operation == Operation.ALL_MATCH
        ? new Mismatch(terminal.function())
        : new Match(terminal.function(), terminal.operation == Operation.ANY_MATCH);
  }

  abstract boolean findsIn(Object stream);

  @Override
  final Object add(@Nullable Object container, Object stream) {
    return findsIn(stream);
  }

  @Override
  final Object merge(Object left, Object right) {
    return (Boolean) left || (Boolean) right;
  }

  @Override
  final Object finish(@Nullable Object container) {
    return Boolean.TRUE.equals(container) == ifFound;
  }

  @Override
  final Object containerOf(Outcome outcome) {
    return outcome.passed > 0;
  }

  @Override
  final boolean dependsOnCuts() {
    return false;
  }

  @Override
  final long wanted() {
    return 1;
  }

  @Override
  final boolean wantsFirst() {
    return false;
  }

  @Override
  final long resultsIn(Object container) {
    return (Boolean) container ? 1 : 0;
  }

  private static final class Match extends Matching {
    private final @Nullable Object test;

    Match(@Nullable Object test, boolean ifFound) {
      super(ifFound);
      this.test = test;
    }

    @Override
    boolean findsIn(Object stream) {
      if (stream instanceof IntStream ints) {
        return ints.anyMatch(as(test));
      } else if (stream instanceof LongStream longs) {
        return longs.anyMatch(as(test));
      }
      return stream instanceof DoubleStream doubles
          ? doubles.anyMatch(as(test))
          : ((Stream<?>) stream).anyMatch(as(test));
    }
  }

  private static final class Mismatch extends Matching {
    private final @Nullable Object test;

    Mismatch(@Nullable Object test) {
      super(false);
      this.test = test;
    }

    @Override
    boolean findsIn(Object stream) {
      if (stream instanceof IntStream ints) {
        return !ints.allMatch(as(test));
      } else if (stream instanceof LongStream longs) {
        return !longs.allMatch(as(test));
      }
      return stream instanceof DoubleStream doubles
          ? !doubles.allMatch(as(test))
          : !((Stream<?>) stream).allMatch(as(test));
    }
  }
}
