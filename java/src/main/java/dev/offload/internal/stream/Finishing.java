package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.config.Tuning;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A tail that keeps no elements, and ends in {@code forEach} or {@code collect}. The JVM's workers
 * run it with the other steps, as the JDK would. Only a kernel's results go through it later.
 */
final class Finishing extends Reducer {
  private final Tail tail;
  private final Reducer terminal;
  private final @Nullable Columns columns;
  private final long sampleFrom = System.nanoTime() + Tuning.WORTH_SHARING_NANOS;

  /** Racing workers may lose a count, which does no harm. */
  private int claims;

  // Guarded by this.
  private @Nullable Reducer ofResults;
  private int samples;
  private long kernelNanos;
  private long tailNanos;

  Finishing(Tail tail, Reducer terminal, @Nullable Columns columns) {
    this.tail = tail;
    this.terminal = terminal;
    this.columns = columns;
  }

  @Override
  @Nullable Object add(@Nullable Object container, Object stream) {
    if (++claims % Tuning.CLAIMS_PER_SAMPLE != 0 || System.nanoTime() - sampleFrom < 0) {
      return terminal.add(container, tail.addTo(stream));
    }
    Reducer forResults = ofResults();
    long start = System.nanoTime();
    Object results =
        StreamSteps.toArray(
            columns == null ? stream : StreamSteps.map(stream, 'L', columns.toRow()));
    long between = System.nanoTime();
    Object filled = forResults.add(container, tail.addTo(tail.open(results, false)));
    noteSample(between - start, System.nanoTime() - between);
    return filled;
  }

  /** The first loads classes. Each counts for less than the next, since the JIT is at work. */
  private synchronized void noteSample(long ofKernel, long ofTail) {
    if (samples++ > 0) {
      kernelNanos += ofKernel - kernelNanos / 4;
      tailNanos += ofTail - tailNanos / 4;
    }
  }

  /** The part of the JVM's time that a kernel could save, or NaN if that is unknown. */
  synchronized double kernelShare() {
    return (double) kernelNanos / (double) (kernelNanos + tailNanos);
  }

  private synchronized Reducer ofResults() {
    if (ofResults == null) {
      ofResults = columns == null ? terminal : ((Collecting) terminal).with(columns.forRows());
    }
    return ofResults;
  }

  @Override
  @Nullable Object containerOf(Outcome outcome) {
    Object stream = tail.addTo(tail.open(Objects.requireNonNull(outcome.array), true));
    if (ofResults() instanceof Collecting collecting) {
      return collecting.collectInParallel(stream);
    }
    tail.terminal().runPastHook(Call.ofThisThread(), stream);
    return null;
  }

  @Override
  @Nullable Object merge(Object left, Object right) {
    return terminal.merge(left, right);
  }

  @Override
  boolean mergesSlowly() {
    return terminal.mergesSlowly();
  }

  @Override
  Object finish(@Nullable Object container) {
    return terminal.finish(container);
  }

  @Override
  boolean dependsOnCuts() {
    return terminal.dependsOnCuts();
  }
}
