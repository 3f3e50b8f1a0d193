package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Progress;
import dev.offload.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * The part of the policy that cannot be in the native library, since it keeps callers from paying
 * to load that, or to translate code that is quick anyway. Each function depends on its arguments
 * alone.
 */
final class Screening {
  /** What the JVM has taken for a site's calls. The first is cold, and forgotten at once. */
  record JvmTimes(double nanosPerElement, long spentNanos, long longestCount, boolean isCold) {
    static final JvmTimes NONE = new JvmTimes(0, 0, 0, true);

    /** A call may take far longer than its size says, as when it has more rows and longer ones. */
    boolean cover(long count) {
      return count / 2 < longestCount;
    }

    double predictedNanos(long count) {
      return nanosPerElement * (double) count;
    }

    /** For a call on which the JVM spent {@code nanos}, though it may not have run all of it. */
    JvmTimes after(long count, double nanosEach, long nanos) {
      return new JvmTimes(
          isCold ? nanosEach : Math.max(nanosEach, Tuning.SITE_TIME_DECAY * nanosPerElement),
          spentNanos + Math.max(1, nanos),
          Math.max(longestCount, count),
          spentNanos == 0);
    }
  }

  private Screening() {}

  /** Returns why the library is not asked about a call, or null if it is. */
  static @Nullable Reason whyNotOffered(JvmTimes times, long count, boolean loaded) {
    boolean quick = times.predictedNanos(count) < Tuning.QUICK_NANOS;
    boolean costly = !quick && times.spentNanos() >= Tuning.WORTH_TRANSLATING_NANOS;
    if (loaded && costly) {
      return null;
    }
    return quick && times.cover(count) ? Reason.CPU_FASTER : Reason.WARMING_UP;
  }

  /** Whether a call of few indices is to be considered all the same. */
  static boolean hasHeavyRows(JvmTimes times, long count) {
    return times.spentNanos() >= Tuning.ROWS_WORTH_CONSIDERING_NANOS
        && times.predictedNanos(count) >= Tuning.WORTH_TRANSLATING_NANOS;
  }

  /** Whether a call that is not offered may last long enough for a GPU to join it. */
  static boolean mayBeLong(JvmTimes times, long count) {
    return !times.cover(count) || times.predictedNanos(count) >= Tuning.WORTH_SHARING_NANOS;
  }

  /** For a call that wants so many of its first objects. With no times, the cost model is off. */
  static boolean repaysShortlist(@Nullable JvmTimes times, long count, long wanted) {
    long most = Math.min(count / Tuning.ELEMENTS_FOR_EACH_WANTED, Tuning.MOST_SHORTLISTED / 4);
    return wanted > 0
        && wanted <= most
        && (times == null
            || (times.cover(count) && times.nanosPerElement() < Tuning.SLOWEST_SHORTLISTED_NANOS));
  }

  /** For how much of the JVM's time a decision on a short call is repeated. */
  static long repeatNanos(JvmTimes times) {
    long share = times.spentNanos() / Tuning.REPEAT_DIVISOR;
    return Math.min(Math.max(share, Tuning.SHORTEST_REPEAT_NANOS), Tuning.LONGEST_REPEAT_NANOS);
  }

  static long countsTowardsLoading(long nanos, long ofRepeats) {
    return (nanos + ofRepeats)
        / (nanos >= Tuning.WORTH_TRANSLATING_NANOS ? 1 : Tuning.SHORT_CALL_DIVISOR);
  }

  /**
   * Whether the rest of a running call may repay CUDA's start, or its end would have the library
   * loaded anyway. Its site is then translated in time for the next call.
   */
  static boolean repaysLoading(Progress progress) {
    double whole =
        progress.nanosPerElement * (double) progress.left + (double) progress.elapsedNanos;
    boolean isWarm = progress.elapsedNanos >= Tuning.WORTH_LOADING_NANOS / 2;
    return whole >= (isWarm ? Tuning.WORTH_LOADING_NANOS : Tuning.REPAYS_START_NANOS * 0.75);
  }
}
