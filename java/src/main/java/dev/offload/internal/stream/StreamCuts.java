package dev.offload.internal.stream;

import org.jspecify.annotations.Nullable;

/** Cuts and merges along the tree into which the JDK would split a stream. */
final class StreamCuts implements Cuts {
  /** The JDK aims at this many leaves for each worker. */
  static final int LEAVES_FOR_EACH_WORKER = 4;

  /** With fewer elements, the leaves of two workers would share cache lines. */
  private static final int SHORTEST_FINE_LEAF = 16;

  /** From this size on, the JDK splits an eighth off a range. */
  static final long UNEVEN_RANGE = 1 << 24;

  final boolean isExact;
  private final long count;
  private final boolean ofRange;
  private final long ofJdk;
  private final long longestLeaf;

  /** The segment that {@link #merge} has got to. */
  private @Nullable Segment next;

  /**
   * @param exact whether the result depends on the cuts. If not, shorter leaves let the GPU take
   *     more of the call in one shard.
   */
  StreamCuts(long count, boolean ofRange, int parallelism, boolean exact) {
    this.count = count;
    this.ofRange = ofRange;
    isExact = exact;
    ofJdk = Math.max(1, count / parallelism / LEAVES_FOR_EACH_WORKER);
    longestLeaf = exact ? ofJdk : Math.min(ofJdk, Math.max(SHORTEST_FINE_LEAF, ofJdk / 4));
  }

  /** As many elements may block at once in a stream of the JDK's, whose pool then adds threads. */
  int leavesOfJdk() {
    return leavesOfJdk(count);
  }

  private int leavesOfJdk(long length) {
    long left = split(0, length);
    return length <= ofJdk ? 1 : leavesOfJdk(left) + leavesOfJdk(length - left);
  }

  private long split(long from, long to) {
    return from + (to - from) / (ofRange && to - from >= UNEVEN_RANGE ? 8 : 2);
  }

  @Override
  public long endOfLeaf(long position) {
    return endOfLeaf(position, 0);
  }

  @Override
  public long endOfLeaf(long position, long quick) {
    long longest = Math.max(longestLeaf, Math.min(quick, ofJdk));
    long from = 0;
    long to = count;
    while (to - from > longest) {
      long split = split(from, to);
      if (position < split) {
        to = split;
      } else {
        from = split;
      }
    }
    return to;
  }

  @Override
  public @Nullable Object merge(Segment first, Parts parts) {
    next = first;
    return merge(0, count, parts);
  }

  /** A segment counts for the leaf in which it starts. */
  private @Nullable Object merge(long from, long to, Parts parts) {
    if (to - from > longestLeaf && next != null && next.start < to) {
      long split = split(from, to);
      return parts.merged(merge(from, split, parts), merge(split, to, parts));
    }
    Object total = null;
    for (; next != null && next.start < to; next = next.following) {
      total = parts.merged(total, parts.resultOf(next));
    }
    return total;
  }
}
