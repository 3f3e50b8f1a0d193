package dev.offload.spark;

import java.nio.ByteBuffer;
import scala.Tuple2;

/** Blocks that are an array of keys and an array of their values. */
record PairType<K, V>(KeyType<K> keys, ArrayType<V> values) implements BlockType<Tuple2<K, V>> {
  static <K, V> PairType<K, V> of(Class<K> keyType, Class<V> valueType) {
    return new PairType<>(KeyType.of(keyType), ArrayType.of(valueType, "values"));
  }

  @Override
  public Class<?> blockClass() {
    return Tuple2.class;
  }

  @Override
  public int bytesPerKey() {
    return keys.bytesPerKey() + values.bytes();
  }

  @Override
  public int lengthOf(Tuple2<K, V> block) {
    if (block == null) {
      throw new IllegalArgumentException("a block is null, not a pair of arrays");
    }
    int keyCount = keys.array().lengthOf(block._1(), "a block's array of keys");
    int valueCount = values.lengthOf(block._2(), "a block's array of values");
    if (keyCount != valueCount) {
      throw new IllegalArgumentException(
          "a block has " + keyCount + " keys but " + valueCount + " values");
    }
    return keyCount;
  }

  @Override
  public Tuple2<K, V> newBlock(int length) {
    return new Tuple2<>(keys.newBlock(length), values.newArray(length));
  }

  @Override
  public long rank(Tuple2<K, V> block, int index) {
    return keys.rank(block._1(), index);
  }

  @Override
  public void sort(Tuple2<K, V> block) {
    if (block._2() instanceof boolean[] flags) {
      // GpuArrays moves no booleans.
      ByteBuffer bytes = ByteBuffer.allocate(flags.length);
      values.write(block._2(), 0, flags.length, bytes);
      keys.pairSorter().sort(block._1(), bytes.array());
      values.read(bytes.rewind(), block._2(), 0, flags.length);
    } else {
      keys.pairSorter().sort(block._1(), block._2());
    }
  }

  @Override
  public void copy(Tuple2<K, V> source, int from, Tuple2<K, V> target, int at, int count) {
    keys.copy(source._1(), from, target._1(), at, count);
    System.arraycopy(source._2(), from, target._2(), at, count);
  }

  @Override
  public void write(Tuple2<K, V> block, int from, int count, ByteBuffer to) {
    keys.write(block._1(), from, count, to);
    values.write(block._2(), from, count, to);
  }

  @Override
  public void read(ByteBuffer from, Tuple2<K, V> block, int at, int count) {
    keys.read(from, block._1(), at, count);
    values.read(from, block._2(), at, count);
  }
}
