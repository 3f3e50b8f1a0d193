package dev.offload.internal.stream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.SharedCleaner;
import dev.offload.internal.stream.Screening.JvmTimes;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** What is known of one place that makes calls with lambdas. It lives as long as their class. */
final class Site {
  private static final ClassValue<Site> BY_FUNCTION =
      new ClassValue<>() {
        @Override
        protected Site computeValue(Class<?> function) {
          return new Site();
        }
      };

  /** For calls with no function, such as the sum of an array. */
  private static final Site[] BY_OPERATION = new Site[Operation.values().length];

  static {
    for (int i = 0; i < BY_OPERATION.length; i++) {
      BY_OPERATION[i] = new Site();
    }
  }

  private long handle;
  private @Nullable Site shortlisting;
  private @Nullable Site apart;
  private boolean hasHadSmallCall;

  // Racing callers may lose a sample, which does no harm.
  private volatile JvmTimes times = JvmTimes.NONE;

  /** The latest call that a GPU may join. Once it has ended, it keeps nothing alive. */
  private @Nullable Ledger running;

  /** A decision for the JVM that is repeated until the site has spent so long, without asking. */
  record Standing(Reason reason, Call details, boolean translated, long count, double untilNanos) {}

  volatile @Nullable Standing standing;

  volatile @Nullable Repeat repeat;

  /** Until then, its streams are split further. Zero if they are not. */
  private volatile long refusedUntil;

  /** Why they are split further. */
  volatile @Nullable String refusal;

  /** Of the collection that was last its source. */
  private volatile WeakReference<Object> lastCopy = new WeakReference<>(null);

  final TailTimes tails = new TailTimes();

  private Site() {}

  /** Finding that out has taken so long. */
  void noteRefusal(@Nullable String problem, long nanos) {
    refusal = problem;
    long atLeast = Math.max(nanos, Tuning.WORTH_SHARING_NANOS);
    refusedUntil = System.nanoTime() + atLeast * Tuning.BACK_OFF_AFTER_REFUSAL;
  }

  /** Gives an earlier copy with the same elements if there is one, since the card may have it. */
  Object earliestLike(Object copy) {
    Object earlier = lastCopy.get();
    if (earlier != null && SourceCopy.areAlike(earlier, copy)) {
      return earlier;
    }
    lastCopy = new WeakReference<>(copy);
    return copy;
  }

  boolean isRefused() {
    long until = refusedUntil;
    return until != 0 && System.nanoTime() - until < 0;
  }

  static Site of(Object userFunction) {
    return BY_FUNCTION.get(userFunction.getClass());
  }

  /** Returns what the JVM has spent on the calls that were repeats. */
  long endRepeat() {
    Repeat ended = repeat;
    if (ended == null) {
      return 0;
    }
    repeat = null;
    return ended.end();
  }

  static Site of(Operation operation) {
    return BY_OPERATION[operation.ordinal()];
  }

  /** For the calls that make a {@link Shortlist}, which may be refused where the others are not. */
  synchronized Site shortlisting() {
    if (shortlisting == null) {
      shortlisting = new Site();
      shortlisting.times = times;
    }
    return shortlisting;
  }

  /** For appraisals and dry runs, which must leave no mark on the real calls' history. */
  synchronized Site apart() {
    if (apart == null) {
      apart = new Site();
    }
    return apart;
  }

  /** Returns whether it is the site's first. */
  synchronized boolean noteSmallCall() {
    boolean isFirst = !hasHadSmallCall;
    hasHadSmallCall = true;
    return isFirst;
  }

  /** From {@link NativeLambdas#newSite}. Valid only while this object is reachable. */
  synchronized long handle() {
    if (handle == 0) {
      handle = NativeLambdas.newSite();
      SharedCleaner.INSTANCE.register(this, new Release(handle));
    }
    return handle;
  }

  synchronized void noteRunning(Ledger call) {
    running = call;
    notifyAll();
  }

  /** Returns the latest call that a GPU may join, or null once the deadline has passed. */
  synchronized @Nullable Ledger awaitCallOtherThan(@Nullable Ledger known, long deadline)
      throws InterruptedException {
    for (long left; (left = deadline - System.nanoTime()) > 0; ) {
      if (running != known) {
        return running;
      }
      NANOSECONDS.timedWait(this, left);
    }
    return null;
  }

  JvmTimes times() {
    return times;
  }

  void recordJvmTime(long count, double nanosEach, long nanos) {
    times = times().after(count, nanosEach, nanos);
  }

  /** For one that was taken to be short, so that the next ones are not. */
  void recordLongCall(long count, long nanos) {
    recordJvmTime(count, (double) nanos / (double) count, nanos + endRepeat());
  }

  private record Release(long handle) implements Runnable {
    @Override
    public void run() {
      NativeLambdas.freeSite(handle);
    }
  }
}
