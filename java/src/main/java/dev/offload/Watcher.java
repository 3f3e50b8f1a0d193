package dev.offload;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells the native library of long calls while the JVM is still running them, so that loading,
 * compiling and starting the GPU overlap with them and delay no caller.
 */
final class Watcher implements Runnable {
  /** A process whose watched calls take less than this, all told, is spared the library. */
  private static final long WORTH_LOADING_NANOS = 100_000_000;

  /** The thread then ends, since on JDK 17 it holds the class loaders of whoever started it. */
  private static final long IDLE_NANOS = 1_000_000_000;

  private static final Object LOCK = new Object();

  // All guarded by LOCK.
  private static final List<Run> runs = new ArrayList<>();
  private static long spentNanos;
  private static boolean threadLives;
  private static long wakeAt;

  private static volatile boolean gpuStarted;

  /** One call on the JVM. */
  static final class Run {
    private final LambdaJob job;
    private final Site site;
    private final long start = System.nanoTime();
    private final boolean finished;

    /** How long it took, if it has finished. */
    private final long nanos;

    /** Guarded by LOCK. */
    private long dueAt;

    private Run(LambdaJob job, Site site, boolean finished, long nanos) {
      this.job = job;
      this.site = site;
      this.finished = finished;
      this.nanos = nanos;
    }
  }

  private Watcher() {}

  static void noteGpuStarted() {
    gpuStarted = true;
  }

  /** The caller must pass the result to {@link #end}. */
  static Run watch(LambdaJob job, Site site) {
    Run run = new Run(job, site, false, 0);
    synchronized (LOCK) {
      schedule(run, run.start + Math.max(LambdaRouter.WORTH_TRANSLATING_NANOS, patienceLeft()));
    }
    return run;
  }

  /**
   * Takes back a call that has ended.
   *
   * @param unreported whether it has a time that the caller could not report without translating
   */
  static void end(Run run, long nanos, boolean unreported) {
    synchronized (LOCK) {
      runs.remove(run);
      spentNanos += nanos;
      if (unreported
          && nanos >= LambdaRouter.QUICK_NANOS
          && patienceLeft() <= 0
          && !hasFinishedRun(run.site)) {
        Run finished = new Run(run.job, run.site, true, nanos);
        schedule(finished, finished.start);
      }
    }
  }

  private static long patienceLeft() {
    boolean started = gpuStarted || Engine.floors() != null;
    return (started ? LambdaRouter.WORTH_TRANSLATING_NANOS : WORTH_LOADING_NANOS) - spentNanos;
  }

  /** One for each site is enough, and each keeps its arrays alive while it waits. */
  private static boolean hasFinishedRun(Site site) {
    for (Run run : runs) {
      if (run.finished && run.site == site) {
        return true;
      }
    }
    return false;
  }

  private static void schedule(Run run, long dueAt) {
    if (!threadLives) {
      try {
        Engine.newThread(new Watcher(), "offload-watcher").start();
      } catch (OutOfMemoryError | SecurityException e) {
        return; // The call must not fail for want of a thread.
      }
      threadLives = true;
    } else if (dueAt - wakeAt < 0) {
      LOCK.notifyAll();
    }
    run.dueAt = dueAt;
    runs.add(run);
  }

  @Override
  public void run() {
    Call.ofThisThread().inProgress = true;
    while (reportNext()) {}
  }

  /** A method of its own, so that no variable holds a call while the thread waits. */
  private static boolean reportNext() {
    Run run = awaitDue();
    if (run == null) {
      return false;
    }
    boolean enough = report(run);
    synchronized (LOCK) {
      if (enough || run.finished) {
        runs.remove(run);
      } else {
        run.dueAt = run.start + 2 * (System.nanoTime() - run.start);
      }
    }
    return true;
  }

  /** Returns whether there is no need to report on the call again. */
  private static boolean report(Run run) {
    try {
      if (!Engine.load() || Engine.problem() != null) {
        return true;
      }
      synchronized (LOCK) {
        if (!runs.contains(run)) {
          return true; // It ended while the library loaded.
        }
      }
      long nanos = run.finished ? run.nanos : System.nanoTime() - run.start;
      run.job.site = run.site.handle();
      return NativeLambdas.noteJvmTime(run.job, nanos, run.finished);
    } catch (RuntimeException | Error e) {
      return true; // The call itself meets whatever concerns the application.
    } finally {
      Reference.reachabilityFence(run);
    }
  }

  /** Returns null if the thread is to end. */
  private static @Nullable Run awaitDue() {
    synchronized (LOCK) {
      long idleAt = System.nanoTime() + IDLE_NANOS;
      while (true) {
        long now = System.nanoTime();
        int first = indexOfFirstDue();
        wakeAt = first < 0 ? idleAt : runs.get(first).dueAt;
        if (wakeAt - now <= 0) {
          threadLives = first >= 0;
          return threadLives ? runs.get(first) : null;
        }
        try {
          NANOSECONDS.timedWait(LOCK, wakeAt - now);
        } catch (InterruptedException e) {
          threadLives = false;
          runs.clear();
          return null;
        }
      }
    }
  }

  private static int indexOfFirstDue() {
    int first = -1;
    for (int i = 0; i < runs.size(); i++) {
      if (first < 0 || runs.get(i).dueAt - runs.get(first).dueAt < 0) {
        first = i;
      }
    }
    return first;
  }
}
