package dev.offload.internal.bridge;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** The primitive types that can be sorted. */
public enum ElementType {
  INT(int.class, IntBuffer.class, Integer.BYTES),
  LONG(long.class, LongBuffer.class, Long.BYTES),
  FLOAT(float.class, FloatBuffer.class, Float.BYTES),
  DOUBLE(double.class, DoubleBuffer.class, Double.BYTES),
  SHORT(short.class, ShortBuffer.class, Short.BYTES),
  CHAR(char.class, CharBuffer.class, Character.BYTES),
  BYTE(byte.class, ByteBuffer.class, Byte.BYTES);

  private static final ElementType[] ALL = values();

  private final Class<?> primitive;
  private final Class<? extends Buffer> buffer;

  /** The JVM's name for the type, by which the native library knows it. */
  public final char descriptor;

  public final int bytes;

  ElementType(Class<?> primitive, Class<? extends Buffer> buffer, int bytes) {
    this.buffer = buffer;
    this.primitive = primitive;
    this.descriptor = primitive.descriptorString().charAt(0);
    this.bytes = bytes;
  }

  public static ElementType ofArray(Object array) {
    return of(array.getClass().componentType());
  }

  public static ElementType ofBuffer(Buffer buffer) {
    for (ElementType type : ALL) {
      if (type.buffer.isInstance(buffer)) {
        return type;
      }
    }
    throw new IllegalArgumentException("cannot sort a " + buffer.getClass().getName());
  }

  public static ElementType of(Class<?> primitive) {
    for (ElementType type : ALL) {
      if (primitive == type.primitive) {
        return type;
      }
    }
    throw new IllegalArgumentException(
        "cannot sort " + primitive.getName() + "; expected a numeric primitive type or char");
  }

  public Object newArray(int length) {
    return Array.newInstance(primitive, length);
  }

  /** Whether the JDK sorts this type by counting, which takes linear time on any input. */
  public boolean sortedByCounting() {
    return bytes <= 2;
  }
}
