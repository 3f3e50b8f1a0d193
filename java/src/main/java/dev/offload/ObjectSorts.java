package dev.offload;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts objects by a primitive key: the keys are taken out, go through an argsort, and the
 * references follow. Both steps around the argsort miss the cache once for each object, and take
 * longer than it does on a GPU, so they run in the common pool.
 */
final class ObjectSorts {
  /** The objects that one task handles. Up to this many stay on the caller's thread. */
  private static final int BLOCK = 1 << 13;

  private interface Range {
    void run(int from, int to);
  }

  /** Returns an array with the key of each object. */
  interface Keys<T extends @Nullable Object> extends Function<T[], Object> {}

  private ObjectSorts() {}

  static <T extends @Nullable Object> Keys<T> longs(ToLongFunction<? super T> key) {
    Objects.requireNonNull(key, "key");
    return objects -> {
      long[] keys = new long[objects.length];
      fill(keys.length, i -> keys[i] = key.applyAsLong(objects[i]));
      return keys;
    };
  }

  static <T extends @Nullable Object> Keys<T> ints(ToIntFunction<? super T> key) {
    Objects.requireNonNull(key, "key");
    return objects -> {
      int[] keys = new int[objects.length];
      fill(keys.length, i -> keys[i] = key.applyAsInt(objects[i]));
      return keys;
    };
  }

  static <T extends @Nullable Object> Keys<T> doubles(ToDoubleFunction<? super T> key) {
    Objects.requireNonNull(key, "key");
    return objects -> {
      double[] keys = new double[objects.length];
      fill(keys.length, i -> keys[i] = key.applyAsDouble(objects[i]));
      return keys;
    };
  }

  static <T extends @Nullable Object> void sort(T[] objects, Keys<T> keys, Order order) {
    int[] permutation = Argsort.forObjects(keys.apply(objects), order);
    gather(objects.clone(), permutation, objects);
  }

  static <T extends @Nullable Object> void sort(List<T> list, Keys<T> keys, Order order) {
    @SuppressWarnings("unchecked") // It never leaves this class.
    T[] objects = (T[]) list.toArray();
    int[] permutation = Argsort.forObjects(keys.apply(objects), order);
    if (list.getClass() == ArrayList.class) {
      fill(objects.length, i -> list.set(i, objects[permutation[i]]));
    } else {
      // Unlike a list iterator, this suits a copy-on-write list too.
      PrimitiveIterator.OfInt from = Arrays.stream(permutation).iterator();
      list.replaceAll(unused -> objects[from.nextInt()]);
    }
  }

  /** Sets {@code target[i]} to {@code source[indices[i]]}. */
  static void gather(@Nullable Object[] source, int[] indices, @Nullable Object[] target) {
    inBlocks(
        indices.length,
        (from, to) -> {
          // A store into an old array pays the collector's barrier; a bulk copy pays it once.
          @Nullable Object[] block = new Object[to - from];
          for (int i = from; i < to; i++) {
            block[i - from] = source[indices[i]];
          }
          System.arraycopy(block, 0, target, from, block.length);
        });
  }

  static void fill(int count, IntConsumer element) {
    inBlocks(
        count,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            element.accept(i);
          }
        });
  }

  private static void inBlocks(int count, Range range) {
    if (count <= BLOCK) {
      range.run(0, count);
    } else {
      IntStream.rangeClosed(0, (count - 1) / BLOCK)
          .parallel()
          .forEach(
              block ->
                  range.run(block * BLOCK, block * BLOCK + Math.min(BLOCK, count - block * BLOCK)));
    }
  }
}
