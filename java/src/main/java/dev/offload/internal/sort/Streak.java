package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.report.Jfr;

/**
 * Notices that a thread keeps sorting short arrays of one kind on which the JVM wins. Looking at
 * such an array can cost a third of sorting it, so from then on only one in eight is looked at.
 */
final class Streak {
  private int kind;
  private int length;
  private int skipsLeft;

  static Streak of(Call call) {
    if (call.streak == null) {
      call.streak = new Streak();
    }
    return (Streak) call.streak;
  }

  /**
   * Returns whether a plain sort is left to the JVM as part of the thread's streak, and records
   * that. A streak may be under way when a recording starts, which is to have every decision.
   */
  static boolean pass(Call call, ElementType type, int count, int parallelism) {
    return passIf(of(call).skips(type, count, parallelism), call, count);
  }

  static boolean pass(Call call, ComparatorSort sort) {
    return passIf(of(call).skips(kindOf(sort)), call, sort.count);
  }

  private static boolean passIf(boolean inStreak, Call call, int count) {
    boolean skipped = inStreak && !Jfr.recording();
    if (skipped) {
      call.pass(Operation.SORT, count, Reason.CPU_FASTER);
    }
    return skipped;
  }

  /** Whether this sort should go to the JVM unseen. */
  boolean skips(ElementType type, int count, int parallelism) {
    return skipsLeft > 0 && skips(kindOf(type, count, parallelism));
  }

  private boolean skips(int kindOfSort) {
    if (skipsLeft == 0 || kind != kindOfSort) {
      return false;
    }
    skipsLeft--;
    return true;
  }

  void note(Job job, Reason reason) {
    if (job.operation == Operation.SORT) {
      note(kindOf(job.type, job.count, job.parallelism), job.count, reason);
    }
  }

  void note(ComparatorSort sort, Reason reason) {
    note(kindOf(sort), sort.count, reason);
  }

  private void note(int kindOfSort, int count, Reason reason) {
    if (count > Tuning.LARGEST_IN_STREAK) {
      return;
    }
    int before = kind;
    kind = kindOfSort;
    boolean jvmWon = reason == Reason.CPU_FASTER || reason == Reason.PRESORTED;
    length = !jvmWon ? 0 : kind == before ? Math.min(length + 1, Tuning.STREAK_LENGTH) : 1;
    skipsLeft = length == Tuning.STREAK_LENGTH ? Tuning.STREAK_LENGTH - 1 : 0;
  }

  /** Negative, unlike the kinds of primitives. */
  private static int kindOf(ComparatorSort sort) {
    return ~kindOf(ElementType.LONG, sort.count, sort.speedUpOfJdk());
  }

  private static int kindOf(ElementType type, int count, int parallelism) {
    int quarterOctave = Float.floatToRawIntBits((float) count) >>> 21;
    return quarterOctave << 4 | type.ordinal() << 1 | (parallelism > 1 ? 1 : 0);
  }
}
