package dev.offload.spark;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * A type of primitive array, such as {@code int[]}. Its elements cross the shuffle as bytes:
 * Spark's serialisers would convert them one at a time, and give all NaNs the same bits.
 */
record ArrayType<A>(Class<A> arrayClass, int bytes) implements Serializable {
  private static final Map<Class<?>, Integer> BYTES =
      Map.of(
          int[].class, 4,
          long[].class, 8,
          float[].class, 4,
          double[].class, 8,
          short[].class, 2,
          char[].class, 2,
          byte[].class, 1,
          boolean[].class, 1);

  /** {@code name} is for the message. */
  static <A> ArrayType<A> of(Class<A> arrayClass, String name) {
    Integer bytes = BYTES.get(arrayClass);
    if (bytes == null) {
      throw new IllegalArgumentException(
          name + " must be an array of primitives, not " + arrayClass.getTypeName());
    }
    return new ArrayType<>(arrayClass, bytes);
  }

  /** Spark's types are erased, so it may be anything. {@code name} is for the message. */
  int lengthOf(A array, String name) {
    if (!arrayClass.isInstance(array)) {
      String found = array == null ? "null" : array.getClass().getTypeName();
      throw new IllegalArgumentException(
          name + " is " + found + ", not " + arrayClass.getTypeName());
    }
    return Array.getLength(array);
  }

  A newArray(int length) {
    return arrayClass.cast(Array.newInstance(arrayClass.getComponentType(), length));
  }

  /** Advances the buffer. */
  void write(A array, int from, int count, ByteBuffer to) {
    if (array instanceof int[] ints) {
      to.asIntBuffer().put(ints, from, count);
    } else if (array instanceof long[] longs) {
      to.asLongBuffer().put(longs, from, count);
    } else if (array instanceof float[] floats) {
      to.asFloatBuffer().put(floats, from, count);
    } else if (array instanceof double[] doubles) {
      to.asDoubleBuffer().put(doubles, from, count);
    } else if (array instanceof short[] shorts) {
      to.asShortBuffer().put(shorts, from, count);
    } else if (array instanceof char[] chars) {
      to.asCharBuffer().put(chars, from, count);
    } else if (array instanceof boolean[] flags) {
      for (int i = 0; i < count; i++) {
        to.put(to.position() + i, (byte) (flags[from + i] ? 1 : 0));
      }
    } else {
      to.put(to.position(), (byte[]) array, from, count);
    }
    to.position(to.position() + count * bytes);
  }

  /** Advances the buffer. */
  void read(ByteBuffer from, A array, int at, int count) {
    if (array instanceof int[] ints) {
      from.asIntBuffer().get(ints, at, count);
    } else if (array instanceof long[] longs) {
      from.asLongBuffer().get(longs, at, count);
    } else if (array instanceof float[] floats) {
      from.asFloatBuffer().get(floats, at, count);
    } else if (array instanceof double[] doubles) {
      from.asDoubleBuffer().get(doubles, at, count);
    } else if (array instanceof short[] shorts) {
      from.asShortBuffer().get(shorts, at, count);
    } else if (array instanceof char[] chars) {
      from.asCharBuffer().get(chars, at, count);
    } else if (array instanceof boolean[] flags) {
      for (int i = 0; i < count; i++) {
        flags[at + i] = from.get(from.position() + i) != 0;
      }
    } else {
      from.get(from.position(), (byte[]) array, at, count);
    }
    from.position(from.position() + count * bytes);
  }
}
