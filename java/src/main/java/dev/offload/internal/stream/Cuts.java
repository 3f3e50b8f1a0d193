package dev.offload.internal.stream;

import org.jspecify.annotations.Nullable;

/**
 * Cuts a call's positions into leaves, each of which one worker runs in order. Those that can
 * change a floating-point result depend on no timing, unless a GPU takes a shard.
 */
interface Cuts {
  long endOfLeaf(long position);

  /** Where no result depends on the cuts, a leaf may instead have up to {@code quick} positions. */
  default long endOfLeaf(long position, long quick) {
    return endOfLeaf(position);
  }

  /** Merges the results of the segments from {@code first} on. Null stands for none. */
  default @Nullable Object merge(Segment first, Parts parts) {
    Object total = null;
    for (Segment segment = first; segment != null; segment = segment.following) {
      total = parts.merged(total, parts.resultOf(segment));
    }
    return total;
  }
}
