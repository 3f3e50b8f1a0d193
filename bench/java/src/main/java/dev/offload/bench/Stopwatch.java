package dev.offload.bench;

import dev.offload.Decision;
import dev.offload.Gpu;

/** Times calls that take milliseconds or more. */
final class Stopwatch {
  private static final int MOST_RUNS = 15;
  private static final long ALLOWED_NANOS = 1_500_000_000;

  private Stopwatch() {}

  /** The median in milliseconds: after a warm-up, of two runs and as many more as time allows. */
  static double medianMillis(Runnable reset, Runnable call) {
    long first = System.nanoTime();
    reset.run();
    call.run();
    Samples times = new Samples();
    for (int run = 0;
        run < 2 || (run < MOST_RUNS && System.nanoTime() - first < ALLOWED_NANOS);
        run++) {
      reset.run();
      long start = System.nanoTime();
      call.run();
      times.add((double) (System.nanoTime() - start) / 1e6);
    }
    return times.median();
  }

  static Decision requireGpu() {
    Decision decision = Gpu.lastDecision().orElseThrow();
    if (!decision.ranOnGpu()) {
      throw new IllegalStateException(decision.toString());
    }
    return decision;
  }
}
