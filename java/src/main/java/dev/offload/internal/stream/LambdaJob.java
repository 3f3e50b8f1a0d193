package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.config.Feature;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Pipeline}, with what {@link LambdaRouter} needs to know of it and the JVM's way to run
 * it.
 */
abstract class LambdaJob {
  final Feature feature;
  final Operation operation;
  final Pipeline pipeline;

  /** The last function that the user wrote, whose class stands for the call site. */
  final @Nullable Object userFunction;

  /** Why no kernel can do the job, if that is plain without translating it. */
  final @Nullable String refusal;

  LambdaJob(
      Feature feature,
      Operation operation,
      Pipeline pipeline,
      @Nullable Object userFunction,
      @Nullable String refusal) {
    this.feature = feature;
    this.operation = operation;
    this.pipeline = pipeline;
    this.userFunction = userFunction;
    this.refusal = refusal;
  }

  abstract void runOnJvm();

  /** Whether the JVM can start it, and let a GPU join. On one thread the JDK's order may matter. */
  final boolean isShareable() {
    return operation != Operation.PREFIX_SUM && refusal == null && !pipeline.onOneThread;
  }

  /** For any operation but a prefix sum. */
  abstract Parts inParts();
}
