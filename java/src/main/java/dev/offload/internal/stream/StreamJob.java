package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.config.Feature;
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

/** A call of a parallel stream's terminal. */
final class StreamJob extends LambdaJob {
  /** Stands for the result of {@code forEach}. */
  static final Object NOTHING = new Object();

  private static final Operation[] OPERATIONS = Operation.values();

  final Object stream;
  final Operation terminal;

  /** Of use only to a terminal that takes one. */
  private final @Nullable Object function;

  boolean enteredJdk;
  @Nullable Object jdkResult;

  StreamJob(
      Object stream,
      Operation operation,
      Pipeline pipeline,
      @Nullable Object userFunction,
      @Nullable String refusal) {
    super(Feature.STREAMS, operation, pipeline, userFunction, refusal);
    this.stream = stream;
    this.terminal = operation == Operation.PARALLEL_SET_ALL ? Operation.FOR_EACH : operation;
    this.function = pipeline.lastFunction();
  }

  /** Each terminal's operation has its method's name. */
  static Operation operationOf(String method) {
    int index = Operation.FOR_EACH.ordinal();
    while (!OPERATIONS[index].label.equals(method)) {
      index++;
    }
    return OPERATIONS[index];
  }

  static Step stepOf(Operation terminal) {
    return switch (terminal) {
      case FOR_EACH -> Step.FOR_EACH;
      case TO_ARRAY -> Step.TO_ARRAY;
      case COUNT -> Step.COUNT;
      case SUM, AVERAGE -> Step.SUM;
      case MIN, MAX -> Step.EXTREMES;
      case REDUCE -> Step.REDUCE;
      default -> Step.STATISTICS;
    };
  }

  /** Calls the terminal again, past the hook. */
  @Override
  void runOnJvm() {
    Call call = Call.ofThisThread();
    Object outer = call.decidedStream;
    call.decidedStream = stream;
    enteredJdk = true;
    try {
      if (stream instanceof IntStream ints) {
        jdkResult = finish(ints);
      } else if (stream instanceof LongStream longs) {
        jdkResult = finish(longs);
      } else {
        jdkResult = finish((DoubleStream) stream);
      }
    } finally {
      call.decidedStream = outer;
    }
  }

  private Object finish(IntStream ints) {
    return switch (terminal) {
      case FOR_EACH -> {
        ints.forEach((IntConsumer) function);
        yield NOTHING;
      }
      case TO_ARRAY -> ints.toArray();
      case COUNT -> ints.count();
      case SUM -> ints.sum();
      case AVERAGE -> ints.average();
      case MIN -> ints.min();
      case MAX -> ints.max();
      case REDUCE ->
          pipeline.identity != null
              ? ints.reduce(pipeline.identity.intValue(), (IntBinaryOperator) function)
              : ints.reduce((IntBinaryOperator) function);
      default -> ints.summaryStatistics();
    };
  }

  private Object finish(LongStream longs) {
    return switch (terminal) {
      case FOR_EACH -> {
        longs.forEach((LongConsumer) function);
        yield NOTHING;
      }
      case TO_ARRAY -> longs.toArray();
      case COUNT -> longs.count();
      case SUM -> longs.sum();
      case AVERAGE -> longs.average();
      case MIN -> longs.min();
      case MAX -> longs.max();
      case REDUCE ->
          pipeline.identity != null
              ? longs.reduce(pipeline.identity.longValue(), (LongBinaryOperator) function)
              : longs.reduce((LongBinaryOperator) function);
      default -> longs.summaryStatistics();
    };
  }

  private Object finish(DoubleStream doubles) {
    return switch (terminal) {
      case FOR_EACH -> {
        doubles.forEach((DoubleConsumer) function);
        yield NOTHING;
      }
      case TO_ARRAY -> doubles.toArray();
      case COUNT -> doubles.count();
      case SUM -> doubles.sum();
      case AVERAGE -> doubles.average();
      case MIN -> doubles.min();
      case MAX -> doubles.max();
      case REDUCE ->
          pipeline.identity != null
              ? doubles.reduce(pipeline.identity.doubleValue(), (DoubleBinaryOperator) function)
              : doubles.reduce((DoubleBinaryOperator) function);
      default -> doubles.summaryStatistics();
    };
  }
}
