package dev.offload.internal.stream;

import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Under {@code gpu.verify}: whether other calls run beside one, and so may write to other parts of
 * its objects. Those that its own functions make do not count.
 */
final class Company {
  private static final AtomicInteger running = new AtomicInteger();

  /** By threads that are no pool's workers, in all and by this one. */
  private static final AtomicLong begun = new AtomicLong();

  private static final ThreadLocal<long[]> begunHere = ThreadLocal.withInitial(() -> new long[1]);

  private final long earlierByOthers = begunByOthers();
  private final boolean wasThere = running.get() > 1;

  static void enter() {
    running.incrementAndGet();
    if (!ForkJoinTask.inForkJoinPool()) {
      begun.incrementAndGet();
      begunHere.get()[0]++;
    }
  }

  static void leave() {
    running.decrementAndGet();
  }

  private static long begunByOthers() {
    return begun.get() - begunHere.get()[0];
  }

  /** Since this was made, by a call that had entered. */
  boolean hasBeenThere() {
    return wasThere || begunByOthers() != earlierByOthers;
  }
}
