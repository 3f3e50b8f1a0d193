package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * What has come of the sorts by one comparator in the program's source. Time that is lost on it
 * starts a back-off, during which the JDK sorts.
 */
final class ComparatorSite {
  private static final ClassValue<ComparatorSite> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected ComparatorSite computeValue(Class<?> type) {
          return new ComparatorSite();
        }
      };

  volatile boolean hasAskedForGpu;

  /** How much longer the JDK is to sort before the next look at the keys. */
  private long backOffNanos = Tuning.WORTH_PROVING_NANOS;

  private @Nullable Problem setback;
  private double slowestJdkNanosEach;
  private int lossesInARow;

  private ComparatorSite() {}

  /** The JDK's own comparators are told apart by what they sort. */
  static ComparatorSite of(Ordering ordering, ComparatorSort sort) {
    Class<?> type = ordering.programsClass();
    if (type == null) {
      Object first = sort.elements[sort.from];
      type = first == null ? Object.class : first.getClass();
    }
    return OF_CLASS.get(type);
  }

  /** Returns why a sort is left to the JDK unseen, or null. */
  synchronized @Nullable Problem backOff(int count, Problem whileNew) {
    if (backOffNanos <= 0) {
      return null;
    } else if (setback != null) {
      return setback;
    }
    return count < Tuning.OBJECTS_WORTH_PROVING ? whileNew : null;
  }

  synchronized void noteJdkTime(int count, long nanos) {
    backOffNanos = Math.max(0, backOffNanos - nanos);
    slowestJdkNanosEach = Math.max(slowestJdkNanosEach, (double) nanos / count);
  }

  synchronized void noteSetback(Problem cause, long lostNanos) {
    setback = cause;
    backOffNanos = Tuning.SORT_RETRY_FACTOR * lostNanos;
  }

  /** A key that is dear, and that the JDK needs only for a few ties, can make this the slower. */
  synchronized void noteTimeByKeys(int count, long nanos) {
    backOffNanos = 0;
    long lost = nanos - (long) (slowestJdkNanosEach * count);
    if (slowestJdkNanosEach == 0 || lost <= 0) {
      lossesInARow = 0;
    } else if (lossesInARow < Tuning.LOSSES_FORGIVEN) {
      lossesInARow++;
    } else {
      noteSetback(Problem.of(Reason.CPU_FASTER), lost);
    }
  }
}
