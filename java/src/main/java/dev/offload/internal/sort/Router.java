package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.NativeRuntime;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.report.Appraisal;
import dev.offload.internal.report.Jfr;
import dev.offload.internal.report.Reporting;
import dev.offload.internal.report.Requirement;
import dev.offload.internal.report.Span;
import org.jspecify.annotations.Nullable;

/**
 * Routes each job. Whatever can be settled without the native library is settled here, since most
 * calls are too short to afford asking it.
 */
public final class Router {
  private static final Mode MODE = Settings.CURRENT.mode(Feature.SORT);
  private static final long THRESHOLD = Settings.CURRENT.threshold;
  private static final boolean BY_COST = Settings.CURRENT.usesCostModel(Feature.SORT);
  private static final int SMALLEST_CONSIDERED = Settings.CURRENT.smallestConsidered(Feature.SORT);
  private static final boolean REPORTED = Reporting.isSetFor(Feature.SORT);
  private static final boolean PROFILED = Settings.CURRENT.profile != null;
  private static final boolean REQUIRED = Settings.CURRENT.requires(Feature.SORT);
  static final boolean VERIFIED = Settings.CURRENT.verify && MODE != Mode.OFF;
  private static final Reason WHY_NOT_CONSIDERED = Settings.CURRENT.whyNotConsidered(Feature.SORT);

  private Router() {}

  /**
   * Returns false if the caller must still call {@code Arrays.sort}. It knows the array's type, so
   * that is the shortest way there, and a bad range gets the JDK's own exception.
   */
  public static boolean trySort(ElementType type, Object array, int length, int from, int to) {
    if (from < 0 || from > to || to > length) {
      return false;
    }
    int count = to - from;
    Call call = Call.ofThisThread();
    if (count < SMALLEST_CONSIDERED) {
      call.pass(Operation.SORT, count, WHY_NOT_CONSIDERED);
      return false;
    } else if (!SortHook.installed && Streak.pass(call, type, count, 0)) {
      return false;
    }
    ArraySort job = ArraySort.borrow(call, type, array, from, count, 0);
    // Under the agent, the caller's Arrays.sort would be decided a second time.
    consider(job, call, SortHook.installed);
    return job.giveBack(call);
  }

  /** Does the job, on one side or the other. */
  static void run(Job job) {
    Call call = Call.ofThisThread();
    if (job.count < SMALLEST_CONSIDERED) {
      call.pass(job.operation, job.count, WHY_NOT_CONSIDERED);
      job.runOnJvm();
    } else {
      consider(job, call, true);
    }
  }

  /** Makes the job's one decision. {@link Job#done} says whether the work is done too. */
  static void consider(Job job, Call call, boolean mustFinish) {
    Streak streak =
        Streak.of(call); // First, since a sort that is done must not fail for want of heap.
    boolean nested = call.inProgress;
    call.inProgress = true;
    try (Span span = begin(call, job.operation, job.count)) {
      Reason reason = VERIFIED ? routeAndVerify(job, call) : route(job, call);
      if (mustFinish || span != null || REQUIRED) {
        finishOnJvm(job);
      }
      if (PROFILED && span != null && span.isToBeAppraised(null)) {
        appraise(job, span);
      }
      end(call, span, job.operation, job.count, reason);
      if (span == null) {
        streak.note(job, reason);
      }
      checkRequirement(call);
    } finally {
      call.inProgress = nested;
    }
  }

  private static Reason routeAndVerify(Job job, Call call) {
    return SortCheck.around(() -> route(job, call), job, call);
  }

  private static void appraise(Job job, Span span) {
    long bytes = (long) job.count * job.type.bytes;
    boolean selects = job.operation == Operation.TOP_K || job.operation == Operation.SELECT;
    span.appraise(() -> Appraisal.ofSort(bytes, selects ? 0 : bytes));
  }

  /** Follows the decision for a job that is done. */
  static void checkRequirement(Call call) {
    RuntimeException breach = REQUIRED ? Requirement.breachBy(call, null) : null;
    if (breach != null) {
      throw breach;
    }
  }

  /** Begins a decision. Returns null if it is not to be reported. */
  static @Nullable Span begin(Call call, Operation operation, int count) {
    Span span = REPORTED || Jfr.recording() ? Reporting.begin(call, operation, count) : null;
    call.begin();
    return span;
  }

  static void end(Call call, @Nullable Span span, Operation operation, int count, Reason reason) {
    call.end(operation, count, reason);
    if (span != null) {
      Reporting.end(span, call, null);
    }
  }

  /** Does a job that is one step of a decision, on one side or the other, and returns why. */
  static Reason settle(Job job, Call call) {
    Reason reason = route(job, call);
    finishOnJvm(job);
    return reason;
  }

  /** Chooses a side and returns why. */
  private static Reason route(Job job, Call call) {
    if (MODE == Mode.OFF) {
      return Reason.DISABLED;
    } else if (job.count < THRESHOLD) {
      return Reason.BELOW_THRESHOLD;
    } else if (!BY_COST || Engine.problem() != null) {
      return offer(job, Shape.RANDOM, call);
    }

    Floors floors = Floors.current(job.parallelism);
    if (floors == null) {
      Reason reason = routeWhileCold(job, call);
      finishOnJvm(job);
      BackgroundWarmUp.afterSort(job.count);
      return reason;
    } else if (job.count < floors.of(job, Shape.RANDOM)) {
      return Reason.CPU_FASTER;
    }
    Shape shape = Shape.of(job, false);
    Reason reason = job.count < floors.of(job, shape) ? Reason.CPU_FASTER : offer(job, shape, call);
    return reason == Reason.CPU_FASTER && shape.ordered() ? Reason.PRESORTED : reason;
  }

  /** Even loading the library takes a while, so only a job that might repay the start may ask. */
  private static Reason routeWhileCold(Job job, Call call) {
    long leastRandom = leastToRepayTheStart(job);
    if (job.count >= leastRandom) {
      Shape shape = Shape.of(job, true);
      if (shape == Shape.RANDOM
          || (!shape.ordered() && job.count / Tuning.COLD_FACTOR_FOR_REPEATS >= leastRandom)) {
        return offer(job, shape, call);
      }
    }
    return Reason.WARMING_UP;
  }

  /** About as many random keys as the JVM gets through while a GPU starts. */
  private static long leastToRepayTheStart(Job job) {
    boolean vectorised = NativeRuntime.VECTORISED_JDK && job.type.bytes == Integer.BYTES;
    long sorted =
        job.type.sortedByCounting()
            ? Tuning.LEAST_COLD_COUNTING_SORT
            : vectorised ? Tuning.LEAST_COLD_VECTORISED_SORT : Tuning.LEAST_COLD_SCALAR_SORT;
    return switch (job.operation) {
      case SORT -> sorted * Math.max(1, job.parallelism / 2);
      case ARGSORT, SORT_BY, SORT_PAIRS -> Tuning.LEAST_COLD_ARGSORT;
      case SORT_SEGMENTS, SORT_ROWS -> Tuning.COLD_FACTOR_FOR_SEGMENTS * sorted;
      case TOP_K, SELECT -> Tuning.LEAST_COLD_SELECTION;
      default -> throw new IllegalArgumentException(job.operation.label + " is not a sort");
    };
  }

  /** Leaves the choice to the native library. */
  private static Reason offer(Job job, Shape shape, Call call) {
    job.shape = shape.ordinal();
    Reason reason = Engine.offer(job, call);
    job.done = Call.isOnGpu(reason);
    if (!job.done && call.estimated()) {
      long start = System.nanoTime();
      finishOnJvm(job);
      long nanos = System.nanoTime() - start;
      NativeRuntime.recordJvmTime(job, nanos);
    }
    return reason;
  }

  private static void finishOnJvm(Job job) {
    if (!job.done) {
      job.runOnJvm();
      job.done = true;
    }
  }
}
