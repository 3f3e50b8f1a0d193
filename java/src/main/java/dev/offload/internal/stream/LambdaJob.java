package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.config.Feature;
import dev.offload.internal.heap.Difference;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Pipeline}, with what {@link LambdaRouter} needs to know of it and the JVM's way to run
 * it.
 */
abstract class LambdaJob implements Runnable {
  final Feature feature;
  final Operation operation;

  // These three change if the job is shortened.
  Pipeline pipeline;

  /** The last function that the user wrote, whose class stands for the call site. */
  @Nullable Object userFunction;

  /** Why no kernel can do the job, if that is plain without translating it. */
  @Nullable String refusal;

  /** The kernel that has run the whole job, as {@link Routing#variant} numbers it. */
  int variant;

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

  Site site() {
    return userFunction == null ? Site.of(operation) : Site.of(userFunction);
  }

  abstract void runOnJvm();

  @Override
  public final void run() {
    runOnJvm();
  }

  /** Whether the JVM can run some of its elements and a GPU the others. */
  boolean isDivisible() {
    return operation != Operation.PREFIX_SUM;
  }

  /** Whether the JVM can start it, and let a GPU join. On one thread the JDK's order may matter. */
  boolean isShareable() {
    return isDivisible() && refusal == null && !pipeline.onOneThread;
  }

  /** For any operation but a prefix sum. */
  abstract Parts inParts();

  /**
   * Leaves more of the job to the JVM, so that a kernel may do the rest. False if it cannot.
   *
   * @param problem why the present kernel is refused
   */
  boolean shorten(@Nullable String problem) {
    return false;
  }

  /** Precedes an offer, once the library is loaded. Returns why none can be made, or null. */
  @Nullable Reason prepare(Routing routing, Call details) {
    return null;
  }

  /** The part of the JVM's time, which has been this for each element, that a kernel could save. */
  double savableShare(Site site, double nanosEach) {
    return 1;
  }

  /** Whether nothing is left to do once a kernel has run it, but to return {@link #result}. */
  boolean mayDefer() {
    return false;
  }

  /** For a job that {@link #mayDefer}: what the hook will return. */
  @Nullable Object result(Outcome outcome) {
    return null;
  }

  /** For a call whose kernel has trapped, or has been cancelled. */
  void noteTrap(@Nullable String problem) {}

  /** As in {@link Split}, and why. */
  @Nullable String leftToJdk() {
    return null;
  }

  /**
   * For the {@link Appraiser}: precedes the run, and keeps what that would use up. Returns why it
   * cannot, or null.
   */
  @Nullable Reason keepSource(Call details) {
    return null;
  }

  /** The same call as it was before it ran. */
  LambdaJob afresh() {
    return this;
  }

  /** Whether it is refused only because it has no function for a kernel to run. */
  boolean lacksWork() {
    return false;
  }

  /** Why some step before the terminal is left to the JDK, though steps of its kind need not be. */
  @Nullable String refusalOfStep() {
    return null;
  }

  // These are for a Verification, once the GPU has had its dry run.

  /** Why a difference between the sides would mean nothing, or could not be found. */
  @Nullable String obstacleToComparing(boolean kernelWrites) {
    return null;
  }

  /** Does on the JVM at least what the kernel has done. */
  void runForComparison(Outcome outcome) {
    runOnJvm();
  }

  @Nullable String differenceOfResults(Difference search, Outcome ofGpu, Outcome ofJvm) {
    return null;
  }

  /** Whether each side may group the terms of its result in its own way. */
  final boolean isRegrouped() {
    return switch (operation) {
      case SUM, AVERAGE, SUMMARY_STATISTICS, REDUCE, MAP_REDUCE, COLLECT, PREFIX_SUM -> true;
      default -> false;
    };
  }

  /** Lets the site's next calls repeat a decision, if they can be told without being read. */
  void allowRepeats(Site site, Repeat repeat) {}
}
