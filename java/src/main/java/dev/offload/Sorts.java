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
   * Returns false if the caller must still call {@code Arrays.sort}. It knows the array's type, so
   * that is the shortest way there, and a bad range gets the JDK's own exception.
   */
  static boolean trySort(ElementType type, Object array, int length, int from, int to) {
    if (from < 0 || from > to || to > length) {
      return false;
    }
    int count = to - from;
    Call call = Call.ofThisThread();
    call.begin(count);
    if (count < SMALLEST_CONSIDERED) {
      call.end(WHY_NOT_CONSIDERED);
      return false;
    } else if (REPORTS == null) {
      call.end(route(type, array, from, count, call));
      return call.sorted;
    }
    long start = System.nanoTime();
    call.end(route(type, array, from, count, call));
    finishOnJvm(array, from, count, call);
    REPORTS.report(call.decision().orElseThrow(), System.nanoTime() - start);
    return true;
  }

  /** Chooses a side and returns why. {@link Call#sorted} says whether the work is done too. */
  private static Reason route(ElementType type, Object array, int from, int count, Call call) {
    if (MODE == Mode.OFF) {
      return Reason.DISABLED;
    } else if (count < THRESHOLD) {
      return Reason.BELOW_THRESHOLD;
    } else if (!BY_COST || Engine.problem() != null) {
      return offer(type, array, from, count, Shape.RANDOM, call);
    }

    Floors floors = Engine.floors();
    if (floors == null) {
      Reason reason = routeWhileCold(type, array, from, count, call);
      finishOnJvm(array, from, count, call);
      BackgroundWarmUp.afterSort(count);
      return reason;
    } else if (count < floors.of(type, Shape.RANDOM)) {
      return Reason.CPU_FASTER;
    }
    Shape shape = Shape.of(array, from, count);
    Reason reason =
        count < floors.of(type, shape)
            ? Reason.CPU_FASTER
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
    return Reason.WARMING_UP;
  }

  /** Leaves the choice to the native library. */
  private static Reason offer(
      ElementType type, Object array, int from, int count, Shape shape, Call call) {
    Reason reason = Engine.sort(type, array, from, count, shape, call);
    call.sorted = reason.onGpu();
    if (!call.sorted && call.estimated()) {
      long start = System.nanoTime();
      finishOnJvm(array, from, count, call);
      long nanos = System.nanoTime() - start;
      NativeRuntime.recordJvmTime(type.descriptor, count, shape.ordinal(), nanos);
    }
    return reason;
  }

  private static void finishOnJvm(Object array, int from, int count, Call call) {
    if (!call.sorted) {
      ElementType.sortOnJvm(array, from, from + count);
      call.sorted = true;
    }
  }
}
