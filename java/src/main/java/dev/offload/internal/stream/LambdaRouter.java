package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.ArrayCopies;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.report.Jfr;
import dev.offload.internal.report.Reporting;
import dev.offload.internal.report.Span;
import java.lang.ref.Reference;
import java.util.Iterator;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Routes one call with lambdas, as {@link Screening} and then the native library decide. */
final class LambdaRouter {
  private static final Settings SETTINGS = Settings.CURRENT;
  private static final boolean REPORTED = Reporting.isSetFor(Feature.STREAMS);
  private static final AtomicBoolean warnedOfCompiler = new AtomicBoolean();

  private final LambdaJob job;
  private final long count;
  private final Mode mode;
  private final Outcome outcome;

  /** The thread's record, which calls inside the job's functions overwrite. */
  private final Call thread = Call.ofThisThread();

  /** The details of this job's decision, if it has any. */
  private @Nullable Call details;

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
    Span span = null;
    boolean nested = thread.inProgress;
    thread.inProgress = true;
    try {
      if (count < SETTINGS.smallestConsidered(job.feature)
          && !mayBeSmallCallOnDevice()
          && !hasHeavyRows()) {
        pass(nested);
        return;
      }
      if (REPORTED || Jfr.recording()) {
        span = Reporting.begin(details(), job.operation, count);
      }
      site = Site.of(job);
      Routing routing = new Routing();
      Reason reason = route(site, routing);
      if (outcome.ranOnGpu) {
        Watcher.noteGpuStarted();
      } else if (outcome.failure == null) {
        timeOnJvm(site, routing, reason, nested);
      }
      record(reason, span);
    } finally {
      thread.inProgress = nested;
      if (span != null) {
        span.close();
      }
      Reference.reachabilityFence(site);
    }
  }

  /** Chooses a side and returns why. */
  private Reason route(Site site, Routing routing) {
    if (mode == Mode.OFF) {
      return Reason.DISABLED;
    } else if (count < SETTINGS.threshold) {
      return Reason.BELOW_THRESHOLD;
    } else if (job.refusal != null) {
      details().problem = job.refusal;
      return Reason.UNTRANSLATABLE;
    } else if (!byCost()
        || Engine.problem() != null
        || count >= Tuning.COUNT_WORTH_LOADING
        || anyArrayOnDevice()) {
      return offer(site, routing);
    }
    Reason unasked = Screening.whyNotOffered(site.times(), count, Engine.loaded());
    if (unasked != null) {
      return unasked;
    }
    routing.expectedNanos = site.times().predictedNanos(count);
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
    return mayBeRows() && Screening.hasHeavyRows(Site.of(job).times(), count);
  }

  /** Runs a call that is too small to be considered. */
  private void pass(boolean nested) {
    boolean timed = mayBeRows();
    long start = timed ? System.nanoTime() : 0;
    runOnJvm(nested);
    long nanos = timed ? System.nanoTime() - start : 0;
    if (nanos >= Tuning.WORTH_TRANSLATING_NANOS && outcome.failure == null) {
      Site.of(job).recordJvmTime(count, nanos);
    }
    thread.pass(job.operation, count, SETTINGS.whyNotConsidered(job.feature));
  }

  /** Leaves the choice to the native library. */
  private Reason offer(Site site, Routing routing) {
    Call call = details();
    boolean loaded = Engine.load();
    Problem known = Engine.problem();
    if (known != null && !(loaded && SETTINGS.explain)) {
      call.problem = known.detail();
      return known.reason();
    }
    long handle = site.handle();
    boolean usable;
    try {
      usable = offerOnce(handle, routing);
      if (outcome.busy != null) {
        usable = offerWhenFree(handle, routing);
      }
    } catch (Throwable e) {
      // Such as a static initialiser's, which would not throw it a second time.
      outcome.failure = e;
      call.problem = "the call threw " + e.getClass().getName();
      return Reason.TRAP;
    } finally {
      CallCounts.addBytes(call);
    }
    Reason reason = Engine.reasonOf(call);
    outcome.ranOnGpu = Call.isOnGpu(reason);
    if (!usable && !SETTINGS.explain) {
      Engine.warmUp(); // Fails at once, and so records the problem.
    }
    return reason;
  }

  private boolean offerOnce(long handle, Routing routing) {
    return NativeLambdas.offer(
        handle, job.pipeline, routing, outcome, details(), mode == Mode.ENFORCED, SETTINGS.explain);
  }

  /** Each try holds all the arrays that have been busy, so there are no more tries than arrays. */
  private boolean offerWhenFree(long handle, Routing routing) {
    Set<ArrayCopies> awaited = new TreeSet<>(ArrayCopies.waitingOrder());
    routing.holdsArrays = true;
    boolean usable = true;
    while (outcome.busy instanceof ArrayCopies busy) {
      awaited.add(busy);
      outcome.busy = null;
      usable = offerHolding(awaited.iterator(), handle, routing);
    }
    return usable;
  }

  private boolean offerHolding(Iterator<ArrayCopies> arrays, long handle, Routing routing) {
    return arrays.hasNext()
        ? arrays.next().alone(() -> offerHolding(arrays, handle, routing))
        : offerOnce(handle, routing);
  }

  private void timeOnJvm(Site site, Routing routing, Reason reason, boolean nested) {
    Watcher.Run watched =
        deservesWatching(site, routing, reason)
            ? Watcher.watch(job.pipeline, routing.variant, site)
            : null;
    long start = System.nanoTime();
    runOnJvm(nested);
    long nanos = System.nanoTime() - start;
    if (watched != null) {
      routing.variant = Watcher.end(watched, nanos);
    }
    if (outcome.failure == null) {
      site.recordJvmTime(count, nanos);
      if (routing.variant != 0 && byCost()) {
        NativeLambdas.noteJvmTime(site.handle(), routing.variant, count, nanos, true);
      }
    }
  }

  private boolean deservesWatching(Site site, Routing routing, Reason reason) {
    if (routing.variant == Routing.UNSEEN) {
      return false; // The library would ignore the report, and waking a thread slows a busy pool.
    }
    return byCost() && Screening.deservesWatching(site.times(), count, reason, Engine.loaded());
  }

  /** Sorts and streams inside the job's functions get decisions of their own. */
  private void runOnJvm(boolean nested) {
    thread.inProgress = nested;
    try {
      job.runOnJvm();
    } catch (Throwable e) {
      outcome.failure = e;
    }
    thread.inProgress = true;
  }

  private void record(Reason reason, @Nullable Span span) {
    thread.begin();
    if (details != null) {
      thread.copyDetails(details);
    }
    thread.end(job.operation, count, reason);
    if (reason == Reason.NO_COMPILER && !warnedOfCompiler.getAndSet(true)) {
      Log.warn("lambdas stay on the JVM (" + reason.code() + "): " + thread.detail(reason));
    }
    if (span != null) {
      Reporting.end(span, thread, outcome);
    }
  }

  private Call details() {
    if (details == null) {
      details = new Call();
    }
    return details;
  }
}
