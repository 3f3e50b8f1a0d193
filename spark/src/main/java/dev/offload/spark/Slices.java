package dev.offload.spark;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;

/**
 * A slice is the part of a sorted batch that goes to one partition. Its bytes are the batch's place
 * in the input, the keys, and any values.
 */
final class Slices {
  /** The shuffle delivers slices in any order. */
  static final Comparator<byte[]> INPUT_ORDER =
      Comparator.comparingLong(slice -> bufferOf(slice).getLong());

  private Slices() {}

  /** Of the batch with that number, in the input's partition {@code source}. */
  static long place(int source, int batch) {
    return (long) source << Integer.SIZE | batch;
  }

  static <B> byte[] pack(BlockType<B> type, long place, B batch, int from, int count) {
    byte[] slice = new byte[Long.BYTES + count * type.bytesPerKey()];
    type.write(batch, from, count, bufferOf(slice).putLong(place));
    return slice;
  }

  static int keyCount(BlockType<?> type, byte[] slice) {
    return (slice.length - Long.BYTES) / type.bytesPerKey();
  }

  static <B> void unpack(BlockType<B> type, byte[] slice, B block, int at) {
    type.read(bufferOf(slice).position(Long.BYTES), block, at, keyCount(type, slice));
  }

  private static ByteBuffer bufferOf(byte[] slice) {
    return ByteBuffer.wrap(slice).order(ByteOrder.LITTLE_ENDIAN);
  }
}
