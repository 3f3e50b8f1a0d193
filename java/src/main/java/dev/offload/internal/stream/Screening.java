package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * The part of the policy that cannot be in the native library, since it keeps callers from paying
 * to load that, or to translate code that is quick anyway. Each function depends on its arguments
 * alone.
 */
final class Screening {
  /** What the JVM has taken for a site's calls. */
  record JvmTimes(double nanosPerElement, long spentNanos) {
    static final JvmTimes NONE = new JvmTimes(0, 0);

    boolean isEmpty() {
      return spentNanos == 0;
    }

    double predictedNanos(long count) {
      return nanosPerElement * (double) count;
    }

    JvmTimes after(long count, long nanos) {
      return new JvmTimes(
          Math.max((double) nanos / (double) count, Tuning.SITE_TIME_DECAY * nanosPerElement),
          spentNanos + Math.max(1, nanos));
    }
  }

  private Screening() {}

  /** Returns why the library is not asked about a call, or null if it is. */
  static @Nullable Reason whyNotOffered(JvmTimes times, long count, boolean loaded) {
    boolean quick = times.predictedNanos(count) < Tuning.QUICK_NANOS;
    boolean costly = !quick && times.spentNanos() >= Tuning.WORTH_TRANSLATING_NANOS;
    if (loaded && (costly || count >= Tuning.COUNT_WORTH_TRANSLATING)) {
      return null;
    }
    return quick && !times.isEmpty() ? Reason.CPU_FASTER : Reason.WARMING_UP;
  }

  /** Whether a call of few indices is to be considered all the same. */
  static boolean hasHeavyRows(JvmTimes times, long count) {
    return times.spentNanos() >= Tuning.ROWS_WORTH_CONSIDERING_NANOS
        && times.predictedNanos(count) >= Tuning.WORTH_TRANSLATING_NANOS;
  }

  /** Whether the library is to hear of a call while the JVM runs it, for this reason. */
  static boolean deservesWatching(JvmTimes times, long count, Reason reason, boolean loaded) {
    boolean byChoice =
        reason == Reason.WARMING_UP || reason == Reason.CPU_FASTER || reason == Reason.MEASURING;
    // Until the library is loaded, calls too short to be caught running still add up.
    long least = loaded ? Tuning.WORTH_TRANSLATING_NANOS : Tuning.QUICK_NANOS;
    return byChoice && (times.isEmpty() || times.predictedNanos(count) >= least);
  }

  /** How much longer watched calls must run, all told, before the library hears of one. */
  static long patienceLeft(long watchedNanos, boolean gpuStarted) {
    return (gpuStarted ? Tuning.WORTH_TRANSLATING_NANOS : Tuning.WORTH_LOADING_NANOS)
        - watchedNanos;
  }
}
