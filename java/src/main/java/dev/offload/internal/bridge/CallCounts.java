package dev.offload.internal.bridge;

import dev.offload.Reason;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One thread's count of calls by reason. Each thread has its own, since an atomic increment would
 * cost as much as a small sort.
 */
public final class CallCounts extends WeakReference<Object> {
  private static final int REASONS = Reason.values().length;
  private static final ReferenceQueue<Object> ENDED = new ReferenceQueue<>();
  private static final ThreadLocal<@Nullable Owner> OF_THREAD = new ThreadLocal<>();

  // Shared, since only calls that reach the GPU add to them.
  public static final AtomicLong bytesUp = new AtomicLong();
  public static final AtomicLong bytesDown = new AtomicLong();
  public static final AtomicLong bytesSaved = new AtomicLong();

  // Both guarded by the class's lock.
  private static final Set<CallCounts> ofLiveThreads = new HashSet<>();
  private static final long[] ofEndedThreads = new long[REASONS];

  private final long[] counts = new long[REASONS];

  /** Stands for the thread, since the common pool erases the locals of threads that live on. */
  private static final class Owner {
    final CallCounts counts = register(this);
  }

  private CallCounts(Owner owner) {
    super(owner, ENDED);
  }

  static CallCounts ofThisThread() {
    Owner owner = OF_THREAD.get();
    if (owner == null) {
      owner = new Owner();
      OF_THREAD.set(owner);
    }
    return owner.counts;
  }

  private static synchronized CallCounts register(Owner owner) {
    while (ENDED.poll() instanceof CallCounts ended) {
      ofLiveThreads.remove(ended);
      ended.addTo(ofEndedThreads);
    }
    CallCounts counts = new CallCounts(owner);
    ofLiveThreads.add(counts);
    return counts;
  }

  /** By ordinal. May miss the latest calls of threads that are still running. */
  public static synchronized long[] totals() {
    long[] totals = ofEndedThreads.clone();
    for (CallCounts thread : ofLiveThreads) {
      thread.addTo(totals);
    }
    return totals;
  }

  private void addTo(long[] totals) {
    for (int reason = 0; reason < REASONS; reason++) {
      totals[reason] += counts[reason];
    }
  }

  /** The totals of some reasons, under their codes. */
  public static Map<String, Long> byCode(Predicate<Reason> wanted) {
    Map<String, Long> totals = new LinkedHashMap<>();
    long[] all = totals();
    for (Reason reason : Reason.values()) {
      if (wanted.test(reason)) {
        totals.put(reason.code(), all[reason.ordinal()]);
      }
    }
    return totals;
  }

  /** Once for each call, when the native library has done with it. */
  public static void addBytes(Call call) {
    if ((call.bytesUp | call.bytesDown | call.bytesSaved) != 0) {
      bytesUp.addAndGet(call.bytesUp);
      bytesDown.addAndGet(call.bytesDown);
      bytesSaved.addAndGet(call.bytesSaved);
    }
  }

  void add(Reason reason) {
    counts[reason.ordinal()]++;
  }
}
