package dev.offload.internal.stream;

import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import org.jspecify.annotations.Nullable;

/** How one call runs in parts, and how their results make its own. Null stands for no result. */
abstract class Parts {
  final Cuts cuts;

  Parts(Cuts cuts) {
    this.cuts = cuts;
  }

  /** Has the threads that would have run the call work for the crew, and throws what they do. */
  abstract void runWorkers(Crew crew);

  /** Runs the leaf's claims on this thread. */
  abstract @Nullable Object runLeaf(Segment leaf);

  /** The call that a GPU makes for some positions. */
  abstract Pipeline shard(long from, long to);

  abstract @Nullable Object resultOfShard(Outcome outcome, long from, long to);

  abstract @Nullable Object merge(Object left, Object right);

  /** Takes the result of all parts, and gives the call's to its job. */
  abstract void finish(@Nullable Object total);

  /** The call may end once it has so many results, unless that is 0. */
  long wanted() {
    return 0;
  }

  /** Whether those must be the first. */
  boolean wantsFirst() {
    return true;
  }

  /** In what a leaf gives, or in a shard's Outcome. */
  long resultsIn(Object result) {
    return 0;
  }

  /** Shards keep their results until the call ends, and may keep so many. */
  long mostResultsOfShards() {
    return Long.MAX_VALUE;
  }

  /** The part that a shard saves of the workers' time, which is this for each element. */
  double kernelShare(double nanosEach) {
    return 1;
  }

  /** It is not kept, since the thread that drove a GPU may still hold the segment. */
  final @Nullable Object resultOf(Segment segment) {
    Object result = segment.result;
    segment.result = null;
    if (!(result instanceof Outcome outcome)) {
      return result;
    }
    Object ofShard = resultOfShard(outcome, segment.start, segment.end());
    outcome.array = null;
    return ofShard;
  }

  final @Nullable Object merged(@Nullable Object left, @Nullable Object right) {
    return left == null ? right : right == null ? left : merge(left, right);
  }
}
