package dev.offload.internal.sort;

import dev.offload.internal.bridge.Operation;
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

  /** How many of the first places must be right. The others may then hold any of the elements. */
  final int wanted;

  /** Null for the natural order. */
  final @Nullable Comparator<?> comparator;

  /** The JDK's task for a {@code parallelSort}, which already has its buffer. */
  private final @Nullable ForkJoinTask<?> task;

  final boolean parallel;

  /** Stays set if the JDK's own sort throws, which must not be tried again. */
  boolean insideJdk;

  boolean done;

  private ComparatorSort(
      Object[] elements,
      int from,
      int count,
      int wanted,
      @Nullable Comparator<?> comparator,
      @Nullable ForkJoinTask<?> task,
      boolean parallel) {
    this.elements = elements;
    this.from = from;
    this.count = count;
    this.wanted = wanted;
    this.comparator = comparator;
    this.task = task;
    this.parallel = parallel;
  }

  /** From what the agent's hook is given. */
  static ComparatorSort of(Object[] parts, int from, int to) {
    ForkJoinTask<?> task = (ForkJoinTask<?>) parts[2];
    int count = to - from;
    return new ComparatorSort(
        (Object[]) parts[0], from, count, count, (Comparator<?>) parts[1], task, task != null);
  }

  /** Of the first {@code count} elements, which a stream has gathered. */
  static ComparatorSort ofFirst(
      int wanted, Object[] elements, int count, Comparator<?> comparator, boolean parallel) {
    return new ComparatorSort(elements, 0, count, wanted, comparator, null, parallel);
  }

  boolean isTopK() {
    return wanted < count;
  }

  Operation operation() {
    return isTopK() ? Operation.TOP_K : Operation.SORT;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isInNaturalOrder() {
    return comparator == null || comparator == Comparator.naturalOrder();
  }

  /** About how many times faster the JDK's sort is for its threads. */
  int speedUpOfJdk() {
    return speedUpOfJdk(parallel);
  }

  static int speedUpOfJdk(boolean parallel) {
    return parallel ? Math.max(1, ForkJoinPool.getCommonPoolParallelism() / 2) : 1;
  }

  /**
   * False if {@code Arrays.sort} would take another algorithm than the {@code parallelSort} that
   * led here, which has no task if it is short. A comparator could tell.
   */
  boolean canRunOnJdk() {
    return canRunOnJdk(parallel);
  }

  static boolean canRunOnJdk(boolean parallel) {
    return parallel || !LEGACY_MERGE_SORT;
  }

  /** The hook, which this passes again, lets it through. */
  @SuppressWarnings("unchecked")
  void runOnJdk() {
    insideJdk = true;
    if (task != null) {
      task.invoke();
    } else if (parallel) {
      Arrays.parallelSort(elements, from, from + count, (Comparator<Object>) comparator);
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

  /** Writes the wanted places in one step, so that no error can leave them half written. */
  void commit(int[] order) {
    System.arraycopy(pick(order), 0, elements, from, wanted);
    done = true;
  }
}
