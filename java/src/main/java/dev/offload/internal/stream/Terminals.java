package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Calls a terminal of the JDK's, on a primitive stream of any type. */
final class Terminals {
  private Terminals() {}

  /** For a parallel stream that has had its decision, and that the hook must now leave alone. */
  static Object runPastHook(
      Call thread,
      Object stream,
      Operation terminal,
      @Nullable Number identity,
      @Nullable Object function) {
    Object outer = thread.decidedStream;
    thread.decidedStream = stream;
    try {
      return run(stream, terminal, identity, function);
    } finally {
      thread.decidedStream = outer;
    }
  }

  static Object run(
      Object stream, Operation terminal, @Nullable Number identity, @Nullable Object function) {
    if (stream instanceof IntStream ints) {
      return run(ints, terminal, identity, function);
    } else if (stream instanceof LongStream longs) {
      return run(longs, terminal, identity, function);
    }
    return run((DoubleStream) stream, terminal, identity, function);
  }

  private static Object run(
      IntStream ints, Operation terminal, @Nullable Number identity, @Nullable Object function) {
    return switch (terminal) {
      case FOR_EACH -> {
        ints.forEach((IntConsumer) function);
        yield StreamJob.NOTHING;
      }
      case TO_ARRAY -> ints.toArray();
      case COUNT -> ints.count();
      case SUM -> ints.sum();
      case AVERAGE -> ints.average();
      case MIN -> ints.min();
      case MAX -> ints.max();
      case REDUCE ->
          identity != null
              ? ints.reduce(identity.intValue(), (IntBinaryOperator) function)
              : ints.reduce((IntBinaryOperator) function);
      default -> ints.summaryStatistics();
    };
  }

  private static Object run(
      LongStream longs, Operation terminal, @Nullable Number identity, @Nullable Object function) {
    return switch (terminal) {
      case FOR_EACH -> {
        longs.forEach((LongConsumer) function);
        yield StreamJob.NOTHING;
      }
      case TO_ARRAY -> longs.toArray();
      case COUNT -> longs.count();
      case SUM -> longs.sum();
      case AVERAGE -> longs.average();
      case MIN -> longs.min();
      case MAX -> longs.max();
      case REDUCE ->
          identity != null
              ? longs.reduce(identity.longValue(), (LongBinaryOperator) function)
              : longs.reduce((LongBinaryOperator) function);
      default -> longs.summaryStatistics();
    };
  }

  private static Object run(
      DoubleStream doubles,
      Operation terminal,
      @Nullable Number identity,
      @Nullable Object function) {
    return switch (terminal) {
      case FOR_EACH -> {
        doubles.forEach((DoubleConsumer) function);
        yield StreamJob.NOTHING;
      }
      case TO_ARRAY -> doubles.toArray();
      case COUNT -> doubles.count();
      case SUM -> doubles.sum();
      case AVERAGE -> doubles.average();
      case MIN -> doubles.min();
      case MAX -> doubles.max();
      case REDUCE ->
          identity != null
              ? doubles.reduce(identity.doubleValue(), (DoubleBinaryOperator) function)
              : doubles.reduce((DoubleBinaryOperator) function);
      default -> doubles.summaryStatistics();
    };
  }
}
