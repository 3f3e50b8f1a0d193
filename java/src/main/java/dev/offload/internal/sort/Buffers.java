package dev.offload.internal.sort;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * The methods that all seven kinds of buffer have, and {@link Buffer} lacks. Values are raw bits.
 */
final class Buffers {
  private Buffers() {}

  static long get(Buffer buffer, int index) {
    if (buffer instanceof IntBuffer b) {
      return b.get(index);
    } else if (buffer instanceof LongBuffer b) {
      return b.get(index);
    } else if (buffer instanceof FloatBuffer b) {
      return Float.floatToRawIntBits(b.get(index));
    } else if (buffer instanceof DoubleBuffer b) {
      return Double.doubleToRawLongBits(b.get(index));
    } else if (buffer instanceof ShortBuffer b) {
      return b.get(index);
    } else if (buffer instanceof CharBuffer b) {
      return b.get(index);
    }
    return ((ByteBuffer) buffer).get(index);
  }

  static void put(Buffer buffer, int index, long bits) {
    if (buffer instanceof IntBuffer b) {
      b.put(index, (int) bits);
    } else if (buffer instanceof LongBuffer b) {
      b.put(index, bits);
    } else if (buffer instanceof FloatBuffer b) {
      b.put(index, Float.intBitsToFloat((int) bits));
    } else if (buffer instanceof DoubleBuffer b) {
      b.put(index, Double.longBitsToDouble(bits));
    } else if (buffer instanceof ShortBuffer b) {
      b.put(index, (short) bits);
    } else if (buffer instanceof CharBuffer b) {
      b.put(index, (char) bits);
    } else {
      ((ByteBuffer) buffer).put(index, (byte) bits);
    }
  }

  static ByteOrder order(Buffer buffer) {
    if (buffer instanceof IntBuffer b) {
      return b.order();
    } else if (buffer instanceof LongBuffer b) {
      return b.order();
    } else if (buffer instanceof FloatBuffer b) {
      return b.order();
    } else if (buffer instanceof DoubleBuffer b) {
      return b.order();
    } else if (buffer instanceof ShortBuffer b) {
      return b.order();
    } else if (buffer instanceof CharBuffer b) {
      return b.order();
    }
    return ByteOrder.nativeOrder();
  }

  /** Moves elements between the buffer, from {@code index} on, and the start of an array. */
  static void transfer(Buffer buffer, int index, Object array, int count, boolean toArray) {
    Buffer unused;
    if (buffer instanceof IntBuffer b && array instanceof int[] a) {
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    } else if (buffer instanceof LongBuffer b && array instanceof long[] a) {
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    } else if (buffer instanceof FloatBuffer b && array instanceof float[] a) {
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    } else if (buffer instanceof DoubleBuffer b && array instanceof double[] a) {
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    } else if (buffer instanceof ShortBuffer b && array instanceof short[] a) {
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    } else if (buffer instanceof CharBuffer b && array instanceof char[] a) {
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    } else {
      ByteBuffer b = (ByteBuffer) buffer;
      byte[] a = (byte[]) array;
      unused = toArray ? b.get(index, a, 0, count) : b.put(index, a, 0, count);
    }
  }
}
