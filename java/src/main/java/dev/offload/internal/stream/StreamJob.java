package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.config.Feature;
import org.jspecify.annotations.Nullable;

/** A call of a parallel stream's terminal. */
final class StreamJob extends LambdaJob {
  /** Stands for the result of {@code forEach}. */
  static final Object NOTHING = new Object();

  /** The JDK refuses to make an array this long of a stream. */
  static final long TOO_LONG_FOR_ARRAY = Integer.MAX_VALUE - 8;

  private static final Operation[] OPERATIONS = Operation.values();

  final Object stream;
  final Operation terminal;

  /** Of use only to a terminal that takes one. */
  final @Nullable Object function;

  boolean enteredJdk;

  /** The stream ends in {@code sorted().toArray()}, and the pipeline has all but the sort. */
  boolean sortsResult;

  /** Null unless the JVM has run the call, or has merged its parts. */
  @Nullable Object result;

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
    Call thread = Call.ofThisThread();
    enteredJdk = true;
    result = Terminals.runPastHook(thread, stream, terminal, pipeline.identity, function);
  }

  @Override
  Parts inParts() {
    return StreamParts.of(this);
  }
}
