package dev.offload;

import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.sort.Argsort;
import dev.offload.internal.sort.ArraySort;
import dev.offload.internal.sort.BufferSort;
import dev.offload.internal.sort.IndexedTopK;
import dev.offload.internal.sort.ObjectSorts;
import dev.offload.internal.sort.PairSort;
import dev.offload.internal.sort.ResidentSort;
import dev.offload.internal.sort.Router;
import dev.offload.internal.sort.SegmentSort;
import dev.offload.internal.sort.Selection;
import dev.offload.internal.stream.Elementwise;
import dev.offload.internal.stream.Fold;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Array operations that run on a GPU when that is faster, and on the JVM when it is not.
 *
 * <p>Each {@code sort} has the results and the exceptions of its namesake in {@link Arrays}. For
 * {@code float} and {@code double} that means {@code -0.0} before {@code 0.0}, and NaNs last, in no
 * stated order, each with its bits kept. Elements outside the range are never written.
 *
 * <p>The other sorts and selections use the same order, but that to the stable ones all NaNs are
 * equal. Each checks its arguments before it changes anything, and has the same result on either
 * side.
 *
 * <p>{@code map}, {@code zip}, {@code setAll}, {@code forEach}, {@code reduce} and {@code
 * prefixSum} call their function in no stated order, and in parallel: on the GPU, or in the common
 * pool. They check their arguments first, and throw {@link IllegalArgumentException} for lengths
 * that differ or a range that runs backwards. If the function throws, so does the call, with any
 * part of its work done.
 *
 * <p>The GPU is used only under {@code -Dgpu.enable=sort}, or {@code elementwise} for those six.
 * GPU trouble is never an exception: the JVM does the job, and {@link Gpu#lastDecision()} says why.
 * Any number of threads may sort at once, as long as their ranges do not overlap.
 *
 * @see GpuReductions
 */
public final class GpuArrays {
  private GpuArrays() {}

  /** Sorts the array into ascending order, as {@link Arrays#sort(int[])} does. */
  public static void sort(int[] a) {
    if (!Router.trySort(ElementType.INT, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(int[], int, int)} does. */
  public static void sort(int[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.INT, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(long[])} does. */
  public static void sort(long[] a) {
    if (!Router.trySort(ElementType.LONG, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(long[], int, int)} does. */
  public static void sort(long[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.LONG, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(float[])} does. */
  public static void sort(float[] a) {
    if (!Router.trySort(ElementType.FLOAT, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(float[], int, int)} does. */
  public static void sort(float[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.FLOAT, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(double[])} does. */
  public static void sort(double[] a) {
    if (!Router.trySort(ElementType.DOUBLE, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(double[], int, int)} does. */
  public static void sort(double[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.DOUBLE, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(short[])} does. */
  public static void sort(short[] a) {
    if (!Router.trySort(ElementType.SHORT, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(short[], int, int)} does. */
  public static void sort(short[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.SHORT, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(char[])} does. */
  public static void sort(char[] a) {
    if (!Router.trySort(ElementType.CHAR, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(char[], int, int)} does. */
  public static void sort(char[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.CHAR, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(byte[])} does. */
  public static void sort(byte[] a) {
    if (!Router.trySort(ElementType.BYTE, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(byte[], int, int)} does. */
  public static void sort(byte[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.BYTE, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, with no transfer if it is on the GPU. */
  public static void sort(DeviceArray a) {
    ResidentSort.sort(a.copies, 0, a.length, Order.ASCENDING);
  }

  /** As {@link #sort(DeviceArray)}, for a range. */
  public static void sort(DeviceArray a, int fromIndex, int toIndex) {
    ResidentSort.sort(a.copies, fromIndex, toIndex, Order.ASCENDING);
  }

  /** As {@link #sort(DeviceArray)}, into the exact reverse of ascending order. */
  public static void sortDescending(DeviceArray a) {
    ResidentSort.sort(a.copies, 0, a.length, Order.DESCENDING);
  }

  /** As {@link #sortDescending(DeviceArray)}, for a range. */
  public static void sortDescending(DeviceArray a, int fromIndex, int toIndex) {
    ResidentSort.sort(a.copies, fromIndex, toIndex, Order.DESCENDING);
  }

  /** Sorts the array into the exact reverse of ascending order. */
  public static void sortDescending(int[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /** As {@link #sortDescending(int[])}, for {@code long} keys. */
  public static void sortDescending(long[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /** As {@link #sortDescending(int[])}, for {@code float} keys. */
  public static void sortDescending(float[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /** As {@link #sortDescending(int[])}, for {@code double} keys. */
  public static void sortDescending(double[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /** As {@link #sortDescending(int[])}, for {@code short} keys. */
  public static void sortDescending(short[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /** As {@link #sortDescending(int[])}, for {@code char} keys. */
  public static void sortDescending(char[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /** As {@link #sortDescending(int[])}, for {@code byte} keys. */
  public static void sortDescending(byte[] a) {
    ArraySort.sortDescending(a, 0, a.length);
  }

  /**
   * Sorts a range into descending order, with the exceptions of {@link Arrays#sort(int[], int,
   * int)}.
   */
  public static void sortDescending(int[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /** As {@link #sortDescending(int[], int, int)}, for {@code long} keys. */
  public static void sortDescending(long[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /** As {@link #sortDescending(int[], int, int)}, for {@code float} keys. */
  public static void sortDescending(float[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /** As {@link #sortDescending(int[], int, int)}, for {@code double} keys. */
  public static void sortDescending(double[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /** As {@link #sortDescending(int[], int, int)}, for {@code short} keys. */
  public static void sortDescending(short[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /** As {@link #sortDescending(int[], int, int)}, for {@code char} keys. */
  public static void sortDescending(char[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /** As {@link #sortDescending(int[], int, int)}, for {@code byte} keys. */
  public static void sortDescending(byte[] a, int fromIndex, int toIndex) {
    ArraySort.sortDescending(a, fromIndex, toIndex);
  }

  /**
   * Returns the indices of the keys in ascending order, with those of equal keys rising. The keys
   * are not changed.
   */
  public static int[] argsort(int[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /** As {@link #argsort(int[])}, for {@code long} keys. */
  public static int[] argsort(long[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /** As {@link #argsort(int[])}, for {@code float} keys. */
  public static int[] argsort(float[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /** As {@link #argsort(int[])}, for {@code double} keys. */
  public static int[] argsort(double[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /** As {@link #argsort(int[])}, for {@code short} keys. */
  public static int[] argsort(short[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /** As {@link #argsort(int[])}, for {@code char} keys. */
  public static int[] argsort(char[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /** As {@link #argsort(int[])}, for {@code byte} keys. */
  public static int[] argsort(byte[] keys) {
    return argsort(keys, new int[keys.length]);
  }

  /**
   * As {@link #argsort(int[])}, but fills and returns {@code permutation}.
   *
   * @throws IllegalArgumentException if the arrays differ in length, or are the same array
   */
  public static int[] argsort(int[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, for {@code long} keys. */
  public static int[] argsort(long[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, for {@code float} keys. */
  public static int[] argsort(float[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, for {@code double} keys. */
  public static int[] argsort(double[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, for {@code short} keys. */
  public static int[] argsort(short[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, for {@code char} keys. */
  public static int[] argsort(char[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, for {@code byte} keys. */
  public static int[] argsort(byte[] keys, int[] permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(int[], int[])}, in either order. */
  public static int[] argsort(int[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[], int[], Order)}, for {@code long} keys. */
  public static int[] argsort(long[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[], int[], Order)}, for {@code float} keys. */
  public static int[] argsort(float[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[], int[], Order)}, for {@code double} keys. */
  public static int[] argsort(double[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[], int[], Order)}, for {@code short} keys. */
  public static int[] argsort(short[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[], int[], Order)}, for {@code char} keys. */
  public static int[] argsort(char[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[], int[], Order)}, for {@code byte} keys. */
  public static int[] argsort(byte[] keys, int[] permutation, Order order) {
    return Argsort.run(keys, permutation, order);
  }

  /** As {@link #argsort(int[])}, into a new array that the caller should close. */
  public static DeviceArray.OfInt argsort(DeviceArray keys) {
    keys.copies.checkOpen();
    DeviceArray.OfInt permutation = DeviceArray.ofInts(keys.length);
    try {
      return argsort(keys, permutation);
    } catch (RuntimeException | Error e) {
      permutation.close();
      throw e;
    }
  }

  /** As {@link #argsort(int[], int[])}, with no transfer if both are on the GPU. */
  public static DeviceArray.OfInt argsort(DeviceArray keys, DeviceArray.OfInt permutation) {
    return argsort(keys, permutation, Order.ASCENDING);
  }

  /** As {@link #argsort(DeviceArray, DeviceArray.OfInt)}, in either order. */
  public static DeviceArray.OfInt argsort(
      DeviceArray keys, DeviceArray.OfInt permutation, Order order) {
    ResidentSort.argsort(keys.copies, permutation.copies, order);
    return permutation;
  }

  /**
   * Sorts the keys into ascending order, stably, and moves each value with its key.
   *
   * @param values an array of objects, or of any primitive type but {@code boolean}
   * @throws IllegalArgumentException if {@code values} is not such an array, differs in length, or
   *     is {@code keys}
   */
  public static void sortPairs(int[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, for {@code long} keys. */
  public static void sortPairs(long[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, for {@code float} keys. */
  public static void sortPairs(float[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, for {@code double} keys. */
  public static void sortPairs(double[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, for {@code short} keys. */
  public static void sortPairs(short[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, for {@code char} keys. */
  public static void sortPairs(char[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, for {@code byte} keys. */
  public static void sortPairs(byte[] keys, Object values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(int[], Object)}, in either order. */
  public static void sortPairs(int[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object, Order)}, for {@code long} keys. */
  public static void sortPairs(long[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object, Order)}, for {@code float} keys. */
  public static void sortPairs(float[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object, Order)}, for {@code double} keys. */
  public static void sortPairs(double[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object, Order)}, for {@code short} keys. */
  public static void sortPairs(short[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object, Order)}, for {@code char} keys. */
  public static void sortPairs(char[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object, Order)}, for {@code byte} keys. */
  public static void sortPairs(byte[] keys, Object values, Order order) {
    PairSort.run(keys, values, order);
  }

  /** As {@link #sortPairs(int[], Object)}, with no transfer if both are on the GPU. */
  public static void sortPairs(DeviceArray keys, DeviceArray values) {
    sortPairs(keys, values, Order.ASCENDING);
  }

  /** As {@link #sortPairs(DeviceArray, DeviceArray)}, in either order. */
  public static void sortPairs(DeviceArray keys, DeviceArray values, Order order) {
    ResidentSort.sortPairs(keys.copies, values.copies, order);
  }

  /**
   * Sorts each range from one offset up to the next into ascending order. So n segments take n + 1
   * offsets. Keys before the first offset, and from the last on, are left alone.
   *
   * @throws IllegalArgumentException if there are no offsets, or one is less than the one before
   * @throws ArrayIndexOutOfBoundsException if an offset is negative or beyond {@code keys.length}
   */
  public static void sortSegments(int[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /** As {@link #sortSegments(int[], int[])}, for {@code long} keys. */
  public static void sortSegments(long[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /** As {@link #sortSegments(int[], int[])}, for {@code float} keys. */
  public static void sortSegments(float[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /** As {@link #sortSegments(int[], int[])}, for {@code double} keys. */
  public static void sortSegments(double[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /** As {@link #sortSegments(int[], int[])}, for {@code short} keys. */
  public static void sortSegments(short[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /** As {@link #sortSegments(int[], int[])}, for {@code char} keys. */
  public static void sortSegments(char[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /** As {@link #sortSegments(int[], int[])}, for {@code byte} keys. */
  public static void sortSegments(byte[] keys, int[] offsets) {
    SegmentSort.sortSegments(keys, offsets);
  }

  /**
   * Sorts each row into ascending order. The rows may differ in length.
   *
   * @throws NullPointerException if a row is null
   */
  public static void sortRows(int[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /** As {@link #sortRows(int[][])}, for {@code long} keys. */
  public static void sortRows(long[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /** As {@link #sortRows(int[][])}, for {@code float} keys. */
  public static void sortRows(float[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /** As {@link #sortRows(int[][])}, for {@code double} keys. */
  public static void sortRows(double[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /** As {@link #sortRows(int[][])}, for {@code short} keys. */
  public static void sortRows(short[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /** As {@link #sortRows(int[][])}, for {@code char} keys. */
  public static void sortRows(char[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /** As {@link #sortRows(int[][])}, for {@code byte} keys. */
  public static void sortRows(byte[][] rows) {
    SegmentSort.sortRows(rows);
  }

  /**
   * Returns the {@code k} largest keys, largest first. The keys are not changed.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= k <= keys.length}
   */
  public static int[] topK(int[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int)}, for {@code long} keys. */
  public static long[] topK(long[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int)}, for {@code float} keys. */
  public static float[] topK(float[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int)}, for {@code double} keys. */
  public static double[] topK(double[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int)}, for {@code short} keys. */
  public static short[] topK(short[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int)}, for {@code char} keys. */
  public static char[] topK(char[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int)}, for {@code byte} keys. */
  public static byte[] topK(byte[] keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /**
   * As {@link #topK(int[], int)}, but returns the {@code k} keys that a sort in this order would
   * put first.
   */
  public static int[] topK(int[] keys, int k, Order order) {
    return (int[]) Selection.topK(keys, k, order);
  }

  /** As {@link #topK(int[], int, Order)}, for {@code long} keys. */
  public static long[] topK(long[] keys, int k, Order order) {
    return (long[]) Selection.topK(keys, k, order);
  }

  /** As {@link #topK(int[], int, Order)}, for {@code float} keys. */
  public static float[] topK(float[] keys, int k, Order order) {
    return (float[]) Selection.topK(keys, k, order);
  }

  /** As {@link #topK(int[], int, Order)}, for {@code double} keys. */
  public static double[] topK(double[] keys, int k, Order order) {
    return (double[]) Selection.topK(keys, k, order);
  }

  /** As {@link #topK(int[], int, Order)}, for {@code short} keys. */
  public static short[] topK(short[] keys, int k, Order order) {
    return (short[]) Selection.topK(keys, k, order);
  }

  /** As {@link #topK(int[], int, Order)}, for {@code char} keys. */
  public static char[] topK(char[] keys, int k, Order order) {
    return (char[]) Selection.topK(keys, k, order);
  }

  /** As {@link #topK(int[], int, Order)}, for {@code byte} keys. */
  public static byte[] topK(byte[] keys, int k, Order order) {
    return (byte[]) Selection.topK(keys, k, order);
  }

  /**
   * As {@link #topK(int[], int)}, and fills {@code indices} with the places of those keys. They are
   * the first {@code k} of a descending {@code argsort}, so of equal keys the earliest win.
   *
   * @throws IllegalArgumentException if {@code indices.length} is not {@code k}, or the arrays are
   *     the same
   */
  public static int[] topK(int[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, for {@code long} keys. */
  public static long[] topK(long[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, for {@code float} keys. */
  public static float[] topK(float[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, for {@code double} keys. */
  public static double[] topK(double[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, for {@code short} keys. */
  public static short[] topK(short[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, for {@code char} keys. */
  public static char[] topK(char[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, for {@code byte} keys. */
  public static byte[] topK(byte[] keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[])}, in either order. */
  public static int[] topK(int[] keys, int k, int[] indices, Order order) {
    return (int[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int, int[], Order)}, for {@code long} keys. */
  public static long[] topK(long[] keys, int k, int[] indices, Order order) {
    return (long[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int, int[], Order)}, for {@code float} keys. */
  public static float[] topK(float[] keys, int k, int[] indices, Order order) {
    return (float[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int, int[], Order)}, for {@code double} keys. */
  public static double[] topK(double[] keys, int k, int[] indices, Order order) {
    return (double[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int, int[], Order)}, for {@code short} keys. */
  public static short[] topK(short[] keys, int k, int[] indices, Order order) {
    return (short[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int, int[], Order)}, for {@code char} keys. */
  public static char[] topK(char[] keys, int k, int[] indices, Order order) {
    return (char[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int, int[], Order)}, for {@code byte} keys. */
  public static byte[] topK(byte[] keys, int k, int[] indices, Order order) {
    return (byte[]) IndexedTopK.run(keys, k, indices, order);
  }

  /** As {@link #topK(int[], int)}. Only the result leaves the GPU. */
  public static int[] topK(DeviceArray.OfInt keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(long[], int)}. Only the result leaves the GPU. */
  public static long[] topK(DeviceArray.OfLong keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(float[], int)}. Only the result leaves the GPU. */
  public static float[] topK(DeviceArray.OfFloat keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(double[], int)}. Only the result leaves the GPU. */
  public static double[] topK(DeviceArray.OfDouble keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(short[], int)}. Only the result leaves the GPU. */
  public static short[] topK(DeviceArray.OfShort keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(byte[], int)}. Only the result leaves the GPU. */
  public static byte[] topK(DeviceArray.OfByte keys, int k) {
    return topK(keys, k, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, Order)}. Only the result leaves the GPU. */
  public static int[] topK(DeviceArray.OfInt keys, int k, Order order) {
    return (int[]) ResidentSort.topK(keys.copies, k, order);
  }

  /** As {@link #topK(long[], int, Order)}. Only the result leaves the GPU. */
  public static long[] topK(DeviceArray.OfLong keys, int k, Order order) {
    return (long[]) ResidentSort.topK(keys.copies, k, order);
  }

  /** As {@link #topK(float[], int, Order)}. Only the result leaves the GPU. */
  public static float[] topK(DeviceArray.OfFloat keys, int k, Order order) {
    return (float[]) ResidentSort.topK(keys.copies, k, order);
  }

  /** As {@link #topK(double[], int, Order)}. Only the result leaves the GPU. */
  public static double[] topK(DeviceArray.OfDouble keys, int k, Order order) {
    return (double[]) ResidentSort.topK(keys.copies, k, order);
  }

  /** As {@link #topK(short[], int, Order)}. Only the result leaves the GPU. */
  public static short[] topK(DeviceArray.OfShort keys, int k, Order order) {
    return (short[]) ResidentSort.topK(keys.copies, k, order);
  }

  /** As {@link #topK(byte[], int, Order)}. Only the result leaves the GPU. */
  public static byte[] topK(DeviceArray.OfByte keys, int k, Order order) {
    return (byte[]) ResidentSort.topK(keys.copies, k, order);
  }

  /** As {@link #topK(int[], int, int[])}. Only the result leaves the GPU. */
  public static int[] topK(DeviceArray.OfInt keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(long[], int, int[])}. Only the result leaves the GPU. */
  public static long[] topK(DeviceArray.OfLong keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(float[], int, int[])}. Only the result leaves the GPU. */
  public static float[] topK(DeviceArray.OfFloat keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(double[], int, int[])}. Only the result leaves the GPU. */
  public static double[] topK(DeviceArray.OfDouble keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(short[], int, int[])}. Only the result leaves the GPU. */
  public static short[] topK(DeviceArray.OfShort keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(byte[], int, int[])}. Only the result leaves the GPU. */
  public static byte[] topK(DeviceArray.OfByte keys, int k, int[] indices) {
    return topK(keys, k, indices, Order.DESCENDING);
  }

  /** As {@link #topK(int[], int, int[], Order)}. Only the result leaves the GPU. */
  public static int[] topK(DeviceArray.OfInt keys, int k, int[] indices, Order order) {
    return (int[]) ResidentSort.topK(keys.copies, k, indices, order);
  }

  /** As {@link #topK(long[], int, int[], Order)}. Only the result leaves the GPU. */
  public static long[] topK(DeviceArray.OfLong keys, int k, int[] indices, Order order) {
    return (long[]) ResidentSort.topK(keys.copies, k, indices, order);
  }

  /** As {@link #topK(float[], int, int[], Order)}. Only the result leaves the GPU. */
  public static float[] topK(DeviceArray.OfFloat keys, int k, int[] indices, Order order) {
    return (float[]) ResidentSort.topK(keys.copies, k, indices, order);
  }

  /** As {@link #topK(double[], int, int[], Order)}. Only the result leaves the GPU. */
  public static double[] topK(DeviceArray.OfDouble keys, int k, int[] indices, Order order) {
    return (double[]) ResidentSort.topK(keys.copies, k, indices, order);
  }

  /** As {@link #topK(short[], int, int[], Order)}. Only the result leaves the GPU. */
  public static short[] topK(DeviceArray.OfShort keys, int k, int[] indices, Order order) {
    return (short[]) ResidentSort.topK(keys.copies, k, indices, order);
  }

  /** As {@link #topK(byte[], int, int[], Order)}. Only the result leaves the GPU. */
  public static byte[] topK(DeviceArray.OfByte keys, int k, int[] indices, Order order) {
    return (byte[]) ResidentSort.topK(keys.copies, k, indices, order);
  }

  /**
   * Returns the key that an ascending sort would put at index {@code k}. The keys are not changed.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= k < keys.length}
   */
  public static int select(int[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int)}, for {@code long} keys. */
  public static long select(long[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int)}, for {@code float} keys. */
  public static float select(float[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int)}, for {@code double} keys. */
  public static double select(double[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int)}, for {@code short} keys. */
  public static short select(short[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int)}, for {@code char} keys. */
  public static char select(char[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int)}, for {@code byte} keys. */
  public static byte select(byte[] keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /**
   * As {@link #select(int[], int)} for each of {@code ks}, in any order, with one transfer of the
   * keys.
   */
  public static int[] select(int[] keys, int[] ks) {
    return (int[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int[])}, for {@code long} keys. */
  public static long[] select(long[] keys, int[] ks) {
    return (long[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int[])}, for {@code float} keys. */
  public static float[] select(float[] keys, int[] ks) {
    return (float[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int[])}, for {@code double} keys. */
  public static double[] select(double[] keys, int[] ks) {
    return (double[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int[])}, for {@code short} keys. */
  public static short[] select(short[] keys, int[] ks) {
    return (short[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int[])}, for {@code char} keys. */
  public static char[] select(char[] keys, int[] ks) {
    return (char[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int[])}, for {@code byte} keys. */
  public static byte[] select(byte[] keys, int[] ks) {
    return (byte[]) Selection.select(keys, ks);
  }

  /** As {@link #select(int[], int)}. Only the result leaves the GPU. */
  public static int select(DeviceArray.OfInt keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(long[], int)}. Only the result leaves the GPU. */
  public static long select(DeviceArray.OfLong keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(float[], int)}. Only the result leaves the GPU. */
  public static float select(DeviceArray.OfFloat keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(double[], int)}. Only the result leaves the GPU. */
  public static double select(DeviceArray.OfDouble keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(short[], int)}. Only the result leaves the GPU. */
  public static short select(DeviceArray.OfShort keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(byte[], int)}. Only the result leaves the GPU. */
  public static byte select(DeviceArray.OfByte keys, int k) {
    return select(keys, new int[] {k})[0];
  }

  /** As {@link #select(int[], int[])}. Only the result leaves the GPU. */
  public static int[] select(DeviceArray.OfInt keys, int[] ks) {
    return (int[]) ResidentSort.select(keys.copies, ks);
  }

  /** As {@link #select(long[], int[])}. Only the result leaves the GPU. */
  public static long[] select(DeviceArray.OfLong keys, int[] ks) {
    return (long[]) ResidentSort.select(keys.copies, ks);
  }

  /** As {@link #select(float[], int[])}. Only the result leaves the GPU. */
  public static float[] select(DeviceArray.OfFloat keys, int[] ks) {
    return (float[]) ResidentSort.select(keys.copies, ks);
  }

  /** As {@link #select(double[], int[])}. Only the result leaves the GPU. */
  public static double[] select(DeviceArray.OfDouble keys, int[] ks) {
    return (double[]) ResidentSort.select(keys.copies, ks);
  }

  /** As {@link #select(short[], int[])}. Only the result leaves the GPU. */
  public static short[] select(DeviceArray.OfShort keys, int[] ks) {
    return (short[]) ResidentSort.select(keys.copies, ks);
  }

  /** As {@link #select(byte[], int[])}. Only the result leaves the GPU. */
  public static byte[] select(DeviceArray.OfByte keys, int[] ks) {
    return (byte[]) ResidentSort.select(keys.copies, ks);
  }

  /**
   * Sorts the elements from the buffer's position up to its limit into ascending order, and moves
   * neither. The buffer may be of any type and in either byte order. A direct buffer is sorted
   * where it lies, and must not be freed meanwhile.
   *
   * @throws java.nio.ReadOnlyBufferException if the buffer is read-only
   */
  public static void sort(Buffer buffer) {
    BufferSort.run(buffer, Order.ASCENDING);
  }

  /** As {@link #sort(Buffer)}, into descending order. */
  public static void sortDescending(Buffer buffer) {
    BufferSort.run(buffer, Order.DESCENDING);
  }

  /**
   * Sorts objects into ascending order of a key, stably. The function is called once for each
   * object, perhaps on several threads at once. It must not wait for a lock that the caller holds.
   * If it throws, nothing has been changed.
   */
  public static <T extends @Nullable Object> void sortBy(
      T[] objects, ToLongFunction<? super T> key) {
    sortBy(objects, key, Order.ASCENDING);
  }

  /** As {@link #sortBy(Object[], ToLongFunction)}, in either order. */
  public static <T extends @Nullable Object> void sortBy(
      T[] objects, ToLongFunction<? super T> key, Order order) {
    ObjectSorts.sort(objects, ObjectSorts.longs(key), order);
  }

  /**
   * As {@link #sortBy(Object[], ToLongFunction)}, for a list.
   *
   * @throws UnsupportedOperationException if the list's elements cannot be replaced
   * @throws java.util.ConcurrentModificationException if another thread changed a copy-on-write
   *     list meanwhile
   */
  public static <T extends @Nullable Object> void sortBy(
      List<T> list, ToLongFunction<? super T> key) {
    sortBy(list, key, Order.ASCENDING);
  }

  /** As {@link #sortBy(List, ToLongFunction)}, in either order. */
  public static <T extends @Nullable Object> void sortBy(
      List<T> list, ToLongFunction<? super T> key, Order order) {
    ObjectSorts.sort(list, ObjectSorts.longs(key), order);
  }

  /** As {@link #sortBy(Object[], ToLongFunction)}, for {@code int} keys. */
  public static <T extends @Nullable Object> void sortByInt(
      T[] objects, ToIntFunction<? super T> key) {
    sortByInt(objects, key, Order.ASCENDING);
  }

  /** As {@link #sortByInt(Object[], ToIntFunction)}, in either order. */
  public static <T extends @Nullable Object> void sortByInt(
      T[] objects, ToIntFunction<? super T> key, Order order) {
    ObjectSorts.sort(objects, ObjectSorts.ints(key), order);
  }

  /** As {@link #sortBy(List, ToLongFunction)}, for {@code int} keys. */
  public static <T extends @Nullable Object> void sortByInt(
      List<T> list, ToIntFunction<? super T> key) {
    sortByInt(list, key, Order.ASCENDING);
  }

  /** As {@link #sortByInt(List, ToIntFunction)}, in either order. */
  public static <T extends @Nullable Object> void sortByInt(
      List<T> list, ToIntFunction<? super T> key, Order order) {
    ObjectSorts.sort(list, ObjectSorts.ints(key), order);
  }

  /** As {@link #sortBy(Object[], ToLongFunction)}, for {@code double} keys. */
  public static <T extends @Nullable Object> void sortByDouble(
      T[] objects, ToDoubleFunction<? super T> key) {
    sortByDouble(objects, key, Order.ASCENDING);
  }

  /** As {@link #sortByDouble(Object[], ToDoubleFunction)}, in either order. */
  public static <T extends @Nullable Object> void sortByDouble(
      T[] objects, ToDoubleFunction<? super T> key, Order order) {
    ObjectSorts.sort(objects, ObjectSorts.doubles(key), order);
  }

  /** As {@link #sortBy(List, ToLongFunction)}, for {@code double} keys. */
  public static <T extends @Nullable Object> void sortByDouble(
      List<T> list, ToDoubleFunction<? super T> key) {
    sortByDouble(list, key, Order.ASCENDING);
  }

  /** As {@link #sortByDouble(List, ToDoubleFunction)}, in either order. */
  public static <T extends @Nullable Object> void sortByDouble(
      List<T> list, ToDoubleFunction<? super T> key, Order order) {
    ObjectSorts.sort(list, ObjectSorts.doubles(key), order);
  }

  /**
   * Sets each {@code dst[i]} to {@code f(src[i])}. The arrays have one length, and may be the same.
   */
  public static void map(int[] src, int[] dst, IntUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst[i] = f.applyAsInt(src[i]));
  }

  /** As {@link #map(int[], int[], IntUnaryOperator)}. */
  public static void map(long[] src, long[] dst, LongUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst[i] = f.applyAsLong(src[i]));
  }

  /** As {@link #map(int[], int[], IntUnaryOperator)}. */
  public static void map(float[] src, float[] dst, FloatUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst[i] = f.applyAsFloat(src[i]));
  }

  /** As {@link #map(int[], int[], IntUnaryOperator)}. */
  public static void map(double[] src, double[] dst, DoubleUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst[i] = f.applyAsDouble(src[i]));
  }

  /** As {@link #map(int[], int[], IntUnaryOperator)}. */
  public static void map(DeviceArray.OfInt src, DeviceArray.OfInt dst, IntUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst.set(i, f.applyAsInt(src.get(i))));
  }

  /** As {@link #map(long[], long[], LongUnaryOperator)}. */
  public static void map(DeviceArray.OfLong src, DeviceArray.OfLong dst, LongUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst.set(i, f.applyAsLong(src.get(i))));
  }

  /** As {@link #map(float[], float[], FloatUnaryOperator)}. */
  public static void map(DeviceArray.OfFloat src, DeviceArray.OfFloat dst, FloatUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst.set(i, f.applyAsFloat(src.get(i))));
  }

  /** As {@link #map(double[], double[], DoubleUnaryOperator)}. */
  public static void map(
      DeviceArray.OfDouble src, DeviceArray.OfDouble dst, DoubleUnaryOperator f) {
    Elementwise.map(src.length, dst.length, f, i -> dst.set(i, f.applyAsDouble(src.get(i))));
  }

  /**
   * Sets each {@code dst[i]} to {@code f(a[i], b[i])}. The arrays have one length, and may be the
   * same.
   */
  public static void zip(int[] a, int[] b, int[] dst, IntBinaryOperator f) {
    Elementwise.zip(a.length, b.length, dst.length, f, i -> dst[i] = f.applyAsInt(a[i], b[i]));
  }

  /** As {@link #zip(int[], int[], int[], IntBinaryOperator)}. */
  public static void zip(long[] a, long[] b, long[] dst, LongBinaryOperator f) {
    Elementwise.zip(a.length, b.length, dst.length, f, i -> dst[i] = f.applyAsLong(a[i], b[i]));
  }

  /** As {@link #zip(int[], int[], int[], IntBinaryOperator)}. */
  public static void zip(float[] a, float[] b, float[] dst, FloatBinaryOperator f) {
    Elementwise.zip(a.length, b.length, dst.length, f, i -> dst[i] = f.applyAsFloat(a[i], b[i]));
  }

  /** As {@link #zip(int[], int[], int[], IntBinaryOperator)}. */
  public static void zip(double[] a, double[] b, double[] dst, DoubleBinaryOperator f) {
    Elementwise.zip(a.length, b.length, dst.length, f, i -> dst[i] = f.applyAsDouble(a[i], b[i]));
  }

  /** As {@link #zip(int[], int[], int[], IntBinaryOperator)}. */
  public static void zip(
      DeviceArray.OfInt a, DeviceArray.OfInt b, DeviceArray.OfInt dst, IntBinaryOperator f) {
    Elementwise.zip(
        a.length, b.length, dst.length, f, i -> dst.set(i, f.applyAsInt(a.get(i), b.get(i))));
  }

  /** As {@link #zip(long[], long[], long[], LongBinaryOperator)}. */
  public static void zip(
      DeviceArray.OfLong a, DeviceArray.OfLong b, DeviceArray.OfLong dst, LongBinaryOperator f) {
    Elementwise.zip(
        a.length, b.length, dst.length, f, i -> dst.set(i, f.applyAsLong(a.get(i), b.get(i))));
  }

  /** As {@link #zip(float[], float[], float[], FloatBinaryOperator)}. */
  public static void zip(
      DeviceArray.OfFloat a,
      DeviceArray.OfFloat b,
      DeviceArray.OfFloat dst,
      FloatBinaryOperator f) {
    Elementwise.zip(
        a.length, b.length, dst.length, f, i -> dst.set(i, f.applyAsFloat(a.get(i), b.get(i))));
  }

  /** As {@link #zip(double[], double[], double[], DoubleBinaryOperator)}. */
  public static void zip(
      DeviceArray.OfDouble a,
      DeviceArray.OfDouble b,
      DeviceArray.OfDouble dst,
      DoubleBinaryOperator f) {
    Elementwise.zip(
        a.length, b.length, dst.length, f, i -> dst.set(i, f.applyAsDouble(a.get(i), b.get(i))));
  }

  /** Sets each {@code array[i]} to {@code generator(i)}. */
  public static void setAll(int[] array, IntUnaryOperator generator) {
    Elementwise.setAll(array.length, generator, i -> array[i] = generator.applyAsInt(i));
  }

  /** As {@link #setAll(int[], IntUnaryOperator)}. */
  public static void setAll(long[] array, IntToLongFunction generator) {
    Elementwise.setAll(array.length, generator, i -> array[i] = generator.applyAsLong(i));
  }

  /** As {@link #setAll(int[], IntUnaryOperator)}. */
  public static void setAll(float[] array, IntToFloatFunction generator) {
    Elementwise.setAll(array.length, generator, i -> array[i] = generator.applyAsFloat(i));
  }

  /** As {@link #setAll(int[], IntUnaryOperator)}. */
  public static void setAll(double[] array, IntToDoubleFunction generator) {
    Elementwise.setAll(array.length, generator, i -> array[i] = generator.applyAsDouble(i));
  }

  /** As {@link #setAll(int[], IntUnaryOperator)}. */
  public static void setAll(DeviceArray.OfInt array, IntUnaryOperator generator) {
    Elementwise.setAll(array.length, generator, i -> array.set(i, generator.applyAsInt(i)));
  }

  /** As {@link #setAll(long[], IntToLongFunction)}. */
  public static void setAll(DeviceArray.OfLong array, IntToLongFunction generator) {
    Elementwise.setAll(array.length, generator, i -> array.set(i, generator.applyAsLong(i)));
  }

  /** As {@link #setAll(float[], IntToFloatFunction)}. */
  public static void setAll(DeviceArray.OfFloat array, IntToFloatFunction generator) {
    Elementwise.setAll(array.length, generator, i -> array.set(i, generator.applyAsFloat(i)));
  }

  /** As {@link #setAll(double[], IntToDoubleFunction)}. */
  public static void setAll(DeviceArray.OfDouble array, IntToDoubleFunction generator) {
    Elementwise.setAll(array.length, generator, i -> array.set(i, generator.applyAsDouble(i)));
  }

  /** Runs the action for each int from 0 up to, but not including, {@code count}. */
  public static void forEach(int count, IntConsumer action) {
    Elementwise.forEach(0, count, action);
  }

  /** Runs the action for each int from {@code from} up to, but not including, {@code to}. */
  public static void forEach(int from, int to, IntConsumer action) {
    Elementwise.forEach(from, to, action);
  }

  /**
   * Combines the elements in their order. The operator must be associative, and leave a value
   * unchanged when given {@code identity} with it.
   */
  public static int reduce(int[] array, int identity, IntBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array, op), identity).intValue();
  }

  /** As {@link #reduce(int[], int, IntBinaryOperator)}. */
  public static long reduce(long[] array, long identity, LongBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array, op), identity).longValue();
  }

  /** As {@link #reduce(int[], int, IntBinaryOperator)}. */
  public static float reduce(float[] array, float identity, FloatBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array, op), identity).floatValue();
  }

  /** As {@link #reduce(int[], int, IntBinaryOperator)}. */
  public static double reduce(double[] array, double identity, DoubleBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array, op), identity).doubleValue();
  }

  /** As {@link #reduce(int[], int, IntBinaryOperator)}. */
  public static int reduce(DeviceArray.OfInt array, int identity, IntBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array.copies, op), identity).intValue();
  }

  /** As {@link #reduce(long[], long, LongBinaryOperator)}. */
  public static long reduce(DeviceArray.OfLong array, long identity, LongBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array.copies, op), identity).longValue();
  }

  /** As {@link #reduce(float[], float, FloatBinaryOperator)}. */
  public static float reduce(DeviceArray.OfFloat array, float identity, FloatBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array.copies, op), identity).floatValue();
  }

  /** As {@link #reduce(double[], double, DoubleBinaryOperator)}. */
  public static double reduce(
      DeviceArray.OfDouble array, double identity, DoubleBinaryOperator op) {
    return Elementwise.reduce(array, Fold.of(array.copies, op), identity).doubleValue();
  }

  /** Replaces each element by the sum of those up to and including it. */
  public static void prefixSum(int[] array) {
    prefixSum(array, Integer::sum);
  }

  /** As {@link #prefixSum(int[])}. */
  public static void prefixSum(long[] array) {
    prefixSum(array, Long::sum);
  }

  /** As {@link #prefixSum(int[])}. */
  public static void prefixSum(float[] array) {
    prefixSum(array, Float::sum);
  }

  /** As {@link #prefixSum(int[])}. */
  public static void prefixSum(double[] array) {
    prefixSum(array, Double::sum);
  }

  /**
   * As {@link Arrays#parallelPrefix(int[], IntBinaryOperator)}. The operator must be associative.
   */
  public static void prefixSum(int[] array, IntBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array, op));
  }

  /** As {@link #prefixSum(int[], IntBinaryOperator)}. */
  public static void prefixSum(long[] array, LongBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array, op));
  }

  /** As {@link #prefixSum(int[], IntBinaryOperator)}. */
  public static void prefixSum(float[] array, FloatBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array, op));
  }

  /** As {@link #prefixSum(int[], IntBinaryOperator)}. */
  public static void prefixSum(double[] array, DoubleBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array, op));
  }

  /** As {@link #prefixSum(int[])}. */
  public static void prefixSum(DeviceArray.OfInt array) {
    prefixSum(array, Integer::sum);
  }

  /** As {@link #prefixSum(long[])}. */
  public static void prefixSum(DeviceArray.OfLong array) {
    prefixSum(array, Long::sum);
  }

  /** As {@link #prefixSum(float[])}. */
  public static void prefixSum(DeviceArray.OfFloat array) {
    prefixSum(array, Float::sum);
  }

  /** As {@link #prefixSum(double[])}. */
  public static void prefixSum(DeviceArray.OfDouble array) {
    prefixSum(array, Double::sum);
  }

  /** As {@link #prefixSum(int[], IntBinaryOperator)}. */
  public static void prefixSum(DeviceArray.OfInt array, IntBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array.copies, op));
  }

  /** As {@link #prefixSum(long[], LongBinaryOperator)}. */
  public static void prefixSum(DeviceArray.OfLong array, LongBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array.copies, op));
  }

  /** As {@link #prefixSum(float[], FloatBinaryOperator)}. */
  public static void prefixSum(DeviceArray.OfFloat array, FloatBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array.copies, op));
  }

  /** As {@link #prefixSum(double[], DoubleBinaryOperator)}. */
  public static void prefixSum(DeviceArray.OfDouble array, DoubleBinaryOperator op) {
    Elementwise.prefixSum(array, Fold.of(array.copies, op));
  }
}
