package dev.offload.internal.stream;

import java.lang.invoke.VarHandle;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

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

  /** The JDK's constant, which the common pool's later changes of size leave alone. */
  private static volatile @Nullable VarHandle leafTarget;

  private StreamPool() {}

  static void findLeafTarget(JdkFields jdk) throws ReflectiveOperationException {
    Class<?> task = Class.forName("java.util.stream.AbstractTask", false, null);
    leafTarget = jdk.staticField(task, "LEAF_TARGET", int.class);
  }

  /** That by which the JDK would cut the stream. */
  static int parallelism() {
    ForkJoinPool own = ForkJoinTask.getPool();
    VarHandle leaves = leafTarget;
    if (own != null || leaves == null) {
      return (own != null ? own : COMMON).getParallelism();
    }
    return Math.max(1, (int) leaves.get() / StreamCuts.LEAVES_FOR_EACH_WORKER);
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
