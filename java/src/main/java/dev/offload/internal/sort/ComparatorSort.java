package dev.offload.internal.sort;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Comparator;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/** A range of objects that the JDK has been asked to sort, with its arguments checked. */
final class ComparatorSort {
  private static final boolean LEGACY_MERGE_SORT =
      Boolean.getBoolean("java.util.Arrays.useLegacyMergeSort");

  final Object[] elements;
  final int from;
  final int count;

  /** Null for the natural order. */
  final @Nullable Comparator<?> comparator;

  /** The JDK's task for a {@code parallelSort}, which already has its buffer. */
  private final @Nullable ForkJoinTask<?> task;

  /** Stays set if the JDK's own sort throws, which must not be tried again. */
  boolean insideJdk;

  boolean done;

  ComparatorSort(
      Object[] elements,
      int from,
      int to,
      @Nullable Comparator<?> comparator,
      @Nullable ForkJoinTask<?> task) {
    this.elements = elements;
    this.from = from;
    this.count = to - from;
    this.comparator = comparator;
    this.task = task;
  }

  /** From what the agent's hook is given. */
  static ComparatorSort of(Object[] parts, int from, int to) {
    return new ComparatorSort(
        (Object[]) parts[0], from, to, (Comparator<?>) parts[1], (ForkJoinTask<?>) parts[2]);
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isInNaturalOrder() {
    return comparator == null || comparator == Comparator.naturalOrder();
  }

  /** About how many times faster the JDK's sort is for its threads. */
  int speedUpOfJdk() {
    return task == null ? 1 : Math.max(1, ForkJoinPool.getCommonPoolParallelism() / 2);
  }

  /**
   * False if {@code Arrays.sort} would take another algorithm than the {@code parallelSort} that
   * led here, which has no task if it is short. A comparator could tell.
   */
  boolean canRunOnJdk() {
    return task != null || !LEGACY_MERGE_SORT;
  }

  /** The hook, which this passes again, lets it through. */
  @SuppressWarnings("unchecked")
  void runOnJdk() {
    insideJdk = true;
    if (task != null) {
      task.invoke();
    } else {
      Arrays.sort(elements, from, from + count, (Comparator<Object>) comparator);
    }
    insideJdk = false;
    done = true;
  }

  /** Returns the elements at these indices of the range, in an array of their own. */
  Object[] pick(int[] indices) {
    Object[] picked =
        (Object[]) Array.newInstance(elements.getClass().componentType(), indices.length);
    ObjectSorts.gather(elements, from, indices, picked);
    return picked;
  }

  /** Writes the range in one step, so that no error can leave it half written. */
  void commit(int[] permutation) {
    System.arraycopy(pick(permutation), 0, elements, from, count);
    done = true;
  }
}
