package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.stream.Blocks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Finds the JDK's order of {@link KeyWords}, within a decision that has been begun. */
final class WordOrder {
  private final Call call;
  private final boolean ofParallelSort;

  /** That of the last job to be routed. */
  Reason reason = Reason.TOO_SMALL;

  WordOrder(Call call, boolean ofParallelSort) {
    this.call = call;
    this.ofParallelSort = ofParallelSort;
  }

  /** Returns the indices in order. Each word takes one argsort, the last word first. */
  int[] ofAll(List<long[]> words) {
    int[] order = sort(words, true);
    if (ofParallelSort) {
      ParallelSortTies.arrange(order, words);
    }
    return order;
  }

  /** Returns the first {@code k} indices. Only those that the first word allows are sorted. */
  int[] ofFirst(List<long[]> words, int k) {
    long[] leading = words.get(0);
    long[] kth = (long[]) run(Selection.ofRanks(leading, k - 1), true);
    int[] candidates = indicesUpTo(leading, kth[0]);
    if (ofParallelSort && candidates.length > Ordering.ALWAYS_STABLE) {
      return Arrays.copyOf(ofAll(words), k);
    }
    List<long[]> theirWords = new ArrayList<>();
    for (long[] word : words) {
      theirWords.add(pick(word, candidates));
    }
    int[] order = sort(theirWords, candidates.length >= Tuning.LEAST_OBJECTS_BY_KEYS);
    return follow(Arrays.copyOf(order, k), candidates);
  }

  private int[] sort(List<long[]> words, boolean routed) {
    int[] order = (int[]) run(Argsort.ofKeys(words.get(words.size() - 1)), routed);
    for (int word = words.size() - 2; word >= 0; word--) {
      order = follow((int[]) run(Argsort.ofKeys(pick(words.get(word), order)), routed), order);
    }
    return order;
  }

  private Object run(Job job, boolean routed) {
    if (routed) {
      call.begin();
      reason = Router.settle(job, call);
    } else {
      job.runOnJvm();
    }
    return Objects.requireNonNull(job.result);
  }

  private static int[] indicesUpTo(long[] words, long greatest) {
    int count = 0;
    for (long word : words) {
      count += word <= greatest ? 1 : 0;
    }
    int[] indices = new int[count];
    for (int i = 0, found = 0; found < count; i++) {
      if (words[i] <= greatest) {
        indices[found++] = i;
      }
    }
    return indices;
  }

  private static long[] pick(long[] words, int[] indices) {
    long[] picked = new long[indices.length];
    Blocks.forEach(
        indices.length,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            picked[i] = words[indices[i]];
          }
        });
    return picked;
  }

  /** Replaces each position with the index that stands there. */
  private static int[] follow(int[] positions, int[] indices) {
    Blocks.forEach(
        positions.length,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            positions[i] = indices[positions[i]];
          }
        });
    return positions;
  }
}
