package dev.offload.internal.stream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.offload.internal.bridge.LentPipeline;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Progress;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.stream.Segment.Owner;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who runs which positions of a call, so that each runs exactly once. Workers take leaves from the
 * front of a range, and GPUs take shards from its back. A shard has no effect until it is
 * committed, so a worker with nothing else to do takes it back, and the JVM never waits long.
 */
final class Ledger {
  /** Workers start in several places, since elements may differ along the range. */
  private static final int FIRST_RANGES = 4;

  /** One opens the GPU, and one compiles. */
  private static final int MOST_SPARED_CORES = 2;

  private static final int CORES_FOR_EACH_SPARED = 8;

  private static final int FINEST_RETRY = Tuning.PARTS_AFTER_SETBACK * Tuning.PARTS_AFTER_SETBACK;

  /** A GPU's hold on a segment, unless a worker has taken that back. */
  record Shard(Segment segment, LentPipeline loan) {}

  /** What is to become of a shard that a GPU has not finished. */
  enum Return {
    ON_OFFER,
    /** Its trouble may lie in one element, so the others are worth another try. */
    IN_PARTS,
    FOR_JVM
  }

  private final long count;
  private final Cuts cuts;

  // All guarded by this. Once the call is closed, none of them reaches its objects.
  private @Nullable Parts parts;

  /** Kept only if the call may end early. */
  private @Nullable Segment front;

  private long elementsOfShards;
  private long resultsOfShards;
  private boolean hasEnough;
  private final List<Segment> unfinished = new ArrayList<>();
  private final List<LentPipeline> loans = new ArrayList<>();
  private final Workload finished = new Workload();
  private long startNanos = System.nanoTime();
  private int workers;
  private int mostWorkers;
  private int workerLimit = Integer.MAX_VALUE;
  private long claimLength = 1;

  // The JVM's speed is taken since the older of these, which leaves out its cold start.
  private Workload older = new Workload();
  private Workload newer = older;

  /** {@code first} covers the whole call. */
  Ledger(Segment first, Parts parts) {
    this.parts = parts;
    cuts = parts.cuts;
    count = first.unclaimed();
    unfinished.add(first);
    front = parts.wanted() > 0 ? first : null;
  }

  /** Precedes the workers. */
  synchronized void openToJvm() {
    startNanos = System.nanoTime();
    mostWorkers = 1;
    Segment first = longestOnOffer();
    if (first == null || first.unclaimed() < count || goesInOrder()) {
      return;
    }
    for (int range = FIRST_RANGES - 1; range > 0; range--) {
      cutOff(first, first.unclaimed() - cuts.endOfLeaf(count / FIRST_RANGES * range));
    }
  }

  /** Then all that is run behind the results is in vain. */
  private boolean goesInOrder() {
    return front != null && parts != null && parts.wantsFirst();
  }

  /** Gives up all that the call no longer needs, now that a segment has ended. */
  private void noteResults(Segment ended) {
    if (front == null || parts == null || ended.result == null) {
      return;
    }
    ended.results = parts.resultsIn(ended.result);
    Segment last = ended.results == 0 ? null : front;
    for (long found = 0; last != null && (found += last.results) < parts.wanted(); ) {
      last = last.following;
    }
    if (last == null) {
      return;
    }
    hasEnough = true;
    for (int index = unfinished.size() - 1; index >= 0; index--) {
      Segment segment = unfinished.get(index);
      if (segment.start > last.start || !parts.wantsFirst()) {
        segment.abandon();
        segment.recallAt = System.nanoTime();
        if (segment.owner == Owner.NOBODY) {
          unfinished.remove(index);
        }
      }
    }
    notifyAll();
  }

  private @Nullable Segment cutOff(Segment segment, long most) {
    Segment rest = most > 0 ? segment.cutOff(most) : null;
    if (rest != null) {
      unfinished.add(rest);
    }
    return rest;
  }

  /** Has some workers rest after their leaves, so that other threads get whole cores. */
  synchronized void spareCores(boolean wanted) {
    int processors = wanted ? Runtime.getRuntime().availableProcessors() : 0;
    // With more workers than cores, the program expects them to wait for something.
    workerLimit =
        mostWorkers <= processors && processors >= CORES_FOR_EACH_SPARED
            ? processors - Math.min(processors / CORES_FOR_EACH_SPARED, MOST_SPARED_CORES)
            : Integer.MAX_VALUE;
  }

  /** Returns a leaf for this worker, or null if none is left. It may wait for a GPU's shard. */
  synchronized @Nullable Segment takeLeaf() {
    Segment leaf = awaitUnowned();
    if (leaf != null) {
      cutOff(leaf, leaf.start + leaf.unclaimed() - cuts.endOfLeaf(leaf.start, quickLength()));
      leaf.owner = Owner.WORKER;
      leaf.claimLength = claimLength;
      mostWorkers = Math.max(mostWorkers, ++workers);
    }
    return leaf;
  }

  /** So much is over before a GPU could take any of it. In less, workers would queue for leaves. */
  private long quickLength() {
    // By the clock, since the leaves that have ended may be the only cheap ones.
    double busyNanos = (double) (System.nanoTime() - startNanos + 1) * Math.max(1, mostWorkers);
    return (long) ((double) finished.elements / busyNanos * Tuning.WORTH_SHARING_NANOS);
  }

  synchronized void finishLeaf(Segment leaf, @Nullable Object result) {
    leaf.result = result;
    leaf.addWorkTo(finished);
    claimLength = leaf.claimLength;
    workers--;
    unfinished.remove(leaf);
    noteResults(leaf);
  }

  /** Whether the GPUs have left anything, once those that are still at work are done. */
  synchronized boolean hasWorkForJvm() {
    return awaitUnowned() != null;
  }

  private @Nullable Segment awaitUnowned() {
    boolean interrupted = false;
    try {
      while (parts != null) {
        Segment unowned = firstForJvm();
        Segment shard = unowned == null ? firstDue() : null;
        if (shard == null && (unowned == null || workers < workerLimit)) {
          return unowned;
        }
        try {
          if (shard != null) {
            awaitOrRecall(shard);
          } else {
            NANOSECONDS.timedWait(this, Tuning.POLL_FOR_READINESS_NANOS);
          }
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      return null;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** What a GPU has given up may hold a slow element, which had better start early. */
  private @Nullable Segment firstForJvm() {
    Segment first = null;
    long most = 0;
    for (Segment segment : unfinished) {
      long rank = segment.isForJvm ? Long.MAX_VALUE : rankOf(segment);
      if (segment.owner == Owner.NOBODY && segment.unclaimed() > 0 && rank > most) {
        first = segment;
        most = rank;
      }
    }
    return first;
  }

  /** The highest is run first. */
  private long rankOf(Segment segment) {
    return goesInOrder() ? count - segment.start : segment.unclaimed();
  }

  private @Nullable Segment firstDue() {
    Segment first = null;
    for (Segment segment : unfinished) {
      if (segment.owner == Owner.GPU && (first == null || segment.recallAt - first.recallAt < 0)) {
        first = segment;
      }
    }
    return first;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
  private void awaitOrRecall(Segment shard) throws InterruptedException {
    long grace = shard.recallAt - System.nanoTime();
    if (grace > 0) {
      NANOSECONDS.timedWait(this, grace);
    } else if (shard.loan != null && shard.loan.recall()) {
      disown(shard);
    } else {
      wait(); // It is being committed.
    }
  }

  private Segment disown(Segment shard) {
    shard.loan = null;
    shard.owner = Owner.NOBODY;
    notifyAll();
    return shard;
  }

  private @Nullable Segment longestOnOffer() {
    Segment longest = null;
    long most = 0;
    for (Segment segment : unfinished) {
      long length = segment.owner == Owner.GPU || segment.isForJvm ? 0 : segment.unclaimed();
      if (length > most) {
        longest = segment;
        most = length;
      }
    }
    return longest;
  }

  /** Fills in how the call stands. Returns false if it has nothing on offer. */
  synchronized boolean describe(Progress progress) {
    Workload now = workload();
    if (now.elapsedNanos >= 2 * newer.elapsedNanos && now.elements > newer.elements) {
      older = newer;
      newer = now;
    }
    Segment longest = longestOnOffer();
    progress.count = count;
    progress.left = 0;
    for (Segment segment : unfinished) {
      progress.left += segment.owner == Owner.GPU ? 0 : segment.unclaimed();
    }
    progress.longest = longest == null ? 0 : Math.min(longest.unclaimed(), roomForResults());
    progress.longestHasWorker = longest != null && longest.owner == Owner.WORKER;
    progress.mayEndEarly = front != null;
    progress.workers = mostWorkers;
    // The rest of a slow leaf is likely to be slow too.
    Workload ofLongest = new Workload();
    if (longest != null) {
      longest.addWorkTo(ofLongest);
    }
    double nanosEach =
        Math.max(now.nanosPerElementSince(older), ofLongest.nanosPerElement())
            / Math.max(1, mostWorkers);
    progress.nanosPerElement = parts == null ? nanosEach : nanosEach * parts.kernelShare(nanosEach);
    progress.elapsedNanos = now.elapsedNanos;
    return progress.longest > 0;
  }

  private long roomForResults() {
    return parts == null ? 0 : Math.max(0, parts.mostResultsOfShards() - resultsOfShards);
  }

  private Workload workload() {
    Workload now = new Workload();
    now.elements = finished.elements;
    now.busyNanos = finished.busyNanos;
    now.elapsedNanos = System.nanoTime() - startNanos;
    for (Segment segment : unfinished) {
      segment.addWorkTo(now);
    }
    return now;
  }

  /** What the workers together have taken for an element. Zero if they ran none. */
  synchronized double jvmNanosPerElement() {
    double each = finished.nanosPerElement() / Math.max(1, mostWorkers);
    // Of a call that has ended early, the JVM would have run no more than all sides have.
    double run = (double) (finished.elements + elementsOfShards);
    return hasEnough ? each * Math.min(1, run / (double) count) : each;
  }

  /** Lends the whole call, to be looked at. Null if it has ended. */
  synchronized @Nullable LentPipeline lendWhole(Site site) {
    return parts == null ? null : lend(new LookedAtCall(parts.shard(0, count), site));
  }

  private LentPipeline lend(LentPipeline loan) {
    loans.add(loan);
    return loan;
  }

  /** Returns up to {@code most} positions for a GPU, or null if none is on offer. */
  synchronized @Nullable Shard takeShard(long most, double graceNanos) {
    Segment segment = longestOnOffer();
    if (segment != null && segment.owner == Owner.NOBODY && goesInOrder()) {
      cutOff(segment, segment.unclaimed() - most);
    } else if (segment != null && (segment.owner == Owner.WORKER || segment.unclaimed() > most)) {
      segment = cutOff(segment, most);
    }
    if (segment == null || parts == null) {
      return null;
    }
    // Should memory run out before the last line, the segment is still there for a worker.
    Pipeline part = parts.shard(segment.start, segment.start + segment.unclaimed());
    Shard shard = new Shard(segment, lend(new LentPipeline(part)));
    segment.loan = shard.loan();
    segment.recallAt = System.nanoTime() + (long) Math.min(graceNanos, 0x1p61);
    segment.owner = Owner.GPU;
    return shard;
  }

  /** For a shard that the GPU has committed. Allocates nothing. */
  synchronized void finishShard(Shard shard, Outcome outcome) {
    loans.remove(shard.loan());
    shard.segment().result = outcome;
    unfinished.remove(disown(shard.segment()));
    elementsOfShards += shard.loan().outline.count;
    if (parts != null && parts.mostResultsOfShards() < Long.MAX_VALUE) {
      resultsOfShards += parts.resultsIn(outcome);
    }
    noteResults(shard.segment());
  }

  synchronized void handBack(Shard shard, Return how) {
    loans.remove(shard.loan());
    Segment segment = shard.segment();
    if (segment.loan != shard.loan()) {
      return; // A worker has taken it.
    }
    disown(segment);
    long length = segment.unclaimed();
    if (how == Return.IN_PARTS && length > count / FINEST_RETRY + 1 && parts != null) {
      long part = Math.max(length / Tuning.PARTS_AFTER_SETBACK, count / FINEST_RETRY + 1);
      while (segment.unclaimed() > part) {
        cutOff(segment, part);
      }
    } else {
      segment.isForJvm = how != Return.ON_OFFER;
    }
  }

  /** Returns false if the call has ended. */
  synchronized boolean pause(long nanos) throws InterruptedException {
    if (parts != null) {
      NANOSECONDS.timedWait(this, nanos);
    }
    return parts != null;
  }

  /** Nothing more is begun. Returns once no GPU holds the call's objects, or can write to them. */
  void close() {
    Object[] lent;
    synchronized (this) {
      parts = null;
      front = null;
      for (Segment segment : unfinished) {
        segment.abandon();
      }
      unfinished.clear();
      lent = loans.toArray();
      notifyAll();
    }
    for (Object loan : lent) {
      ((LentPipeline) loan).recall();
    }
    for (Object loan : lent) {
      ((LentPipeline) loan).awaitReturn();
    }
  }
}
