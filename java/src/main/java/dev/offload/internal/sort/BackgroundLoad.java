package dev.offload.internal.sort;

import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.config.Tuning;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Loads the native library on a thread of its own, to read comparators. It starts no GPU. */
final class BackgroundLoad implements Runnable {
  private static final AtomicBoolean underWay = new AtomicBoolean();

  private BackgroundLoad() {}

  static void startIf(boolean wanted) {
    if (wanted && !Engine.loaded() && underWay.compareAndSet(false, true)) {
      underWay.set(Threads.tryToStartDaemon(new BackgroundLoad(), "offload-load"));
    }
  }

  @Override
  public void run() {
    LockSupport.parkNanos(Tuning.WARM_UP_GRACE_NANOS); // A program's exit waits for a load.
    try {
      Engine.load();
    } catch (OutOfMemoryError e) {
      underWay.set(false);
    }
  }
}
