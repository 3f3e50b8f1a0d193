package dev.offload.internal.stream;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** The pool in which the JDK would run a parallel stream that this thread starts. */
final class StreamPool {
  private static final ForkJoinPool COMMON = ForkJoinPool.commonPool();

  /** Precedes that number in the pool's text. */
  static final String PARALLELISM = "parallelism = ";

  /** Its getters report a parallelism of 0 as 1, at which a worker joins the caller. */
  private static final boolean STARTED_WITH_NO_WORKERS =
      COMMON.getParallelism() == 1 && COMMON.toString().contains(PARALLELISM + "0,");

  /** Such a factory may refuse to make any, and JDK 17 then counts them all the same. */
  private static final boolean HAS_USERS_FACTORY =
      COMMON.getFactory().getClass().getModule() != Object.class.getModule();

  private StreamPool() {}

  static int parallelism() {
    ForkJoinPool own = ForkJoinTask.getPool();
    return own != null ? own.getParallelism() : ForkJoinPool.getCommonPoolParallelism();
  }

  /** Whether one thread would run all elements, so that code with no locks has no race. */
  static boolean hasOneThread() {
    ForkJoinPool own = ForkJoinTask.getPool();
    if (own != null) {
      return own.getParallelism() == 1;
    }
    return (STARTED_WITH_NO_WORKERS && COMMON.getParallelism() == 1)
        || (HAS_USERS_FACTORY && COMMON.getStealCount() == 0);
  }
}
