package dev.offload;

import java.util.Arrays;

/** The primitive types that can be sorted. The only code that tells their arrays apart. */
enum ElementType {
  INT(int.class, Integer.BYTES),
  LONG(long.class, Long.BYTES),
  FLOAT(float.class, Float.BYTES),
  DOUBLE(double.class, Double.BYTES),
  SHORT(short.class, Short.BYTES),
  CHAR(char.class, Character.BYTES),
  BYTE(byte.class, Byte.BYTES);

  private static final ElementType[] ALL = values();

  final Class<?> primitive;

  /** The JVM's name for the type, by which the native library knows it. */
  final char descriptor;

  final int bytes;

  ElementType(Class<?> primitive, int bytes) {
    this.primitive = primitive;
    this.descriptor = primitive.descriptorString().charAt(0);
    this.bytes = bytes;
  }

  static ElementType ofArray(Object array) {
    return of(array.getClass().componentType());
  }

  static ElementType of(Class<?> primitive) {
    for (ElementType type : ALL) {
      if (primitive == type.primitive) {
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

  static void sortOnJvm(Object array, int from, int to, boolean parallel) {
    if (!parallel) {
      sortOnJvm(array, from, to);
    } else if (array instanceof int[] a) {
      Arrays.parallelSort(a, from, to);
    } else if (array instanceof long[] a) {
      Arrays.parallelSort(a, from, to);
    } else if (array instanceof float[] a) {
      Arrays.parallelSort(a, from, to);
    } else {
      Arrays.parallelSort((double[]) array, from, to); // Narrower types are never split.
    }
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
