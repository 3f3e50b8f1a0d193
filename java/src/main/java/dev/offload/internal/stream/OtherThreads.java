package dev.offload.internal.stream;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Tells a look-ahead whether some thread of the program could race with the one that it follows.
 */
final class OtherThreads {
  /** Beyond so many, some are surely the program's. */
  private static final int MOST_LOOKED_AT = 2 * Runtime.getRuntime().availableProcessors() + 64;

  private OtherThreads() {}

  /** The native library calls it. */
  static boolean exist() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] all = new Thread[MOST_LOOKED_AT];
    int count = root.enumerate(all);
    for (int i = 0; i < count; i++) {
      if (all[i] != Thread.currentThread() && mayRunProgram(all[i], root)) {
        return true;
      }
    }
    return count == all.length || !ForkJoinPool.commonPool().isQuiescent();
  }

  private static boolean mayRunProgram(Thread thread, ThreadGroup root) {
    if (thread instanceof ForkJoinWorkerThread worker) {
      return worker.getPool() != ForkJoinPool.commonPool();
    }
    ThreadGroup group = thread.getThreadGroup();
    boolean isService =
        group == root || (group != null && group.getName().equals("InnocuousThreadGroup"));
    String name = thread.getName();
    return !(thread.isDaemon()
            && (isService || name.startsWith("offload-") || name.startsWith("JFR ")))
        && !name.equals("DestroyJavaVM");
  }
}
