package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.comparator.Boxes;
import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.JavaHeap;
import dev.offload.internal.report.Appraisal;
import dev.offload.internal.report.Span;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Routes one sort of objects by a comparator: to an argsort or a selection of its keys, or to the
 * JDK. Reading the comparator, proving it and starting the GPU each wait until the JDK's times show
 * that they repay.
 */
public final class ComparatorSorts {
  private static final boolean BY_COST = Settings.CURRENT.usesCostModel(Feature.SORT);
  private static final boolean REQUIRED = Settings.CURRENT.requires(Feature.SORT);
  private static final Problem CPU_FASTER = Problem.of(Reason.CPU_FASTER);
  private static final Problem MEASURING = Problem.of(Reason.MEASURING);
  private static final Problem WARMING_UP = Problem.of(Reason.WARMING_UP);
  private static final Problem NO_HEAP =
      new Problem(Reason.HOST_MEMORY, "the heap has no room for the keys; raise -Xmx");

  /** For an obstacle that has none of its own. */
  private static final String WAY_ROUND =
      "; compare only numbers that the objects hold, as with comparingInt and thenComparingLong";

  /** Beside the keys: two permutations, a reordered word, and the references. */
  private static final int MOST_OTHER_BYTES_EACH = 24;

  /** What the JDK has spent on sorts that were long enough for the GPU. */
  private static final AtomicLong jdkNanos = new AtomicLong();

  private final ComparatorSort sort;
  private final Call call;
  private @Nullable Ordering ordering;
  private @Nullable ComparatorSite site;

  /** Whether the JDK's time is wanted, if it does the sort. */
  private boolean timed;

  private boolean waitsForGpu;
  private long lookStart;

  private ComparatorSorts(ComparatorSort sort, Call call) {
    this.sort = sort;
    this.call = call;
  }

  /**
   * Makes the sort's one decision. {@link ComparatorSort#done} says whether it is done too. A top-k
   * always is, or the JDK's sort would be decided a second time.
   */
  static void consider(ComparatorSort sort, Call call) {
    if (sort.isTopK() || !Streak.pass(call, sort)) {
      new ComparatorSorts(sort, call).consider();
    }
  }

  /** The greatest k for which a stream's sort is a top-k. With 0, it is a sort like any other. */
  static int mostToSelect(int count, boolean parallel) {
    boolean tooShort =
        BY_COST && count / ComparatorSort.speedUpOfJdk(parallel) < Tuning.LEAST_OBJECTS_BY_KEYS;
    boolean off = Settings.CURRENT.mode(Feature.SORT) == Mode.OFF;
    return tooShort || off || !ComparatorSort.canRunOnJdk(parallel)
        ? 0
        : count / Tuning.LARGEST_PART_TO_SELECT;
  }

  private void consider() {
    Object[] sample = null;
    long nanos = 0;
    try (Span span = Router.begin(call, sort.operation(), sort.count)) {
      Reason reason = route();
      try {
        if (!sort.done
            && (timed || span != null || sort.isTopK() || REQUIRED)
            && sort.canRunOnJdk()) {
          sample = waitsForGpu ? ProvenKeys.sampleOf(sort) : null;
          long start = System.nanoTime();
          sort.runOnJdk();
          nanos = System.nanoTime() - start;
        }
        if (span != null && !Call.isOnGpu(reason) && span.isToBeAppraised(sort.comparator)) {
          span.appraise(this::appraisal);
        }
      } finally {
        Router.end(call, span, sort.operation(), sort.count, reason);
      }
      // A selection of keys beats the JDK even on the JVM, so it starts no streak.
      if (span == null && !sort.isTopK()) {
        Streak.of(call).note(sort, reason);
      }
    }
    if (timed && nanos > 0) {
      learnFromJdk(nanos, sample);
    }
    Router.checkRequirement(call);
  }

  private Appraisal appraisal() {
    String obstacle = obstacleInCode();
    return obstacle != null
        ? Appraisal.ofObstacle(obstacle.contains(";") ? obstacle : obstacle + WAY_ROUND)
        : Appraisal.ofSort((long) Long.BYTES * sort.count, (long) Integer.BYTES * sort.wanted);
  }

  /** As far as a sample shows. It needs no GPU. */
  private @Nullable String obstacleInCode() {
    String notBoxes = obstacleInElements();
    try {
      if (notBoxes == null && Engine.load()) {
        Object[] sample = ProvenKeys.sampleOf(sort);
        new ProvenKeys(ordering(), sort.comparator).take(sample, 0, sample.length);
      }
      return notBoxes;
    } catch (Declined e) {
      return e.problem.detail();
    }
  }

  private @Nullable String obstacleInElements() {
    return sort.isInNaturalOrder() ? Boxes.obstacle(sort.elements[sort.from]) : null;
  }

  private Reason route() {
    Problem cause = whyNotToLook();
    try {
      if (cause == null && sort.parallel) {
        cause = TiesSelfTest.problemFor(sort.count);
      }
      if (cause == null) {
        return sortByKeys();
      }
    } catch (Declined | OutOfMemoryError e) {
      if (sort.insideJdk && e instanceof OutOfMemoryError error) {
        throw error;
      }
      cause = noteSetback(e);
    }
    if (waitsForGpu) {
      BackgroundLoad.startIf(sort.count >= 2 * Tuning.OBJECTS_WORTH_PROVING);
    }
    call.begin();
    call.problem = cause.detail();
    return cause.reason();
  }

  private Reason sortByKeys() throws Declined {
    WordOrder order = new WordOrder(call, sort.parallel);
    List<long[]> words = takeKeys();
    int[] indices = sort.isTopK() ? order.ofFirst(words, sort.wanted) : order.ofAll(words);
    if (Router.VERIFIED && Call.isOnGpu(order.reason)) {
      return SortCheck.commit(sort, indices, order.reason, call);
    }
    sort.commit(indices);
    if (site != null) {
      site.noteTimeByKeys(sort.count, System.nanoTime() - lookStart);
    }
    return order.reason;
  }

  /** Settles what can be settled with no proof and no key. Returns null if the keys are wanted. */
  private @Nullable Problem whyNotToLook() {
    if (sort.count < Settings.CURRENT.threshold) {
      return Problem.of(Reason.BELOW_THRESHOLD);
    }
    boolean judgesCode = REQUIRED && Settings.CURRENT.explain;
    String obstacle = judgesCode ? obstacleInCode() : obstacleInElements();
    if (Engine.problem() != null && !(judgesCode && obstacle != null)) {
      return Engine.problem();
    } else if (obstacle != null) {
      return new Problem(Reason.UNTRANSLATABLE, obstacle);
    } else if (!BY_COST) {
      return Engine.load() ? null : Engine.problem();
    }
    long share = sort.count / sort.speedUpOfJdk();
    if (share < Tuning.LEAST_OBJECTS_BY_KEYS) {
      return CPU_FASTER;
    }
    timed = true;
    boolean cold = !Engine.isWarm() && (share < Tuning.LEAST_COLD_ARGSORT || !Engine.load());
    Problem whileNew = cold ? WARMING_UP : MEASURING;
    Problem cause = whileNew;
    if (Engine.loaded()
        && (jdkNanos.get() >= Tuning.WORTH_PROVING_NANOS
            || sort.count >= Tuning.OBJECTS_WORTH_PROVING)) {
      cause = whyNotAtSite(sort.count, whileNew);
    }
    waitsForGpu = cold && (cause == null || cause.reason() == Reason.WARMING_UP);
    return waitsForGpu ? WARMING_UP : cause;
  }

  private @Nullable Problem whyNotAtSite(int count, Problem whileNew) {
    String obstacle = ordering().obstacle();
    if (obstacle != null) {
      timed = false;
      return new Problem(Reason.UNTRANSLATABLE, obstacle);
    }
    return site().backOff(count, whileNew);
  }

  private List<long[]> takeKeys() throws Declined {
    lookStart = System.nanoTime();
    ProvenKeys keys = new ProvenKeys(ordering(), sort.comparator);
    if (BY_COST) {
      checkHeap();
      keys.screen(ProvenKeys.sampleOf(sort));
    }
    return keys.take(sort.elements, sort.from, sort.count);
  }

  /** An OutOfMemoryError could strike another thread, or end the JVM. */
  private void checkHeap() throws Declined {
    long free = JavaHeap.freeBytes();
    long each = (long) Long.BYTES * ordering().keys().size() + MOST_OTHER_BYTES_EACH;
    if (free < each * sort.count) {
      throw new Declined(NO_HEAP);
    }
  }

  private Problem noteSetback(Throwable failure) {
    Problem cause = failure instanceof Declined declined ? declined.problem : NO_HEAP;
    if (site != null) {
      site.noteSetback(cause, System.nanoTime() - lookStart);
    }
    return cause;
  }

  /**
   * @param sample taken before the sort, if that found the GPU cold
   */
  private void learnFromJdk(long nanos, Object @Nullable [] sample) {
    boolean worthStarting = jdkNanos.addAndGet(nanos) >= Tuning.WORTH_LOADING_NANOS;
    boolean mayStartGpu = sample != null && worthStarting && Engine.loaded();
    if (site != null || mayStartGpu) {
      site().noteJdkTime(sort.count, nanos);
    }
    if (sample == null || !mayStartGpu) {
      BackgroundLoad.startIf(worthStarting);
    } else if (whyNotAtSite(0, WARMING_UP) == null && !site().hasAskedForGpu) {
      startGpuIfFit(sample);
    }
  }

  /** Otherwise a program that only sorts by strings would pay for a CUDA context. */
  private void startGpuIfFit(Object[] sample) {
    lookStart = System.nanoTime();
    try {
      new ProvenKeys(ordering(), sort.comparator).screen(sample);
      site().hasAskedForGpu = true;
      BackgroundWarmUp.afterSort(Tuning.KEYS_WORTH_STARTING);
    } catch (Declined e) {
      noteSetback(e);
    }
  }

  private Ordering ordering() {
    if (ordering == null) {
      ordering = Ordering.of(sort.comparator);
    }
    return ordering;
  }

  private ComparatorSite site() {
    if (site == null) {
      site = ComparatorSite.of(ordering(), sort);
    }
    return site;
  }
}
