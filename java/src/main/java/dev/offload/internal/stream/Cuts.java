package dev.offload.internal.stream;

import org.jspecify.annotations.Nullable;

/**
 * Cuts a call's positions into leaves, each of which one worker runs in order. The cuts depend on
 * no timing, so neither does a floating-point result of the JVM alone.
 */
interface Cuts {
  long endOfLeaf(long position);

  /** Merges the results of the segments from {@code first} on. Null stands for none. */
  default @Nullable Object merge(Segment first, Parts parts) {
    Object total = null;
    for (Segment segment = first; segment != null; segment = segment.following) {
      total = parts.merged(total, parts.resultOf(segment));
    }
    return total;
  }
}
