package dev.offload.internal.sort;

import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Warms the GPU on a thread of its own, once the process has shown that it sorts enough. */
final class BackgroundWarmUp implements Runnable {
  /** A process that has sorted fewer elements than this, all told, is spared a CUDA context. */
  private static final int ELEMENTS_WORTH_STARTING = 1 << 16;

  /** A program that sorts once and exits should not find CUDA starting up in its way. */
  private static final long GRACE_MILLIS = 100;

  private static final AtomicLong coldElements = new AtomicLong();
  private static final AtomicBoolean underWay = new AtomicBoolean();
  private static final CountDownLatch sortedAgain = new CountDownLatch(1);

  private BackgroundWarmUp() {}

  /** Notes a sort that found the GPU cold. */
  static void afterSort(int elements) {
    if (underWay.get()) {
      sortedAgain.countDown();
    } else if (coldElements.addAndGet(elements) >= ELEMENTS_WORTH_STARTING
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
      boolean unused = sortedAgain.await(GRACE_MILLIS, TimeUnit.MILLISECONDS);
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
