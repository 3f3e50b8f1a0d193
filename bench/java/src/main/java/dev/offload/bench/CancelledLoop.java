package dev.offload.bench;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Prints the longest time that a parallel loop goes on after another thread has set its cancel
 * flag. Usage: {@code CancelledLoop ELEMENTS MILLISECONDS_TO_RUN}
 */
public final class CancelledLoop {
  private static final int CALLS = 3;
  private static final int STEPS = 10_000_000;
  private static final int ROUNDS_IN_STEP = 100;

  private volatile boolean cancelled;
  private volatile long cancelledAt;

  private CancelledLoop() {}

  public static void main(String[] args) {
    int[] out = new int[Integer.parseInt(args[0])];
    long worst = 0;
    for (int call = 0; call < CALLS; call++) {
      CancelledLoop job = new CancelledLoop();
      CompletableFuture.delayedExecutor(
              Long.parseLong(args[1]), TimeUnit.MILLISECONDS, task -> new Thread(task).start())
          .execute(job::cancel);
      IntStream.range(0, out.length).parallel().forEach(i -> out[i] = job.mix(i));
      if (!job.cancelled) {
        throw new IllegalStateException("the loop has ended by itself; give it more elements");
      }
      worst = Math.max(worst, System.nanoTime() - job.cancelledAt);
    }
    System.out.println("checksum=" + out.length + " worst_ms=" + (double) worst / 1e6);
  }

  private void cancel() {
    cancelledAt = System.nanoTime();
    cancelled = true;
  }

  private int mix(int start) {
    int value = start;
    for (int step = 0; step < STEPS && !cancelled; step++) {
      for (int round = 0; round < ROUNDS_IN_STEP; round++) {
        value = (value ^ (value >>> 15)) * 0x2c1b3c6d + round;
      }
    }
    return value;
  }
}
