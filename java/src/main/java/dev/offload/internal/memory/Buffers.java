package dev.offload.internal.memory;

import dev.offload.internal.bridge.ElementType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Locale;

/**
 * The methods that all seven kinds of buffer have, and {@link Buffer} lacks. Values are raw bits.
 */
public final class Buffers {
  private Buffers() {}

  public static long get(Buffer buffer, int index) {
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

  public static void put(Buffer buffer, int index, long bits) {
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

  public static ByteOrder order(Buffer buffer) {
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

  /** A view of the remaining elements, or of the remaining bytes as elements in their order. */
  public static Buffer remainingAs(ElementType type, Buffer buffer) {
    ElementType given = ElementType.ofBuffer(buffer);
    if (given == type) {
      return buffer.slice();
    } else if (!(buffer instanceof ByteBuffer)) {
      throw new IllegalArgumentException(
          "the buffer has " + plural(given) + ", but the array has " + plural(type));
    } else if (buffer.remaining() % type.bytes != 0) {
      throw new IllegalArgumentException(
          "the buffer's " + buffer.remaining() + " remaining bytes are not whole " + plural(type));
    }
    ByteBuffer bytes = (ByteBuffer) buffer;
    return switch (type) {
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
      case SHORT -> bytes.asShortBuffer();
      case CHAR -> bytes.asCharBuffer();
      case BYTE -> bytes.slice();
    };
  }

  private static String plural(ElementType type) {
    return type.name().toLowerCase(Locale.ROOT) + "s";
  }

  /** As {@code System.arraycopy}, but one of the two may be a buffer of the other's type. */
  public static void copy(Object source, int from, Object target, int to, int count) {
    if (source instanceof Buffer buffer) {
      transfer(buffer, from, target, to, count, true);
    } else if (target instanceof Buffer buffer) {
      transfer(buffer, to, source, from, count, false);
    } else {
      System.arraycopy(source, from, target, to, count);
    }
  }

  private static void transfer(
      Buffer buffer, int index, Object array, int at, int count, boolean toArray) {
    Buffer unused;
    if (buffer instanceof IntBuffer b && array instanceof int[] a) {
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    } else if (buffer instanceof LongBuffer b && array instanceof long[] a) {
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    } else if (buffer instanceof FloatBuffer b && array instanceof float[] a) {
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    } else if (buffer instanceof DoubleBuffer b && array instanceof double[] a) {
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    } else if (buffer instanceof ShortBuffer b && array instanceof short[] a) {
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    } else if (buffer instanceof CharBuffer b && array instanceof char[] a) {
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    } else {
      ByteBuffer b = (ByteBuffer) buffer;
      byte[] a = (byte[]) array;
      unused = toArray ? b.get(index, a, at, count) : b.put(index, a, at, count);
    }
  }
}
