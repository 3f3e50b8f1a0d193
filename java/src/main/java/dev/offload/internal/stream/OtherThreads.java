package dev.offload.internal.stream;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;

/**
 * Tells a look-ahead whether some thread of the program could race with the one that it follows.
 */
final class OtherThreads {
  /** Beyond so many, some are surely the program's. */
  private static final int MOST_LOOKED_AT = 2 * Runtime.getRuntime().availableProcessors() + 64;

  private OtherThreads() {}

  /** native/jvm/other_threads.cpp calls it, if there is nothing to finalize and no JMX listener. */
  static boolean exist() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    // Before the threads are listed, since a task may start one and then end.
    if (!ForkJoinPool.commonPool().isQuiescent()) {
      return true;
    }
    Thread[] all = new Thread[MOST_LOOKED_AT];
    int count = root.enumerate(all);
    for (int i = 0; i < count; i++) {
      if (all[i] != Thread.currentThread() && mayRunProgram(all[i])) {
        return true;
      }
    }
    return count == all.length || !ForkJoinPool.commonPool().isQuiescent();
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean mayRunProgram(Thread thread) {
    if (thread instanceof ForkJoinWorkerThread) {
      // A quiescent pool may have workers whose tasks are blocked.
      return LockSupport.getBlocker(thread) != ForkJoinPool.commonPool();
    }
    String name = thread.getName();
    return switch (name) {
      case "Reference Handler", "Signal Dispatcher", "Notification Thread", "Attach Listener" ->
          false;
      case "Common-Cleaner", "DestroyJavaVM" -> false;
      case "Finalizer" -> thread.getState() != Thread.State.WAITING;
      default ->
          !name.startsWith("offload-")
              && !name.startsWith("process reaper")
              && !(name.startsWith("JFR ") && !name.contains("Stream"));
    };
  }
}
