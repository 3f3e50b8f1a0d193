package dev.offload.internal.sort;

import dev.offload.internal.memory.Buffers;
import java.nio.Buffer;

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
    return Buffers.get((Buffer) elements, index);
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
      Buffers.put((Buffer) elements, index, bits);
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
}
