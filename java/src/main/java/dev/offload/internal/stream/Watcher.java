package dev.offload.internal.stream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.LentPipeline;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.config.Tuning;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells the native library of long calls while the JVM is still running them, so that loading,
 * compiling and starting the GPU overlap with them and delay no caller. It keeps none of a call's
 * objects once the call has ended.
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

  /** One call on the JVM. */
  static final class Run {
    private final LentPipeline call;
    private final Site site;
    private final long start = System.nanoTime();

    /** Guarded by LOCK. */
    private long dueAt;

    private Run(LentPipeline call, Site site) {
      this.call = call;
      this.site = site;
    }
  }

  private Watcher() {}

  static void noteGpuStarted() {
    gpuStarted = true;
  }

  /** The caller must pass the result to {@link #end}. */
  static Run watch(Pipeline pipeline, int variant, Site site) {
    Run run = new Run(new LentPipeline(pipeline, variant), site);
    synchronized (LOCK) {
      run.dueAt = run.start + Math.max(Tuning.WORTH_TRANSLATING_NANOS, patienceLeft());
      runs.add(run);
      wakeBy(run.dueAt);
    }
    return run;
  }

  /** Takes back a call that has ended, and returns its {@link Routing#variant}. */
  static int end(Run run, long nanos) {
    int variant = run.call.recall();
    synchronized (LOCK) {
      runs.remove(run);
      spentNanos += nanos;
      // Calls that are too short to be caught running then make their own offers.
      if (patienceLeft() <= 0 && !Engine.loaded() && Engine.problem() == null) {
        loadIsDue = true;
        wakeBy(System.nanoTime());
      }
    }
    return variant;
  }

  private static long patienceLeft() {
    return Screening.patienceLeft(spentNanos, gpuStarted || Engine.isWarm());
  }

  private static void wakeBy(long dueAt) {
    if (!threadLives) {
      try {
        Threads.newDaemon(new Watcher(), "offload-watcher").start();
      } catch (OutOfMemoryError | SecurityException e) {
        return; // The call must not fail for want of a thread.
      }
      threadLives = true;
    } else if (dueAt - wakeAt < 0) {
      LOCK.notifyAll();
    }
  }

  @Override
  public void run() {
    Call.ofThisThread().inProgress = true;
    while (awaitWork()) {
      boolean usable = load();
      reportFirstDue(usable);
    }
  }

  /** Returns whether the library is loaded and the GPU may be usable. */
  private static boolean load() {
    try {
      return Engine.load() && NativeLambdas.lookForGpu();
    } catch (RuntimeException | Error e) {
      return false; // A call meets whatever concerns the application.
    }
  }

  private static void reportFirstDue(boolean usable) {
    Run run;
    synchronized (LOCK) {
      run = firstDue();
      if (run == null || run.dueAt - System.nanoTime() > 0) {
        return; // It ended while the library loaded.
      }
    }
    boolean enough = !usable || report(run);
    synchronized (LOCK) {
      if (enough) {
        runs.remove(run);
      } else {
        run.dueAt = run.start + 2 * (System.nanoTime() - run.start);
      }
    }
  }

  /** Returns whether there is no need to report on the call again. */
  private static boolean report(Run run) {
    try {
      return NativeLambdas.noteRunning(run.site.handle(), run.call, System.nanoTime() - run.start);
    } catch (RuntimeException | Error e) {
      return true; // The call itself meets whatever concerns the application.
    } finally {
      Reference.reachabilityFence(run);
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
          loadIsDue = false;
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
