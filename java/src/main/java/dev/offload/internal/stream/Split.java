package dev.offload.internal.stream;

import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One way to run a stream: what a kernel does, and how its results become the terminal's.
 *
 * @param leafSteps how many of the pipeline's steps the JVM's workers run before the reducer
 * @param userFunction the kernel's last that the user wrote
 * @param reducer null where the kernel's own terminal is the stream's
 * @param tail runs on the reducer's result
 * @param keepsMore whether it keeps elements that the JDK would not
 * @param isDivisible whether the JVM's workers can run their part just as the JDK would. They may
 *     run code that no kernel can, such as a function that returns its thread's one buffer each
 *     time.
 * @param leftToJdk in words, the part of the stream that no kernel runs
 */
record Split(
    Pipeline pipeline,
    int leafSteps,
    @Nullable Object userFunction,
    @Nullable Reducer reducer,
    @Nullable Tail tail,
    boolean keepsMore,
    boolean isDivisible,
    @Nullable String leftToJdk) {

  static Split whole(Pipeline pipeline, @Nullable Object userFunction, @Nullable Reducer reducer) {
    return new Split(
        pipeline, pipeline.intermediateSteps(), userFunction, reducer, null, false, true, null);
  }

  /** What the reducer has of a kernel's run of these positions. */
  @Nullable Object containerOf(Outcome outcome, long from, long to) {
    Reducer own = Objects.requireNonNull(reducer);
    if (pipeline.function(pipeline.intermediateSteps()) instanceof Reducer ofKernel) {
      Object merged =
          ofKernel.ofStretches((Object[]) Objects.requireNonNull(outcome.array), from, to);
      if (ofKernel == own) {
        return merged;
      }
      outcome.array = ofKernel.finish(merged);
    }
    return own.containerOf(outcome);
  }

  boolean isShortlisted() {
    return reducer instanceof Shortlist;
  }

  /** Whether the JVM's time for the whole stream is more than a kernel could save. */
  boolean leavesWork() {
    return (tail != null && !isShortlisted()) || reducer instanceof Finishing;
  }
}
