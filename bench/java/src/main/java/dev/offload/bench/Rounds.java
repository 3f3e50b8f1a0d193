package dev.offload.bench;

import java.util.function.DoubleSupplier;

/** Times several sorts in turns, so that the host's drift hits all alike. */
abstract class Rounds {
  private static final int WARM_UP_ROUNDS = 4;
  private static final double NEGLIGIBLE_NANOS = 20;

  abstract void runRound();

  /** "ok", or what is wrong. */
  abstract String verdict();

  /** Lets the planner see a few calls of this kind before any counts. */
  static void warmUp(DoubleSupplier plannedSort) {
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      double unused = plannedSort.getAsDouble();
    }
  }

  static boolean exceeds(double nanos, double referenceNanos, double factor) {
    return nanos > Math.max(factor * referenceNanos, referenceNanos + NEGLIGIBLE_NANOS);
  }

  final void runToVerdict() {
    run(3, 11, 30_000_000);
    if (!verdict().equals("ok")) {
      run(4, 100, 300_000_000); // Adds to the samples, to tell a miss from noise.
    }
  }

  /** Adds up to {@code most} rounds: at least {@code least}, and then as time allows. */
  final void run(int least, int most, long allowedNanos) {
    long start = System.nanoTime();
    for (int round = 0; round < most; round++) {
      if (round >= least && System.nanoTime() - start > allowedNanos) {
        return;
      }
      runRound();
    }
  }
}
