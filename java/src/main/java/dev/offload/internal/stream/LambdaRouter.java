package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.bridge.Routing.Course;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.report.Jfr;
import dev.offload.internal.report.Reporting;
import dev.offload.internal.report.VerifiedSite;
import dev.offload.internal.stream.Screening.JvmTimes;
import dev.offload.internal.stream.Site.Standing;
import java.lang.ref.Reference;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Routes one call with lambdas, as {@link Screening} and then the native library decide. */
final class LambdaRouter {
  private static final Settings SETTINGS = Settings.CURRENT;
  private static final boolean REPORTED = Reporting.isSetFor(Feature.STREAMS);
  private static final boolean PROFILED = SETTINGS.profile != null;
  private static final AtomicBoolean warnedOfCompiler = new AtomicBoolean();

  private final LambdaJob job;
  private final long count;
  private final Mode mode;
  private final Outcome outcome;

  /** The thread's record, which calls inside the job's functions overwrite. */
  private final Call thread = Call.ofThisThread();

  /** The details of this job's decision, if it has any. */
  private @Nullable Call details;

  private Course course = Course.JVM;

  /** Whether the decision was reached without the native library, and so would be again. */
  private boolean repeats;

  /** Whether the thread's last call has left its results on the card for this one. */
  private boolean followsDeferral;

  private @Nullable CallReview review;

  private LambdaRouter(LambdaJob job, Outcome outcome) {
    this.job = job;
    this.outcome = outcome;
    this.count = job.pipeline.count;
    this.mode = SETTINGS.mode(job.feature);
  }

  /** Does the job, on one side or the other, and throws what its functions throw. */
  static Outcome run(LambdaJob job) {
    Outcome outcome = new Outcome();
    consider(job, outcome);
    if (outcome.failure != null) {
      throw Failures.rethrow(outcome.failure);
    }
    return outcome;
  }

  /** As {@link #run}, but leaves in {@link Outcome#failure} what the application must get. */
  static void consider(LambdaJob job, Outcome outcome) {
    new LambdaRouter(job, outcome).consider();
  }

  private void consider() {
    Site site = null;
    boolean nested = thread.inProgress;
    thread.inProgress = true;
    if (SETTINGS.verify) {
      Company.enter();
    }
    try {
      followsDeferral = Deferral.openOn(thread) != null;
      if (followsDeferral && (!job.mayDefer() || count == 0)) {
        settle();
        if (outcome.failure != null) {
          return;
        }
      }
      boolean small =
          !followsDeferral
              && count < SETTINGS.smallestConsidered(job.feature)
              && !mayBeSmallCallOnDevice()
              && !hasHeavyRows()
              && !isFirstToExplain();
      boolean passes = small && !mayBeLongRows();
      if (passes ? PROFILED : REPORTED || Jfr.recording() || SETTINGS.requires(job.feature)) {
        review = new CallReview(job, details(), passes);
      }
      if (passes) {
        pass(nested);
        endSmall();
        return;
      }
      Reason verified = SETTINGS.verify && !small ? verify(nested) : null;
      if (verified != null) {
        record(verified);
        return;
      }
      site = job.site();
      Routing routing = new Routing();
      long start = System.nanoTime();
      Reason reason = small ? null : route(site, routing);
      if (!outcome.ranOnGpu) {
        settle();
      }
      while (reason == Reason.UNTRANSLATABLE
          && outcome.failure == null
          && job.shorten(details().problem)) {
        site.noteRefusal(details().problem, System.nanoTime() - start);
        site = job.site();
        routing = new Routing();
        course = Course.JVM;
        repeats = false;
        details().problem = null;
        start = System.nanoTime();
        reason = route(site, routing);
      }
      if (outcome.ranOnGpu) {
        Watcher.noteGpuStarted();
        job.variant = routing.variant;
      } else if (outcome.failure == null) {
        reason = goOn(site, routing, reason, nested);
      }
      if (reason == Reason.EXPLAINED && review != null) {
        reason = review.explain(outcome);
      } else if (reason == Reason.TRAP && outcome.failure == null) {
        job.noteTrap(details().problem);
      }
      // The report counts a write-back, unless it runs a logger's code, which no look-ahead
      // follows.
      if (!SETTINGS.verbose) {
        lookAhead(site, routing);
      }
      if (reason != null && (!small || Call.isOnGpu(reason))) {
        record(reason);
      } else {
        endSmall();
      }
      if (SETTINGS.verbose) {
        lookAhead(site, routing);
      }
    } finally {
      thread.inProgress = nested;
      if (SETTINGS.verify) {
        Company.leave();
      }
      if (review != null) {
        review.close();
      }
      Reference.reachabilityFence(site);
    }
  }

  /** It may be heavy rows, or a trial with less data than the program will have. */
  private boolean isFirstToExplain() {
    return SETTINGS.explain && count > 0 && job.userFunction != null && job.site().noteSmallCall();
  }

  private void endSmall() {
    Reason reason = SETTINGS.whyNotConsidered(job.feature);
    if (review != null) {
      review.endSmall(reason);
    }
    thread.pass(job.operation, count, reason);
  }

  /** Returns null unless both sides have run the call, or it has failed. */
  private @Nullable Reason verify(boolean nested) {
    if (mode == Mode.OFF || count < SETTINGS.threshold || count == 0) {
      return null;
    }
    VerifiedSite site = VerifiedSite.of(job.operation, job.userFunction);
    boolean isDue = site.isDue();
    site.countCall();
    if (!isDue) {
      return null;
    }
    settle();
    return outcome.failure != null
        ? Reason.TRAP
        : new Verification(job, outcome, details()).run(site, work -> runOnJvm(work, nested));
  }

  /** Precedes whatever the JVM runs. */
  private void settle() {
    followsDeferral = false;
    Deferral deferral = Deferral.openOn(thread);
    try {
      if (deferral != null) {
        deferral.settle(details());
      }
    } catch (Throwable e) {
      outcome.failure = e;
    }
  }

  /** Lets the results stay on the card, or finds out whether the next call's could. */
  private void lookAhead(Site site, Routing routing) {
    Deferral deferral = Deferral.openOn(thread);
    if (deferral == null && routing.wantsLookAhead && job.mayDefer()) {
      Deferral.tryLookAhead(site, job.result(outcome));
    } else if (deferral != null) {
      try {
        deferral.goOn(job.result(outcome), details());
      } catch (Throwable e) {
        outcome.failure = e;
      }
    }
  }

  /** Chooses a course and returns why. */
  private Reason route(Site site, Routing routing) {
    if (mode == Mode.OFF) {
      return Reason.DISABLED;
    } else if (count < SETTINGS.threshold) {
      return Reason.BELOW_THRESHOLD;
    } else if (job.refusal != null) {
      details().problem = job.refusal;
      return Reason.UNTRANSLATABLE;
    } else if (SETTINGS.explain) {
      return Objects.requireNonNullElse(job.keepSource(details()), Reason.EXPLAINED);
    }
    JvmTimes times = site.times();
    routing.mayUseDeviceArrays = anyArrayOnDevice();
    if (byCost() && Engine.problem() == null && !routing.mayUseDeviceArrays && !followsDeferral) {
      Reason unasked = Screening.whyNotOffered(times, count, Engine.loaded());
      if (unasked != null) {
        course = Screening.mayBeLong(times, count) ? Course.SHARED : Course.JVM;
        repeats = true;
        return unasked;
      }
      Standing standing = site.standing;
      if (standing != null
          && count <= standing.count()
          && (double) times.spentNanos() < standing.untilNanos()) {
        details().copyCause(standing.details());
        outcome.translated = standing.translated();
        repeats = true;
        return standing.reason();
      }
    }
    routing.isAllOrNothing = !job.isDivisible();
    routing.enforced = mode == Mode.ENFORCED;
    routing.spentNanos = times.spentNanos();
    if (byCost() && times.cover(count)) {
      routing.expectedNanos = times.predictedNanos(count);
    }
    return offer(site, routing);
  }

  private boolean byCost() {
    return SETTINGS.usesCostModel(job.feature) && !SETTINGS.explain;
  }

  /** The JVM would have to fetch such an array, however quick the call. */
  private static boolean anyArrayOnDevice() {
    return DeviceMemory.anyLive();
  }

  /** Such as the edge of a grid, for which the JVM would fetch and send back the whole grid. */
  private boolean mayBeSmallCallOnDevice() {
    return job.feature == Feature.ELEMENTWISE && count > 0 && byCost() && anyArrayOnDevice();
  }

  /** Each index may stand for a row, whose inner loop a kernel can spread over threads. */
  private boolean mayBeRows() {
    return job.operation != Operation.PREFIX_SUM && count >= Tuning.FEWEST_ROWS && byCost();
  }

  private boolean hasHeavyRows() {
    return mayBeRows() && Screening.hasHeavyRows(job.site().times(), count);
  }

  /** Such a call gets a decision of its own only if a GPU runs some of it. */
  private boolean mayBeLongRows() {
    if (mayBeRows() && job.isShareable() && Screening.mayBeLong(job.site().times(), count)) {
      course = Course.SHARED;
    }
    return course == Course.SHARED;
  }

  /** Runs a call that is too small to be considered. */
  private void pass(boolean nested) {
    boolean timed = mayBeRows();
    long start = timed ? System.nanoTime() : 0;
    runOnJvm(job, nested);
    long nanos = timed ? System.nanoTime() - start : 0;
    if (nanos >= Tuning.WORTH_TRANSLATING_NANOS && outcome.failure == null) {
      job.site().recordLongCall(count, nanos);
    } else if (timed) {
      allowRepeats(job.site(), SETTINGS.whyNotConsidered(job.feature));
    }
  }

  /** Leaves the choice to the native library. */
  private Reason offer(Site site, Routing routing) {
    Engine.load();
    Problem known = Engine.problem();
    if (known != null) {
      details().problem = known.detail();
      return known.reason();
    }
    Reason unprepared = job.prepare(routing, details());
    if (unprepared != null) {
      return unprepared;
    }
    WholeOffer offer = new WholeOffer(site, job.pipeline, routing, outcome, details());
    Reason reason = job.mayDefer() ? offer.makeDeferrable(thread) : offer.make();
    course = routing.course();
    if (routing.standsForNanos > 0) {
      Call cause = new Call();
      cause.copyCause(details());
      double until = (double) routing.spentNanos + routing.standsForNanos;
      site.standing = new Standing(reason, cause, outcome.translated, count, until);
    }
    return reason;
  }

  /** Runs a call that the GPU has not run as a whole, and returns its reason. */
  private @Nullable Reason goOn(
      Site site, Routing routing, @Nullable Reason reason, boolean nested) {
    if (course == Course.IN_SHARDS || (course == Course.SHARED && job.isShareable())) {
      return runInParts(site, routing, reason, nested);
    }
    long start = System.nanoTime();
    runOnJvm(job, nested);
    long nanos = System.nanoTime() - start;
    noteJvmTime(site, routing, (double) nanos / (double) count, nanos);
    if (repeats && reason != null && nanos < Tuning.WORTH_TRANSLATING_NANOS) {
      allowRepeats(site, reason);
    }
    return reason;
  }

  private void allowRepeats(Site site, Reason reason) {
    if (!REPORTED) {
      job.allowRepeats(site, new Repeat(site, job.operation, count, reason, details));
    }
  }

  private @Nullable Reason runInParts(
      Site site, Routing routing, @Nullable Reason soFar, boolean nested) {
    SharedCall call = new SharedCall(job, site, routing, soFar, details());
    Reason reason = soFar;
    long start = System.nanoTime();
    // From here on some elements may have run, so the call must not seem to have been declined.
    try {
      try {
        if (course == Course.IN_SHARDS) {
          call.leadOnGpu();
          start = System.nanoTime();
        }
        thread.inProgress = nested;
        call.finish();
      } finally {
        thread.inProgress = true;
        reason = call.close();
      }
    } catch (Throwable e) {
      outcome.failure = e;
    }
    if (reason == Reason.UNTRANSLATABLE) {
      site.noteRefusal(details().problem, 0);
    }
    double nanosEach = call.jvmNanosPerElement();
    long nanos = System.nanoTime() - start;
    if (count >= Tuning.SMALLEST_CANDIDATE) {
      // A GPU cannot save the time in which most workers waited for one slow element of many.
      nanos = Math.min(nanos, (long) (nanosEach * (double) count));
    }
    noteJvmTime(site, routing, nanosEach, nanos);
    return reason;
  }

  private void noteJvmTime(Site site, Routing routing, double wholeEach, long wholeNanos) {
    if (outcome.failure != null || wholeEach == 0 || !byCost()) {
      return;
    }
    double share = job.savableShare(site, wholeEach);
    double nanosEach = wholeEach * share;
    long nanos = (long) ((double) wholeNanos * share);
    long repeated = site.endRepeat();
    site.recordJvmTime(count, nanosEach, nanos + repeated);
    if (routing.variant != 0) {
      NativeLambdas.noteJvmTime(site.handle(), routing.variant, count, nanosEach * (double) count);
    } else if (!Engine.loaded() && job.refusal == null && nanos >= Tuning.QUICK_NANOS) {
      Watcher.noteUnseen(Screening.countsTowardsLoading(nanos, repeated));
    }
  }

  /** Sorts and streams inside the job's functions get decisions of their own. */
  private void runOnJvm(Runnable work, boolean nested) {
    thread.inProgress = nested;
    try {
      work.run();
    } catch (Throwable e) {
      outcome.failure = e;
    }
    thread.inProgress = true;
  }

  private void record(Reason reason) {
    if (review != null && !Call.isOnGpu(reason) && Deferral.openOn(thread) == null) {
      review.appraise();
    }
    thread.begin();
    if (details != null) {
      thread.copyDetails(details);
    }
    String leftToJdk = Call.isOnGpu(reason) ? job.leftToJdk() : null;
    if (leftToJdk != null) {
      thread.split = "the JDK ran the stream " + leftToJdk;
    }
    thread.end(job.operation, count, reason);
    if (reason == Reason.NO_COMPILER && !warnedOfCompiler.getAndSet(true)) {
      Log.warn("lambdas stay on the JVM (" + reason.code() + "): " + thread.detail(reason));
    }
    if (review != null) {
      review.end(thread, outcome, count);
    }
  }

  private Call details() {
    if (details == null) {
      details = new Call();
    }
    return details;
  }
}
