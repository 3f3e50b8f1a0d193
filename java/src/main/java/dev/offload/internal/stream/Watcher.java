package dev.offload.internal.stream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Progress;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.config.Tuning;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Waits until calls have run for long enough to be worth a GPU's attention. It then loads the
 * library or starts a {@link GpuDriver}, so that neither delays a caller.
 */
final class Watcher implements Runnable {
  /** The thread then ends, since on JDK 17 it holds the class loaders of whoever started it. */
  private static final long IDLE_NANOS = 1_000_000_000;

  private static final Object LOCK = new Object();

  // All guarded by LOCK.
  private static final List<Run> runs = new ArrayList<>();
  private static long spentNanos;
  private static boolean loadIsDue;
  private static boolean threadLives;
  private static long wakeAt;

  private static volatile boolean gpuStarted;

  /** One call that the JVM is running, and a GPU may join. */
  static final class Run {
    private final GpuSide side;

    /** Until it has been sampled once, which marks the end of its cold start. */
    private boolean isCold;

    /** Guarded by LOCK. */
    private long dueAt;

    private Run(GpuSide side) {
      this.side = side;
      isCold = !Engine.loaded() || !(isGpuStarted() || side.site.times().spentNanos() > 0);
    }
  }

  private Watcher() {}

  static void noteGpuStarted() {
    gpuStarted = true;
  }

  private static boolean isGpuStarted() {
    return gpuStarted || Engine.isWarm();
  }

  /** The caller must pass the result to {@link #forget}. */
  static Run watch(GpuSide side) {
    Run run = new Run(side);
    side.site.noteRunning(side.ledger);
    synchronized (LOCK) {
      run.dueAt =
          System.nanoTime()
              + (run.isCold ? Tuning.COLD_START_NANOS : Tuning.POLL_FOR_READINESS_NANOS);
      runs.add(run);
      wakeBy(run.dueAt);
    }
    return run;
  }

  static void forget(Run run) {
    synchronized (LOCK) {
      runs.remove(run);
    }
  }

  /** For a call that the JVM has finished while the library was not loaded. */
  static void noteUnseen(long nanos) {
    synchronized (LOCK) {
      spentNanos += nanos;
      if (spentNanos >= Tuning.WORTH_LOADING_NANOS && Engine.problem() == null) {
        loadIsDue = true;
        wakeBy(System.nanoTime());
      }
    }
  }

  private static void wakeBy(long dueAt) {
    if (!threadLives) {
      threadLives = Threads.tryToStartDaemon(new Watcher(), "offload-watcher");
    } else if (dueAt - wakeAt < 0) {
      LOCK.notifyAll();
    }
  }

  @Override
  public void run() {
    Call.ofThisThread().inProgress = true;
    while (awaitWork()) {
      try {
        if (takeLoadRequest() && Engine.load()) {
          NativeLambdas.lookForGpu();
        }
        lookAtFirstDue();
      } catch (RuntimeException | Error e) {
        // A call meets whatever concerns the application.
      }
    }
  }

  private static boolean takeLoadRequest() {
    synchronized (LOCK) {
      boolean wasDue = loadIsDue;
      loadIsDue = false;
      return wasDue;
    }
  }

  private static void lookAtFirstDue() {
    Run run;
    synchronized (LOCK) {
      run = firstDue();
      if (run == null || run.dueAt - System.nanoTime() > 0) {
        return;
      }
      runs.remove(run);
    }
    Progress progress = new Progress();
    if (!run.side.ledger.describe(progress)) {
      return;
    }
    boolean isCold = run.isCold;
    run.isCold = false;
    if (!isCold && (Engine.loaded() || Screening.repaysLoading(progress))) {
      run.side.startDriver(0);
      return;
    }
    synchronized (LOCK) {
      run.dueAt = System.nanoTime() + (isCold ? progress.elapsedNanos : progress.elapsedNanos / 4);
      runs.add(run);
    }
  }

  /** Returns false if the thread is to end. */
  private static boolean awaitWork() {
    synchronized (LOCK) {
      long idleAt = System.nanoTime() + IDLE_NANOS;
      while (true) {
        long now = System.nanoTime();
        Run first = firstDue();
        wakeAt = loadIsDue ? now : first == null ? idleAt : first.dueAt;
        if (wakeAt - now <= 0) {
          threadLives = loadIsDue || first != null;
          return threadLives;
        }
        try {
          NANOSECONDS.timedWait(LOCK, wakeAt - now);
        } catch (InterruptedException e) {
          threadLives = false;
          runs.clear();
          return false;
        }
      }
    }
  }

  private static @Nullable Run firstDue() {
    Run first = null;
    for (Run run : runs) {
      if (first == null || run.dueAt - first.dueAt < 0) {
        first = run;
      }
    }
    return first;
  }
}
