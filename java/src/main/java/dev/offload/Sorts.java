package dev.offload;

import org.jspecify.annotations.Nullable;

/**
 * Routes each sort. Whatever can be settled without the native library is settled here, since most
 * calls are too short to afford asking it.
 */
final class Sorts {
  static final int SMALLEST_CANDIDATE = 1000;

  private static final Mode MODE = Settings.CURRENT.mode(Feature.SORT);
  private static final long THRESHOLD = Settings.CURRENT.threshold;
  private static final boolean BY_COST = Settings.CURRENT.usesCostModel(Feature.SORT);
  private static final @Nullable Reports REPORTS =
      Settings.CURRENT.verbose || Settings.CURRENT.trace != null
          ? new Reports(Settings.CURRENT)
          : null;

  /** Smaller calls are counted, but neither considered nor reported. */
  private static final long SMALLEST_CONSIDERED = smallestConsidered();

  private static final Reason WHY_NOT_CONSIDERED =
      MODE == Mode.OFF
          ? Reason.DISABLED
          : THRESHOLD > 0 ? Reason.BELOW_THRESHOLD : Reason.TOO_SMALL;

  private Sorts() {}

  private static long smallestConsidered() {
    if (MODE == Mode.ENFORCED) {
      return 1;
    }
    return THRESHOLD < 0
        ? SMALLEST_CANDIDATE
        : Math.max(1, Math.min(THRESHOLD, SMALLEST_CANDIDATE));
  }

  /**
   * Returns false for a small range or a bad one. The caller then goes straight to {@code
   * Arrays.sort}, which is quickest for the first and has the right exception for the second.
   */
  static boolean sortIfCandidate(ElementType type, Object array, int length, int from, int to) {
    if (from < 0 || from > to || to > length) {
      return false;
    }
    int count = to - from;
    if (count >= SMALLEST_CONSIDERED) {
      sortCandidate(type, array, from, count);
      return true;
    }
    Call call = Call.ofThisThread();
    call.begin(count);
    call.end(WHY_NOT_CONSIDERED);
    return false;
  }

  private static void sortCandidate(ElementType type, Object array, int from, int count) {
    long start = REPORTS != null ? System.nanoTime() : 0;
    Call call = Call.ofThisThread();
    call.begin(count);
    call.end(route(type, array, from, count, call));
    if (REPORTS != null) {
      REPORTS.report(call.decision().orElseThrow(), System.nanoTime() - start);
    }
  }

  /** Sorts on one side or the other, and returns why. */
  private static Reason route(ElementType type, Object array, int from, int count, Call call) {
    if (MODE == Mode.OFF) {
      return onJvm(array, from, count, Reason.DISABLED);
    } else if (count < THRESHOLD) {
      return onJvm(array, from, count, Reason.BELOW_THRESHOLD);
    } else if (!BY_COST || Engine.problem() != null) {
      return offer(type, array, from, count, Shape.RANDOM, call);
    }

    Floors floors = Engine.floors();
    if (floors == null) {
      Reason reason = routeWhileCold(type, array, from, count, call);
      BackgroundWarmUp.afterSort(count);
      return reason;
    } else if (count < floors.of(type, Shape.RANDOM)) {
      return onJvm(array, from, count, Reason.CPU_FASTER);
    }
    Shape shape = Shape.of(array, from, count);
    Reason reason =
        count < floors.of(type, shape)
            ? onJvm(array, from, count, Reason.CPU_FASTER)
            : offer(type, array, from, count, shape, call);
    return reason == Reason.CPU_FASTER && shape.ordered() ? Reason.PRESORTED : reason;
  }

  /** Even loading the library takes a while, so only a job that might repay the start may ask. */
  private static Reason routeWhileCold(
      ElementType type, Object array, int from, int count, Call call) {
    boolean vectorised = NativeRuntime.VECTORISED_JDK && type.bytes == Integer.BYTES;
    int leastRandom = vectorised ? 40_000_000 : 7_000_000;
    if (!type.sortedByCounting() && count >= leastRandom) {
      Shape shape = Shape.withCare(array, from, count);
      // The JVM is about ten times quicker on any other unordered shape.
      if (shape == Shape.RANDOM || (!shape.ordered() && count >= 10 * leastRandom)) {
        return offer(type, array, from, count, shape, call);
      }
    }
    return onJvm(array, from, count, Reason.WARMING_UP);
  }

  /** Leaves the choice to the native library. */
  private static Reason offer(
      ElementType type, Object array, int from, int count, Shape shape, Call call) {
    Reason reason = Engine.sort(type, array, from, count, shape, call);
    if (reason.onGpu()) {
      return reason;
    } else if (!call.estimated()) {
      return onJvm(array, from, count, reason);
    }
    long start = System.nanoTime();
    ElementType.sortOnJvm(array, from, from + count);
    NativeRuntime.recordJvmTime(type.descriptor, count, shape.ordinal(), System.nanoTime() - start);
    return reason;
  }

  private static Reason onJvm(Object array, int from, int count, Reason reason) {
    ElementType.sortOnJvm(array, from, from + count);
    return reason;
  }
}
