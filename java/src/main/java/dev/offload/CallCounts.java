package dev.offload;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;

/**
 * One thread's count of calls by reason. Each thread has its own, since an atomic increment would
 * cost as much as a small sort.
 */
final class CallCounts extends WeakReference<Thread> {
  private static final int REASONS = Reason.values().length;
  private static final ReferenceQueue<Thread> ENDED = new ReferenceQueue<>();

  // Both guarded by the class's lock.
  private static final Set<CallCounts> ofLiveThreads = new HashSet<>();
  private static final long[] ofEndedThreads = new long[REASONS];

  private final long[] counts = new long[REASONS];

  private CallCounts() {
    super(Thread.currentThread(), ENDED);
  }

  static synchronized CallCounts newForThisThread() {
    while (ENDED.poll() instanceof CallCounts ended) {
      ofLiveThreads.remove(ended);
      for (int reason = 0; reason < REASONS; reason++) {
        ofEndedThreads[reason] += ended.counts[reason];
      }
    }
    CallCounts counts = new CallCounts();
    ofLiveThreads.add(counts);
    return counts;
  }

  /** May miss the latest calls of threads that are still running. */
  static synchronized long total(Reason reason) {
    long total = ofEndedThreads[reason.ordinal()];
    for (CallCounts thread : ofLiveThreads) {
      total += thread.counts[reason.ordinal()];
    }
    return total;
  }

  void add(Reason reason) {
    counts[reason.ordinal()]++;
  }
}
