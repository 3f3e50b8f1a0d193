package dev.offload.spark;

import dev.offload.GpuArrays;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;

/** Blocks of bare keys, in arrays of type {@code A}. */
record KeyType<A>(ArrayType<A> array, Sorter<A> sorter, PairSorter<A> pairSorter, Ranks<A> ranks)
    implements BlockType<A> {
  interface Sorter<A> extends Serializable {
    void sort(A keys);
  }

  interface PairSorter<A> extends Serializable {
    void sort(A keys, Object values);
  }

  interface Ranks<A> extends Serializable {
    long of(A keys, int index);
  }

  private static final List<KeyType<?>> ALL =
      List.of(
          type(int[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> a[i]),
          type(long[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> a[i]),
          type(float[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> rankOf(a[i])),
          type(double[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> rankOf(a[i])),
          type(short[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> a[i]),
          type(char[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> a[i]),
          type(byte[].class, GpuArrays::sort, GpuArrays::sortPairs, (a, i) -> a[i]));

  private static <A> KeyType<A> type(
      Class<A> arrayClass, Sorter<A> sorter, PairSorter<A> pairSorter, Ranks<A> ranks) {
    return new KeyType<>(ArrayType.of(arrayClass, "keys"), sorter, pairSorter, ranks);
  }

  @SuppressWarnings("unchecked") // The classes are equal.
  static <A> KeyType<A> of(Class<A> arrayClass) {
    for (KeyType<?> type : ALL) {
      if (type.blockClass().equals(arrayClass)) {
        return (KeyType<A>) type;
      }
    }
    throw new IllegalArgumentException(
        "keys must be int[], long[], float[], double[], short[], char[] or byte[], not "
            + arrayClass.getTypeName());
  }

  /** All NaNs get one rank, the last. */
  private static long rankOf(double key) {
    long bits = Double.doubleToLongBits(key);
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  @Override
  public Class<?> blockClass() {
    return array.arrayClass();
  }

  @Override
  public int bytesPerKey() {
    return array.bytes();
  }

  @Override
  public int lengthOf(A block) {
    return array.lengthOf(block, "a block");
  }

  @Override
  public A newBlock(int length) {
    return array.newArray(length);
  }

  @Override
  public long rank(A block, int index) {
    return ranks.of(block, index);
  }

  @Override
  public void sort(A block) {
    sorter.sort(block);
  }

  @Override
  public void copy(A source, int from, A target, int at, int count) {
    System.arraycopy(source, from, target, at, count);
  }

  @Override
  public void write(A block, int from, int count, ByteBuffer to) {
    array.write(block, from, count, to);
  }

  @Override
  public void read(ByteBuffer from, A block, int at, int count) {
    array.read(from, block, at, count);
  }
}
