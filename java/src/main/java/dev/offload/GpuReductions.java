package dev.offload;

import dev.offload.internal.memory.ArrayCopies;
import dev.offload.internal.stream.Column;
import dev.offload.internal.stream.Compaction;
import dev.offload.internal.stream.Histogram;
import dev.offload.internal.stream.MapReduce;
import dev.offload.internal.stream.RunTotals;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;

/**
 * Operations that reduce many elements to fewer, on a GPU under {@code -Dgpu.enable=elementwise}
 * when that is faster, and otherwise on the JVM. None changes its arguments.
 *
 * <p>Elements compare as in {@link Double#compare}: {@code -0.0} is less than {@code 0.0}, and all
 * NaNs are equal, and greater than any number.
 *
 * <p>Functions are called as by {@link GpuArrays#forEach(int, java.util.function.IntConsumer)}: in
 * no stated order, and in parallel. A negative count throws {@link IllegalArgumentException}.
 *
 * <p>A {@link DeviceArray} that is returned is new, and is made on the GPU. The caller should close
 * it.
 */
public final class GpuReductions {
  private GpuReductions() {}

  /**
   * Combines {@code term(0)} to {@code term(count - 1)} in their order, and stores none of them.
   * The term may read any arrays. The operator and the identity are as for {@link
   * GpuArrays#reduce(int[], int, IntBinaryOperator)}.
   */
  public static int mapReduceInt(
      int count, IntUnaryOperator term, int identity, IntBinaryOperator op) {
    return MapReduce.ints(count, term, identity, op);
  }

  /** As {@link #mapReduceInt}, for {@code long} terms. */
  public static long mapReduceLong(
      int count, IntToLongFunction term, long identity, LongBinaryOperator op) {
    return MapReduce.longs(count, term, identity, op);
  }

  /** As {@link #mapReduceInt}, for {@code float} terms. */
  public static float mapReduceFloat(
      int count, IntToFloatFunction term, float identity, FloatBinaryOperator op) {
    return MapReduce.floats(count, term, identity, op);
  }

  /** As {@link #mapReduceInt}, for {@code double} terms. */
  public static double mapReduceDouble(
      int count, IntToDoubleFunction term, double identity, DoubleBinaryOperator op) {
    return MapReduce.doubles(count, term, identity, op);
  }

  /** Returns the index of the first least element, or -1 if there is none. */
  public static int argMin(int[] array) {
    return MapReduce.argMin(Column.of(array));
  }

  /** As {@link #argMin(int[])}. */
  public static int argMin(long[] array) {
    return MapReduce.argMin(Column.of(array));
  }

  /** As {@link #argMin(int[])}. */
  public static int argMin(float[] array) {
    return MapReduce.argMin(Column.of(array));
  }

  /** As {@link #argMin(int[])}. */
  public static int argMin(double[] array) {
    return MapReduce.argMin(Column.of(array));
  }

  /** As {@link #argMin(int[])}. */
  public static int argMin(DeviceArray array) {
    return MapReduce.argMin(open(array));
  }

  /**
   * Returns the index of the first greatest element, or -1 if there is none. That is the first NaN,
   * if there is one.
   */
  public static int argMax(int[] array) {
    return MapReduce.argMax(Column.of(array));
  }

  /** As {@link #argMax(int[])}. */
  public static int argMax(long[] array) {
    return MapReduce.argMax(Column.of(array));
  }

  /** As {@link #argMax(int[])}. */
  public static int argMax(float[] array) {
    return MapReduce.argMax(Column.of(array));
  }

  /** As {@link #argMax(int[])}. */
  public static int argMax(double[] array) {
    return MapReduce.argMax(Column.of(array));
  }

  /** As {@link #argMax(int[])}. */
  public static int argMax(DeviceArray array) {
    return MapReduce.argMax(open(array));
  }

  /** Returns how often each number from 0 to {@code bins - 1} occurs. Others are not counted. */
  public static int[] histogram(int[] keys, int bins) {
    return histogram(keys.length, bins, i -> keys[i]);
  }

  /** As {@link #histogram(int[], int)}. Only the counts leave the GPU. */
  public static int[] histogram(DeviceArray.OfInt keys, int bins) {
    keys.copies.checkOpen();
    return histogram(keys.length, bins, i -> keys.get(i));
  }

  /** As {@link #histogram(int[], int)}, of {@code binOf(0)} to {@code binOf(count - 1)}. */
  public static int[] histogram(int count, int bins, IntUnaryOperator binOf) {
    return Histogram.count(count, bins, binOf);
  }

  /** Returns the elements that pass, in their order. */
  public static int[] filter(int[] array, IntPredicate predicate) {
    return (int[]) Compaction.filter(array, predicate, i -> predicate.test(array[i]));
  }

  /** As {@link #filter(int[], IntPredicate)}. */
  public static long[] filter(long[] array, LongPredicate predicate) {
    return (long[]) Compaction.filter(array, predicate, i -> predicate.test(array[i]));
  }

  /** As {@link #filter(int[], IntPredicate)}. */
  public static float[] filter(float[] array, FloatPredicate predicate) {
    return (float[]) Compaction.filter(array, predicate, i -> predicate.test(array[i]));
  }

  /** As {@link #filter(int[], IntPredicate)}. */
  public static double[] filter(double[] array, DoublePredicate predicate) {
    return (double[]) Compaction.filter(array, predicate, i -> predicate.test(array[i]));
  }

  /** As {@link #filter(int[], IntPredicate)}. */
  public static DeviceArray.OfInt filter(DeviceArray.OfInt array, IntPredicate predicate) {
    array.copies.checkOpen();
    return new DeviceArray.OfInt(
        (ArrayCopies) Compaction.filter(array, predicate, i -> predicate.test(array.get(i))));
  }

  /** As {@link #filter(long[], LongPredicate)}. */
  public static DeviceArray.OfLong filter(DeviceArray.OfLong array, LongPredicate predicate) {
    array.copies.checkOpen();
    return new DeviceArray.OfLong(
        (ArrayCopies) Compaction.filter(array, predicate, i -> predicate.test(array.get(i))));
  }

  /** As {@link #filter(float[], FloatPredicate)}. */
  public static DeviceArray.OfFloat filter(DeviceArray.OfFloat array, FloatPredicate predicate) {
    array.copies.checkOpen();
    return new DeviceArray.OfFloat(
        (ArrayCopies) Compaction.filter(array, predicate, i -> predicate.test(array.get(i))));
  }

  /** As {@link #filter(double[], DoublePredicate)}. */
  public static DeviceArray.OfDouble filter(DeviceArray.OfDouble array, DoublePredicate predicate) {
    array.copies.checkOpen();
    return new DeviceArray.OfDouble(
        (ArrayCopies) Compaction.filter(array, predicate, i -> predicate.test(array.get(i))));
  }

  /** Returns the numbers from 0 to {@code count - 1} that pass, in their order. */
  public static int[] filterIndices(int count, IntPredicate predicate) {
    return Compaction.filterIndices(count, predicate);
  }

  /**
   * Returns the first key of each run of equal neighbours. Sort the keys first to get each distinct
   * key once.
   */
  public static int[] unique(int[] keys) {
    return (int[]) Compaction.unique(Column.of(keys));
  }

  /** As {@link #unique(int[])}. */
  public static long[] unique(long[] keys) {
    return (long[]) Compaction.unique(Column.of(keys));
  }

  /** As {@link #unique(int[])}. */
  public static float[] unique(float[] keys) {
    return (float[]) Compaction.unique(Column.of(keys));
  }

  /** As {@link #unique(int[])}. */
  public static double[] unique(double[] keys) {
    return (double[]) Compaction.unique(Column.of(keys));
  }

  /** As {@link #unique(int[])}. */
  public static DeviceArray.OfInt unique(DeviceArray.OfInt keys) {
    return new DeviceArray.OfInt((ArrayCopies) Compaction.unique(open(keys)));
  }

  /** As {@link #unique(long[])}. */
  public static DeviceArray.OfLong unique(DeviceArray.OfLong keys) {
    return new DeviceArray.OfLong((ArrayCopies) Compaction.unique(open(keys)));
  }

  /** As {@link #unique(float[])}. */
  public static DeviceArray.OfFloat unique(DeviceArray.OfFloat keys) {
    return new DeviceArray.OfFloat((ArrayCopies) Compaction.unique(open(keys)));
  }

  /** As {@link #unique(double[])}. */
  public static DeviceArray.OfDouble unique(DeviceArray.OfDouble keys) {
    return new DeviceArray.OfDouble((ArrayCopies) Compaction.unique(open(keys)));
  }

  /**
   * Combines the values of each run of equal neighbouring keys, in their order. The totals line up
   * with {@link #unique(int[]) unique(keys)}. Use {@link GpuArrays#sortPairs(int[], Object)
   * sortPairs} first to get one total for each distinct key.
   *
   * <p>The operator must be associative. Both sides group the values alike, so a floating-point sum
   * has the same bits on either.
   *
   * @param keys an array of {@code int}, {@code long}, {@code float} or {@code double}
   * @throws IllegalArgumentException if {@code keys} is not such an array, or the lengths differ
   */
  public static int[] reduceByKey(Object keys, int[] values, IntBinaryOperator op) {
    return reduceOnHeap(keys, values, op, Column.onInts(op), int[]::new);
  }

  /** As {@link #reduceByKey(Object, int[], IntBinaryOperator)}. */
  public static long[] reduceByKey(Object keys, long[] values, LongBinaryOperator op) {
    return reduceOnHeap(keys, values, op, op, long[]::new);
  }

  /** As {@link #reduceByKey(Object, int[], IntBinaryOperator)}. */
  public static float[] reduceByKey(Object keys, float[] values, FloatBinaryOperator op) {
    return reduceOnHeap(keys, values, op, Column.onFloats(op), float[]::new);
  }

  /** As {@link #reduceByKey(Object, int[], IntBinaryOperator)}. */
  public static double[] reduceByKey(Object keys, double[] values, DoubleBinaryOperator op) {
    return reduceOnHeap(keys, values, op, Column.onDoubles(op), double[]::new);
  }

  /** As {@link #reduceByKey(Object, int[], IntBinaryOperator)}, with keys of any type. */
  public static DeviceArray.OfInt reduceByKey(
      DeviceArray keys, DeviceArray.OfInt values, IntBinaryOperator op) {
    return reduceOnDevice(keys, values, op, Column.onInts(op), DeviceArray::ofInts);
  }

  /** As {@link #reduceByKey(Object, long[], LongBinaryOperator)}, with keys of any type. */
  public static DeviceArray.OfLong reduceByKey(
      DeviceArray keys, DeviceArray.OfLong values, LongBinaryOperator op) {
    return reduceOnDevice(keys, values, op, op, DeviceArray::ofLongs);
  }

  /** As {@link #reduceByKey(Object, float[], FloatBinaryOperator)}, with keys of any type. */
  public static DeviceArray.OfFloat reduceByKey(
      DeviceArray keys, DeviceArray.OfFloat values, FloatBinaryOperator op) {
    return reduceOnDevice(keys, values, op, Column.onFloats(op), DeviceArray::ofFloats);
  }

  /** As {@link #reduceByKey(Object, double[], DoubleBinaryOperator)}, with keys of any type. */
  public static DeviceArray.OfDouble reduceByKey(
      DeviceArray keys, DeviceArray.OfDouble values, DoubleBinaryOperator op) {
    return reduceOnDevice(keys, values, op, Column.onDoubles(op), DeviceArray::ofDoubles);
  }

  private static <A> A reduceOnHeap(
      Object keys, A values, Object f, LongBinaryOperator op, IntFunction<A> newArray) {
    Column terms = Column.of(values);
    int[] starts = (int[]) RunTotals.findStarts(Column.of(keys), terms, f);
    A totals = newArray.apply(starts.length);
    RunTotals.fold(Column.of(starts), terms, Column.of(totals), f, op);
    return totals;
  }

  private static <A extends DeviceArray> A reduceOnDevice(
      DeviceArray keys, A values, Object f, LongBinaryOperator op, IntFunction<A> newArray) {
    Column terms = open(values);
    try (DeviceArray starts =
        new DeviceArray.OfInt((ArrayCopies) RunTotals.findStarts(open(keys), terms, f))) {
      A totals = newArray.apply(starts.length);
      try {
        RunTotals.fold(Column.of(starts), terms, Column.of(totals), f, op);
        return totals;
      } catch (Throwable e) {
        totals.close();
        throw e;
      }
    }
  }

  private static Column open(DeviceArray array) {
    array.copies.checkOpen();
    return Column.of(array);
  }
}
