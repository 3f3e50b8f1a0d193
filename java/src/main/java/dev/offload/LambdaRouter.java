package dev.offload;

import java.lang.ref.Reference;
import java.util.Iterator;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Routes one call with lambdas. The cost model is in the native library; this keeps callers from
 * paying to load it, or to translate code that is quick anyway.
 */
final class LambdaRouter {
  /** A GPU cannot beat a call that the JVM finishes sooner than this. */
  static final long QUICK_NANOS = 100_000;

  /** A site is translated once it has spent this long on the JVM. */
  static final long WORTH_TRANSLATING_NANOS = 2_000_000;

  /** More than one cold call takes, so that light calls stay out of the trace. */
  private static final long ROWS_WORTH_CONSIDERING_NANOS = 100_000_000;

  private static final int FEWEST_ROWS = 32;
  private static final long COUNT_WORTH_TRANSLATING = 1L << 22;
  private static final long COUNT_WORTH_LOADING = 1L << 31;

  private static final Settings SETTINGS = Settings.CURRENT;
  private static final boolean REPORTED = Reporting.isSetFor(Feature.STREAMS);
  private static final AtomicBoolean warnedOfCompiler = new AtomicBoolean();

  private final LambdaJob job;
  private final Mode mode;

  /** The thread's record, which calls inside the job's functions overwrite. */
  private final Call thread = Call.ofThisThread();

  /** The details of this job's decision, if it has any. */
  private @Nullable Call outcome;

  private LambdaRouter(LambdaJob job) {
    this.job = job;
    this.mode = SETTINGS.mode(job.feature);
  }

  /** Does the job, on one side or the other, and throws what its functions throw. */
  static void run(LambdaJob job) {
    consider(job);
    if (job.failure != null) {
      throw Failures.rethrow(job.failure);
    }
  }

  /** As {@link #run}, but leaves in {@link LambdaJob#failure} what the application must get. */
  static void consider(LambdaJob job) {
    new LambdaRouter(job).consider();
  }

  private void consider() {
    Site site = null;
    Span span = null;
    boolean nested = thread.inProgress;
    thread.inProgress = true;
    try {
      if (job.count < SETTINGS.smallestConsidered(job.feature)
          && !mayBeSmallCallOnDevice()
          && !hasHeavyRows()) {
        pass(nested);
        return;
      }
      if (REPORTED || Jfr.recording()) {
        span = Reporting.begin(outcome(), job.operation, job.count);
      }
      site = Site.of(job);
      Reason reason = route(site);
      if (job.ranOnGpu) {
        Watcher.noteGpuStarted();
      } else if (job.failure == null) {
        timeOnJvm(site, reason, nested);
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
  private Reason route(Site site) {
    if (mode == Mode.OFF) {
      return Reason.DISABLED;
    } else if (job.count < SETTINGS.threshold) {
      return Reason.BELOW_THRESHOLD;
    } else if (job.refusal != null) {
      outcome().problem = job.refusal;
      return Reason.UNTRANSLATABLE;
    } else if (!byCost()
        || Engine.problem() != null
        || job.count >= COUNT_WORTH_LOADING
        || anyArrayOnDevice()) {
      return offer(site);
    }
    boolean quick = site.predictedNanos(job.count) < QUICK_NANOS;
    boolean costly = !quick && site.spentNanos() >= WORTH_TRANSLATING_NANOS;
    if (Engine.loaded() && (costly || job.count >= COUNT_WORTH_TRANSLATING)) {
      job.expectedNanos = site.predictedNanos(job.count);
      return offer(site);
    }
    return quick && !site.isNew() ? Reason.CPU_FASTER : Reason.WARMING_UP;
  }

  private boolean byCost() {
    return SETTINGS.usesCostModel(job.feature) && !SETTINGS.explain;
  }

  /** The JVM would have to fetch such an array, however quick the call. */
  private static boolean anyArrayOnDevice() {
    return DeviceArray.anyOnDevice();
  }

  /** Such as the edge of a grid, for which the JVM would fetch and send back the whole grid. */
  private boolean mayBeSmallCallOnDevice() {
    return job.feature == Feature.ELEMENTWISE && job.count > 0 && byCost() && anyArrayOnDevice();
  }

  /** Each index may stand for a row, whose inner loop a kernel can spread over threads. */
  private boolean mayBeRows() {
    return job.operation == Operation.FOR_EACH && job.count >= FEWEST_ROWS && byCost();
  }

  private boolean hasHeavyRows() {
    if (!mayBeRows()) {
      return false;
    }
    Site site = Site.of(job);
    return site.spentNanos() >= ROWS_WORTH_CONSIDERING_NANOS
        && site.predictedNanos(job.count) >= WORTH_TRANSLATING_NANOS;
  }

  /** Runs a call that is too small to be considered. */
  private void pass(boolean nested) {
    boolean timed = mayBeRows();
    long start = timed ? System.nanoTime() : 0;
    runOnJvm(nested);
    long nanos = timed ? System.nanoTime() - start : 0;
    if (nanos >= WORTH_TRANSLATING_NANOS && job.failure == null) {
      Site.of(job).recordJvmTime(job.count, nanos);
    }
    thread.pass(job.operation, job.count, SETTINGS.whyNotConsidered(job.feature));
  }

  /** Leaves the choice to the native library. */
  private Reason offer(Site site) {
    Call call = outcome();
    boolean loaded = Engine.load();
    Problem known = Engine.problem();
    if (known != null && !(loaded && SETTINGS.explain)) {
      call.problem = known.detail();
      return known.reason();
    }
    job.site = site.handle();
    boolean usable;
    try {
      usable = offerOnce();
      if (job.busyArray != null) {
        usable = offerWhenFree();
      }
    } catch (Throwable e) {
      job.failure = e; // Such as a static initialiser's, which would not throw it a second time.
      call.problem = "the call threw " + e.getClass().getName();
      return Reason.TRAP;
    } finally {
      CallCounts.addBytes(call);
    }
    Reason reason = Engine.reasonOf(call);
    job.ranOnGpu = reason.onGpu();
    if (!usable && !SETTINGS.explain) {
      Engine.warmUp(); // Fails at once, and so records the problem.
    }
    return reason;
  }

  private boolean offerOnce() {
    return NativeLambdas.offer(job, outcome(), mode == Mode.ENFORCED, SETTINGS.explain);
  }

  /** Each try holds all the arrays that have been busy, so there are no more tries than arrays. */
  private boolean offerWhenFree() {
    Set<DeviceArray> awaited = new TreeSet<>(DeviceArray.waitingOrder());
    job.holdsArrays = true;
    boolean usable = true;
    while (job.busyArray != null) {
      awaited.add(job.busyArray);
      job.busyArray = null;
      usable = offerHolding(awaited.iterator());
    }
    return usable;
  }

  private boolean offerHolding(Iterator<DeviceArray> arrays) {
    return arrays.hasNext() ? arrays.next().copies.alone(() -> offerHolding(arrays)) : offerOnce();
  }

  private void timeOnJvm(Site site, Reason reason, boolean nested) {
    Watcher.Run watched = deservesWatching(site, reason) ? Watcher.watch(job, site) : null;
    long start = System.nanoTime();
    runOnJvm(nested);
    long nanos = System.nanoTime() - start;
    if (watched != null) {
      job.variant = Watcher.end(watched, nanos);
    }
    if (job.failure == null) {
      site.recordJvmTime(job.count, nanos);
      if (job.variant != 0 && !SETTINGS.explain) {
        job.site = site.handle();
        NativeLambdas.noteJvmTime(job, nanos, true);
      }
    }
  }

  private boolean deservesWatching(Site site, Reason reason) {
    boolean byChoice =
        reason == Reason.WARMING_UP || reason == Reason.CPU_FASTER || reason == Reason.MEASURING;
    if (job.variant == Pipeline.UNSEEN) {
      return false; // The library would ignore the report, and waking a thread slows a busy pool.
    }
    // Until the library is loaded, calls too short to be caught running still add up.
    long least = Engine.loaded() ? WORTH_TRANSLATING_NANOS : QUICK_NANOS;
    return byChoice && byCost() && (site.isNew() || site.predictedNanos(job.count) >= least);
  }

  /** Sorts and streams inside the job's functions get decisions of their own. */
  private void runOnJvm(boolean nested) {
    thread.inProgress = nested;
    try {
      job.runOnJvm();
    } catch (Throwable e) {
      job.failure = e;
    }
    thread.inProgress = true;
  }

  private void record(Reason reason, @Nullable Span span) {
    thread.begin();
    if (outcome != null) {
      thread.copyDetails(outcome);
    }
    thread.end(job.operation, job.count, reason);
    if (reason == Reason.NO_COMPILER && !warnedOfCompiler.getAndSet(true)) {
      Log.warn("lambdas stay on the JVM (" + reason.code() + "): " + thread.detail(reason));
    }
    if (span != null) {
      Reporting.end(span, thread, job);
    }
  }

  private Call outcome() {
    if (outcome == null) {
      outcome = new Call();
    }
    return outcome;
  }
}
