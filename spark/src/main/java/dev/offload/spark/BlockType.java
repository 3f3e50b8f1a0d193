package dev.offload.spark;

import java.io.Serializable;
import java.nio.ByteBuffer;

/** What the sort must know of a block {@code B}: an array of keys, or that and one of values. */
interface BlockType<B> extends Serializable {
  Class<?> blockClass();

  /** Of a key and its value. */
  int bytesPerKey();

  /** Throws {@code IllegalArgumentException} for a block that is not of this type. */
  int lengthOf(B block);

  B newBlock(int length);

  /** Returns a number that is ordered as {@code Arrays.sort} orders the keys. */
  long rank(B block, int index);

  /** In place. The values of equal keys keep their order. */
  void sort(B block);

  void copy(B source, int from, B target, int at, int count);

  void write(B block, int from, int count, ByteBuffer to);

  void read(ByteBuffer from, B block, int at, int count);
}
