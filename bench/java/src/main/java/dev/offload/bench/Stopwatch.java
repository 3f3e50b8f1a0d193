package dev.offload.bench;

import dev.offload.Decision;
import dev.offload.Gpu;
import java.util.ArrayList;
import java.util.List;

/** Times calls that take milliseconds or more. */
final class Stopwatch {
  private static final int MOST_RUNS = 15;
  private static final long ALLOWED_NANOS = 1_500_000_000;

  private Stopwatch() {}

  /** The median in milliseconds: after a warm-up, of two runs and as many more as time allows. */
  static double medianMillis(Runnable reset, Runnable call) {
    List<Long> times = new ArrayList<>();
    long first = System.nanoTime();
    while (times.size() < 3
        || (times.size() <= MOST_RUNS && System.nanoTime() - first < ALLOWED_NANOS)) {
      reset.run();
      long start = System.nanoTime();
      call.run();
      times.add(System.nanoTime() - start);
    }
    return (double) times.stream().skip(1).sorted().toList().get((times.size() - 2) / 2) / 1e6;
  }

  static Decision requireGpu() {
    Decision decision = Gpu.lastDecision().orElseThrow();
    if (!decision.ranOnGpu()) {
      throw new IllegalStateException(decision.toString());
    }
    return decision;
  }
}
