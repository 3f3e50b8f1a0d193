package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.stream.Blocks;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts objects by a primitive key: the keys are taken out, go through an argsort, and the
 * references follow.
 */
public final class ObjectSorts {
  /** Returns an array with the key of each object. */
  public interface Keys<T extends @Nullable Object> extends Function<T[], Object> {}

  private ObjectSorts() {}

  public static <T extends @Nullable Object> Keys<T> longs(ToLongFunction<? super T> key) {
    Objects.requireNonNull(key, "key");
    return objects -> {
      long[] keys = new long[objects.length];
      Blocks.forEachIndex(keys.length, i -> keys[i] = key.applyAsLong(objects[i]));
      return keys;
    };
  }

  public static <T extends @Nullable Object> Keys<T> ints(ToIntFunction<? super T> key) {
    Objects.requireNonNull(key, "key");
    return objects -> {
      int[] keys = new int[objects.length];
      Blocks.forEachIndex(keys.length, i -> keys[i] = key.applyAsInt(objects[i]));
      return keys;
    };
  }

  public static <T extends @Nullable Object> Keys<T> doubles(ToDoubleFunction<? super T> key) {
    Objects.requireNonNull(key, "key");
    return objects -> {
      double[] keys = new double[objects.length];
      Blocks.forEachIndex(keys.length, i -> keys[i] = key.applyAsDouble(objects[i]));
      return keys;
    };
  }

  public static <T extends @Nullable Object> void sort(T[] objects, Keys<T> keys, Order order) {
    int[] permutation = Argsort.forObjects(keys.apply(objects), order);
    gather(objects.clone(), permutation, objects);
  }

  public static <T extends @Nullable Object> void sort(List<T> list, Keys<T> keys, Order order) {
    // Vector and the synchronized lists lock on themselves, so on those the sort is one step.
    synchronized (list) {
      @SuppressWarnings("unchecked") // It never leaves this class.
      T[] objects = (T[]) list.toArray();
      int[] permutation = Argsort.forObjects(keys.apply(objects), order);
      if (list.getClass() == ArrayList.class) {
        try {
          Blocks.forEachIndex(objects.length, i -> list.set(i, objects[permutation[i]]));
        } catch (OutOfMemoryError halfDone) {
          for (int i = 0; i < objects.length; i++) {
            list.set(i, objects[permutation[i]]);
          }
        }
      } else if (objects.length > 1) {
        replaceAll(list, objects, permutation);
      }
    }
  }

  /** Unlike a list iterator, this suits a copy-on-write list, which takes all changes or none. */
  @SuppressWarnings("ReferenceEquality")
  private static <T extends @Nullable Object> void replaceAll(
      List<T> list, T[] before, int[] permutation) {
    boolean unlocked = list instanceof CopyOnWriteArrayList;
    PrimitiveIterator.OfInt indices = IntStream.range(0, before.length).iterator();
    list.replaceAll(
        element -> {
          int index = indices.nextInt();
          if (unlocked && (list.size() != before.length || element != before[index])) {
            throw new ConcurrentModificationException("the list changed while it was being sorted");
          }
          return before[permutation[index]];
        });
  }

  /**
   * Sets {@code target[i]} to {@code source[indices[i]]}, even on a full heap: stopping half way
   * would lose objects.
   */
  static void gather(@Nullable Object[] source, int[] indices, @Nullable Object[] target) {
    gather(source, 0, indices, target);
  }

  /** The same, with indices that count from {@code offset}. */
  static void gather(
      @Nullable Object[] source, int offset, int[] indices, @Nullable Object[] target) {
    try {
      Blocks.forEach(
          indices.length,
          (from, to) -> {
            // A store into an old array pays the collector's barrier; a bulk copy pays it once.
            @Nullable Object[] block = new Object[to - from];
            for (int i = from; i < to; i++) {
              block[i - from] = source[offset + indices[i]];
            }
            System.arraycopy(block, 0, target, from, block.length);
          });
    } catch (OutOfMemoryError halfDone) {
      for (int i = 0; i < indices.length; i++) {
        target[i] = source[offset + indices[i]];
      }
    }
  }
}
