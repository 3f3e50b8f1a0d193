package dev.offload.internal.stream;

import dev.offload.internal.bridge.LentPipeline;
import dev.offload.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * Some neighbouring positions of a call. A worker runs them claim by claim, so that a GPU can cut
 * off what is not yet claimed.
 */
final class Segment {
  enum Owner {
    NOBODY,
    WORKER,
    GPU
  }

  /**
   * However quick its first elements are, a leaf has this many claims, if they are not too short.
   */
  private static final int CLAIMS_IN_LEAF = 32;

  private static final int SHORT_CLAIM = 512;

  final long start;

  // Guarded by the Ledger.
  @Nullable Segment following;
  Owner owner = Owner.NOBODY;
  @Nullable LentPipeline loan;
  long recallAt;

  /** No GPU is to try it again. */
  boolean isForJvm;

  /** A worker's own result, or a GPU's Outcome. */
  @Nullable Object result;

  /** In that, for a call that may end early. */
  long results;

  // The current claim. Guarded by this, but the worker may read them, since only it writes them.
  long claimStart;
  long claimEnd;
  long claimLength = 1;

  // Guarded by this.
  private long end;
  private long claimedAt;
  private long busyNanos;

  Segment(long start, long end) {
    this.start = start;
    this.end = end;
    claimStart = claimEnd = start;
  }

  /** For the worker, once it has run its last claim. Returns false if nothing is left. */
  synchronized boolean claim() {
    long now = System.nanoTime();
    if (claimEnd > claimStart) {
      long nanos = now - claimedAt;
      busyNanos += nanos;
      if (nanos > 2 * Tuning.CLAIM_NANOS) {
        claimLength = Math.max(1, (claimEnd - claimStart) / (nanos / Tuning.CLAIM_NANOS));
      } else if (nanos < Tuning.CLAIM_NANOS / 2) {
        claimLength *= 2;
      }
    }
    long longest = Math.min((end - start) / CLAIMS_IN_LEAF, Integer.MAX_VALUE);
    claimLength = Math.min(claimLength, Math.max(SHORT_CLAIM, longest));
    claimedAt = now;
    claimStart = claimEnd;
    claimEnd += Math.min(claimLength, end - claimEnd);
    return claimEnd > claimStart;
  }

  synchronized long end() {
    return end;
  }

  synchronized long unclaimed() {
    return end - claimEnd;
  }

  /** How many elements the worker has finished, and in what time. */
  synchronized void addWorkTo(Workload workload) {
    workload.elements += claimStart - start;
    workload.busyNanos += busyNanos;
  }

  /**
   * Makes a segment of up to {@code most} unclaimed positions at the end. Null if there is none.
   */
  synchronized @Nullable Segment cutOff(long most) {
    long from = end - Math.min(most, end - claimEnd);
    if (from == end) {
      return null;
    }
    Segment rest = new Segment(from, end);
    rest.following = following;
    rest.isForJvm = isForJvm;
    following = rest;
    end = from;
    return rest;
  }

  /** For a worker that is to stop after its current claim. */
  synchronized void abandon() {
    end = claimEnd;
  }
}
