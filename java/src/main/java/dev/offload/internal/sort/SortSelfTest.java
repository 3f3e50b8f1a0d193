package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Shows that one of the hooked methods is given just the range that {@code Arrays} is to sort, that
 * it sorts as Offload does, and that nothing else touches the array. It uses no lambda, since the
 * JDK may be sorting in the midst of linking one.
 */
abstract class SortSelfTest extends SelfTest {
  /** Elements on either side of the range, which are out of order. */
  private static final int MARGIN = 3;

  /** Its halves would come to the hook too, if the method were a step of a recursion. */
  private static final int COUNT = 2500;

  final boolean parallel;

  private SortSelfTest(String elements, boolean parallel) {
    super((parallel ? "Arrays.parallelSort of " : "Arrays.sort of ").concat(elements));
    this.parallel = parallel;
  }

  /** The kind is an array of primitives, Comparable, or for a comparator Object. */
  static SortSelfTest of(Class<?> kind, boolean parallel) {
    return kind.isArray()
        ? new OfPrimitives(kind, parallel)
        : new OfObjects(kind == Object.class, parallel);
  }

  abstract void sort(Object array, int from, int to);

  /** Whether the hook's first argument stands for this array. */
  abstract boolean isAbout(Object given, Object array);

  /** Whether the hook would fall back on the same call. */
  abstract boolean isSameCall(Object given, int parallelism);

  /** Sorts the range of a copy, and has the hook say whether it has done that itself. */
  final Object sorted(Object input, boolean byHook) throws UnknownJdkException {
    int to = Array.getLength(input) - MARGIN;
    Object array = Array.newInstance(input.getClass().componentType(), to + MARGIN);
    System.arraycopy(input, 0, array, 0, to + MARGIN);
    Arrivals arrivals = new Arrivals(array, to, byHook);
    TestedSortHook.DETOUR.set(arrivals);
    try {
      sort(array, MARGIN, to);
    } finally {
      TestedSortHook.DETOUR.remove();
    }
    require(arrivals.count == 1 && arrivals.wasRight, "the hook is given other arguments");
    return array;
  }

  final void requireUntouchedBesideHook(Object input) throws UnknownJdkException {
    require(Objects.deepEquals(input, sorted(input, true)), "it is changed outside the hook");
  }

  private final class Arrivals implements BiFunction<Object, int[], Object> {
    private final Object array;
    private final int to;
    private final boolean answer;
    int count;
    boolean wasRight;

    Arrivals(Object array, int to, boolean answer) {
      this.array = array;
      this.to = to;
      this.answer = answer;
    }

    @Override
    public Object apply(Object given, int[] arguments) {
      if (!isAbout(given, array)) {
        return false; // Such as a class loader's sort.
      }
      count++;
      wasRight = isSameCall(given, arguments[0]) && arguments[1] == MARGIN && arguments[2] == to;
      return answer;
    }
  }

  private static final class OfPrimitives extends SortSelfTest {
    /** It has no factor in common with the count, so its multiples shuffle the indices. */
    private static final int STRIDE = 769;

    private final Class<?> kind;

    OfPrimitives(Class<?> kind, boolean parallel) {
      super(kind.getSimpleName(), parallel);
      this.kind = kind;
    }

    @Override
    protected void run() throws UnknownJdkException {
      Object expected = inOrder();
      Object input = inOrder();
      for (int i = 0; i < COUNT; i++) {
        System.arraycopy(expected, MARGIN + i * STRIDE % COUNT, input, MARGIN + i, 1);
      }
      requireUntouchedBesideHook(input);
      require(Objects.deepEquals(expected, sorted(input, false)), "it gives another order");
    }

    /** The margins keep their zeros, which belong in the middle. */
    private Object inOrder() {
      Object array = Array.newInstance(kind.componentType(), COUNT + 2 * MARGIN);
      for (int i = 0; i < COUNT; i++) {
        if (array instanceof char[] letters) {
          letters[MARGIN + i] = (char) (i * Character.MAX_VALUE / COUNT);
        } else {
          Array.setByte(array, MARGIN + i, (byte) (Byte.MIN_VALUE + i * 256 / COUNT));
        }
      }
      if (array instanceof float[] || array instanceof double[]) {
        Array.setFloat(array, MARGIN, Float.NEGATIVE_INFINITY);
        Array.setFloat(array, MARGIN + COUNT / 2, -0.0f); // The first of several zeros.
        Array.setFloat(array, MARGIN + COUNT - 1, Float.NaN);
      }
      return array;
    }

    @Override
    void sort(Object array, int from, int to) {
      ElementType type = ElementType.ofArray(array);
      ArraySort job = new ArraySort(type, array, from, to - from, Order.ASCENDING);
      job.parallelism = parallel ? 2 : 0;
      job.runOnJvm();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    boolean isAbout(Object given, Object array) {
      return given == array;
    }

    @Override
    boolean isSameCall(Object given, int parallelism) {
      return parallelism == (parallel ? ForkJoinPool.getCommonPoolParallelism() : 0);
    }
  }

  private static final class OfObjects extends SortSelfTest {
    private static final int KEYS = 50;

    private final @Nullable Comparator<Keyed> comparator;

    OfObjects(boolean hasComparator, boolean parallel) {
      super(hasComparator ? "objects" : "objects in their natural order", parallel);
      comparator = hasComparator ? new Keyed.Descending() : null;
    }

    /** The order of a parallel sort has a test of its own, in {@link ParallelSortTies}. */
    @Override
    protected void run() throws UnknownJdkException {
      int count = parallel ? ParallelSortTies.LEAST_GRAIN + 1 : COUNT;
      Keyed[] input = new Keyed[count + 2 * MARGIN];
      for (int i = 0; i < input.length; i++) {
        input[i] = new Keyed(i % KEYS);
      }
      requireUntouchedBesideHook(input);
      if (!parallel) {
        require(Arrays.equals(inOrder(input), (Object[]) sorted(input, false)), "it is not stable");
      }
    }

    private Keyed[] inOrder(Keyed[] input) {
      Keyed[] expected = input.clone();
      int next = MARGIN;
      for (int rank = 0; rank < KEYS; rank++) {
        int key = comparator == null ? rank : KEYS - 1 - rank;
        for (int i = key < MARGIN ? key + KEYS : key; i < MARGIN + COUNT; i += KEYS) {
          expected[next++] = input[i];
        }
      }
      return expected;
    }

    @Override
    void sort(Object array, int from, int to) {
      // Under useLegacyMergeSort, only a short parallelSort comes to the sequential hooks.
      if (parallel || !ComparatorSort.canRunOnJdk(false)) {
        Arrays.parallelSort((Keyed[]) array, from, to, comparator);
      } else {
        Arrays.sort((Keyed[]) array, from, to, comparator);
      }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    boolean isAbout(Object given, Object array) {
      return given instanceof Object[] parts && parts[0] == array;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    boolean isSameCall(Object given, int parallelism) {
      Object[] parts = (Object[]) given;
      return parts[1] == comparator && (parts[2] != null) == parallel;
    }
  }
}
