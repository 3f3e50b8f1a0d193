package dev.offload.bench;

import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/** The fastest ways that we know to do the sort family's jobs on ints with the JDK alone. */
final class PlainJdk {
  private PlainJdk() {}

  static void sortDescending(int[] keys) {
    Arrays.parallelSetAll(keys, i -> ~keys[i]);
    Arrays.parallelSort(keys);
    Arrays.parallelSetAll(keys, i -> ~keys[i]);
  }

  static void argsort(int[] keys, int[] permutation) {
    long[] entries = sortedWithIndices(keys);
    Arrays.parallelSetAll(permutation, i -> (int) entries[i]);
  }

  static void sortPairs(int[] keys, int[] values) {
    long[] entries = sortedWithIndices(keys);
    int[] before = values.clone();
    Arrays.parallelSetAll(keys, i -> (int) (entries[i] >> Integer.SIZE));
    Arrays.parallelSetAll(values, i -> before[(int) entries[i]]);
  }

  private static long[] sortedWithIndices(int[] keys) {
    long[] entries = new long[keys.length];
    Arrays.parallelSetAll(entries, i -> (long) keys[i] << Integer.SIZE | i);
    Arrays.parallelSort(entries);
    return entries;
  }

  static void sortSegments(int[] keys, int[] offsets) {
    IntStream.range(1, offsets.length)
        .parallel()
        .forEach(i -> Arrays.sort(keys, offsets[i - 1], offsets[i]));
  }

  static int select(int[] keys, int k) {
    int[] sorted = keys.clone();
    Arrays.parallelSort(sorted);
    return sorted[k];
  }

  /** Each thread keeps a heap of its part's largest keys. */
  static int[] topK(int[] keys, int k) {
    long parts = Runtime.getRuntime().availableProcessors();
    int[] candidates =
        IntStream.range(0, (int) parts)
            .parallel()
            .flatMap(
                i ->
                    largest(
                        keys,
                        (int) (keys.length * (long) i / parts),
                        (int) (keys.length * (i + 1L) / parts),
                        k))
            .toArray();
    Arrays.sort(candidates);
    return IntStream.rangeClosed(1, k).map(i -> candidates[candidates.length - i]).toArray();
  }

  private static IntStream largest(int[] keys, int from, int to, int k) {
    PriorityQueue<Integer> heap = new PriorityQueue<>();
    long least = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      if (keys[i] > least) {
        heap.add(keys[i]);
        if (heap.size() > k) {
          least = heap.remove();
        }
      }
    }
    return heap.stream().mapToInt(key -> key);
  }
}
