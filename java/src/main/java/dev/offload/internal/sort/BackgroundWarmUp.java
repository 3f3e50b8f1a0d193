package dev.offload.internal.sort;

import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.config.Tuning;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Warms the GPU on a thread of its own, once the process has shown that it sorts enough. */
final class BackgroundWarmUp implements Runnable {
  private static final AtomicLong coldElements = new AtomicLong();
  private static final AtomicBoolean underWay = new AtomicBoolean();
  private static final CountDownLatch sortedAgain = new CountDownLatch(1);

  private BackgroundWarmUp() {}

  /** Notes a sort that found the GPU cold. */
  static void afterSort(int elements) {
    if (underWay.get()) {
      sortedAgain.countDown();
    } else if (coldElements.addAndGet(elements) >= Tuning.KEYS_WORTH_STARTING
        && underWay.compareAndSet(false, true)) {
      try {
        Threads.newDaemon(new BackgroundWarmUp(), "offload-warm-up").start();
      } catch (OutOfMemoryError | SecurityException e) {
        allowAnotherTry(); // The sort is done, and must not fail for want of a thread.
      }
    }
  }

  @Override
  public void run() {
    try {
      boolean unused = sortedAgain.await(Tuning.WARM_UP_GRACE_NANOS, TimeUnit.NANOSECONDS);
      if (Engine.warmUp()) {
        Floors.current(); // Spares the next sort the native calls.
      }
    } catch (InterruptedException | OutOfMemoryError e) {
      allowAnotherTry();
    }
  }

  private static void allowAnotherTry() {
    coldElements.set(0);
    underWay.set(false);
  }
}
