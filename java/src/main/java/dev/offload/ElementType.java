package dev.offload;

import java.util.Arrays;

/** The primitive types that can be sorted. The only code that tells their arrays apart. */
enum ElementType {
  INT('I', Integer.BYTES),
  LONG('J', Long.BYTES),
  FLOAT('F', Float.BYTES),
  DOUBLE('D', Double.BYTES),
  SHORT('S', Short.BYTES),
  CHAR('C', Character.BYTES),
  BYTE('B', Byte.BYTES);

  /** The JVM's name for the type, by which the native library knows it. */
  final char descriptor;

  final int bytes;

  ElementType(char descriptor, int bytes) {
    this.descriptor = descriptor;
    this.bytes = bytes;
  }

  static ElementType of(Class<?> primitive) {
    for (ElementType type : values()) {
      if (primitive.descriptorString().charAt(0) == type.descriptor) {
        return type;
      }
    }
    throw new IllegalArgumentException(
        "cannot sort " + primitive.getName() + "; expected a numeric primitive type or char");
  }

  /** Whether the JDK sorts this type by counting, which takes linear time on any input. */
  boolean sortedByCounting() {
    return bytes <= 2;
  }

  static void sortOnJvm(Object array, int from, int to) {
    if (array instanceof int[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof long[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof float[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof double[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof short[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof char[] a) {
      Arrays.sort(a, from, to);
    } else {
      Arrays.sort((byte[]) array, from, to);
    }
  }

  /** Returns a number that compares with others as the element does, NaNs aside. */
  static long rank(Object array, int index) {
    if (array instanceof int[] a) {
      return a[index];
    } else if (array instanceof long[] a) {
      return a[index];
    } else if (array instanceof float[] a) {
      return mirrorNegative(Float.floatToRawIntBits(a[index]));
    } else if (array instanceof double[] a) {
      return mirrorNegative(Double.doubleToRawLongBits(a[index]));
    } else if (array instanceof short[] a) {
      return a[index];
    } else if (array instanceof char[] a) {
      return a[index];
    }
    return ((byte[]) array)[index];
  }

  private static long mirrorNegative(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }
}
