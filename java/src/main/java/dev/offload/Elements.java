package dev.offload;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Reads and writes the raw bits of any primitive array or buffer, so that one algorithm serves all
 * types with no boxing. Narrow bits are widened as Java widens the type.
 */
final class Elements {
  private Elements() {}

  static long get(Object elements, int index) {
    if (elements instanceof int[] a) {
      return a[index];
    } else if (elements instanceof long[] a) {
      return a[index];
    } else if (elements instanceof float[] a) {
      return Float.floatToRawIntBits(a[index]);
    } else if (elements instanceof double[] a) {
      return Double.doubleToRawLongBits(a[index]);
    } else if (elements instanceof short[] a) {
      return a[index];
    } else if (elements instanceof char[] a) {
      return a[index];
    } else if (elements instanceof byte[] a) {
      return a[index];
    }
    return getFrom((Buffer) elements, index);
  }

  static void set(Object elements, int index, long bits) {
    if (elements instanceof int[] a) {
      a[index] = (int) bits;
    } else if (elements instanceof long[] a) {
      a[index] = bits;
    } else if (elements instanceof float[] a) {
      a[index] = Float.intBitsToFloat((int) bits);
    } else if (elements instanceof double[] a) {
      a[index] = Double.longBitsToDouble(bits);
    } else if (elements instanceof short[] a) {
      a[index] = (short) bits;
    } else if (elements instanceof char[] a) {
      a[index] = (char) bits;
    } else if (elements instanceof byte[] a) {
      a[index] = (byte) bits;
    } else {
      putInto((Buffer) elements, index, bits);
    }
  }

  static void copy(Object source, int from, Object target, int to, int count) {
    for (int i = 0; i < count; i++) {
      set(target, to + i, get(source, from + i));
    }
  }

  static void swap(Object elements, int one, int other) {
    long bits = get(elements, one);
    set(elements, one, get(elements, other));
    set(elements, other, bits);
  }

  static void reverse(Object elements, int from, int to) {
    for (int low = from, high = to - 1; low < high; low++, high--) {
      swap(elements, low, high);
    }
  }

  private static long getFrom(Buffer buffer, int index) {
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

  private static void putInto(Buffer buffer, int index, long bits) {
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
}
