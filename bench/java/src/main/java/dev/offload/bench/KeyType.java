package dev.offload.bench;

import dev.offload.GpuArrays;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * An array type, and the three ways to sort it. A method reference to {@link GpuArrays} would load
 * that class, which a JVM with no agent lacks.
 */
@SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
public enum KeyType {
  INT(
      int[].class,
      (a, i, v) -> a[i] = (int) v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort),
  LONG(
      long[].class,
      (a, i, v) -> a[i] = v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort),
  FLOAT(
      float[].class,
      (a, i, v) -> a[i] = (float) v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort),
  DOUBLE(
      double[].class,
      (a, i, v) -> a[i] = (double) v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort),
  SHORT(
      short[].class,
      (a, i, v) -> a[i] = (short) v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort),
  CHAR(
      char[].class,
      (a, i, v) -> a[i] = (char) v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort),
  BYTE(
      byte[].class,
      (a, i, v) -> a[i] = (byte) v,
      a -> GpuArrays.sort(a),
      Arrays::sort,
      Arrays::parallelSort);

  private interface Store<A> {
    void store(A array, int index, long value);
  }

  final Class<?> arrayClass;
  final Consumer<Object> gpuArraysSort;
  final Consumer<Object> arraysSort;
  final Consumer<Object> parallelSort;
  private final Store<Object> store;

  @SuppressWarnings("unchecked") // Each is given only arrays of its own class.
  <A> KeyType(
      Class<A> arrayClass,
      Store<A> store,
      Consumer<A> gpuArraysSort,
      Consumer<A> arraysSort,
      Consumer<A> parallelSort) {
    this.arrayClass = arrayClass;
    this.store = (Store<Object>) store;
    this.gpuArraysSort = (Consumer<Object>) gpuArraysSort;
    this.arraysSort = (Consumer<Object>) arraysSort;
    this.parallelSort = (Consumer<Object>) parallelSort;
  }

  Object newArray(int length) {
    return Array.newInstance(arrayClass.componentType(), length);
  }

  Object newArray(int length, IntToLongFunction values) {
    Object array = newArray(length);
    IntStream indices = IntStream.range(0, length);
    (length > 1 << 20 ? indices.parallel() : indices)
        .forEach(i -> store.store(array, i, values.applyAsLong(i)));
    return array;
  }

  /** The bits of a {@code long} that {@link #newArray} keeps. */
  int bits() {
    return switch (this) {
      case BYTE -> Byte.SIZE;
      case SHORT, CHAR -> Short.SIZE;
      case INT -> Integer.SIZE;
      case LONG, FLOAT, DOUBLE -> Long.SIZE;
    };
  }
}
