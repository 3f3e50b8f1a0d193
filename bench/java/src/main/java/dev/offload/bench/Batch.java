package dev.offload.bench;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Arrays that are sorted one after another and timed together. Small ones come in numbers, all
 * different, which outlasts the clock's overhead and the branch predictor's memory.
 */
final class Batch {
  private static final int LEAST_KEYS = 1 << 16;
  private static final int COPY_KEYS = 1 << 24;
  private static final long REST_NANOS = 300_000;

  private final int size;
  private final Object[] sources;
  private final Object[] arrays;

  Batch(KeyType type, Distribution distribution, int size) {
    this.size = size;
    sources = new Object[Math.max(1, LEAST_KEYS / size)];
    arrays = new Object[sources.length];
    Arrays.setAll(sources, seed -> distribution.newArray(type, size, seed));
    Arrays.setAll(arrays, unused -> type.newArray(size));
  }

  /** Hands out enough small batches of each kind to get a sort compiled. */
  static void forEachWarmUp(List<KeyType> types, BiConsumer<KeyType, Batch> action) {
    for (int size : new int[] {16, 300, 1000, 3000, 20_000, 1000, 16}) {
      for (KeyType type : types) {
        for (Distribution distribution : Distribution.values()) {
          action.accept(type, new Batch(type, distribution, size));
        }
      }
    }
  }

  double nanosPerSort(Consumer<Object> sort) {
    for (int i = 0; i < arrays.length; i++) {
      copy(sources[i], arrays[i]);
    }
    // Lets the copy threads fall asleep, so that no side gains from the call before it.
    long restEnds = System.nanoTime() + REST_NANOS;
    long start;
    do {
      start = System.nanoTime();
    } while (start < restEnds);
    for (Object array : arrays) {
      sort.accept(array);
    }
    return (double) (System.nanoTime() - start) / arrays.length;
  }

  private void copy(Object from, Object to) {
    IntStream.rangeClosed(0, (size - 1) / COPY_KEYS)
        .parallel()
        .map(part -> part * COPY_KEYS)
        .forEach(at -> System.arraycopy(from, at, to, at, Math.min(COPY_KEYS, size - at)));
  }
}
