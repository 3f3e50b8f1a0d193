package dev.offload;

import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.memory.ArrayCopies;
import dev.offload.internal.memory.Buffers;
import dev.offload.internal.memory.WritePermit;
import java.lang.reflect.Array;
import java.nio.Buffer;

/**
 * An array that stays on the GPU between calls. Sorts, lambdas and {@link GpuKernel}s use it there
 * with no transfer. Where no GPU is enabled, usable or has room, it lives on the heap and behaves
 * the same.
 *
 * <p>{@code get} and {@code set} work in any Java code. On the JVM they use a mirror on the heap,
 * which the first of them fetches whole; after a {@code set}, the next GPU call sends it back
 * whole. The bulk copies move only their range, and make no mirror.
 *
 * <p>Threads, calls and bulk copies may use different elements at once, as with a plain array.
 *
 * <p>A bad index throws {@link ArrayIndexOutOfBoundsException}. {@link IllegalStateException} is
 * thrown after {@link #close()}, and if the only copy of the elements was on a GPU that is lost.
 */
public abstract sealed class DeviceArray implements AutoCloseable {
  final int length;
  final ArrayCopies copies;

  private DeviceArray(ArrayCopies copies) {
    this.length = copies.length;
    this.copies = copies;
  }

  /** Returns a copy of {@code elements}. */
  public static OfInt of(int[] elements) {
    return new OfInt(ArrayCopies.copyOf(elements));
  }

  /** Returns a copy of {@code elements}. */
  public static OfLong of(long[] elements) {
    return new OfLong(ArrayCopies.copyOf(elements));
  }

  /** Returns a copy of {@code elements}. */
  public static OfFloat of(float[] elements) {
    return new OfFloat(ArrayCopies.copyOf(elements));
  }

  /** Returns a copy of {@code elements}. */
  public static OfDouble of(double[] elements) {
    return new OfDouble(ArrayCopies.copyOf(elements));
  }

  /** Returns a copy of {@code elements}. */
  public static OfShort of(short[] elements) {
    return new OfShort(ArrayCopies.copyOf(elements));
  }

  /** Returns a copy of {@code elements}. */
  public static OfByte of(byte[] elements) {
    return new OfByte(ArrayCopies.copyOf(elements));
  }

  /** Returns an array of {@code int} zeros. */
  public static OfInt ofInts(int length) {
    return new OfInt(ArrayCopies.zeros(ElementType.INT, length));
  }

  /** Returns an array of {@code long} zeros. */
  public static OfLong ofLongs(int length) {
    return new OfLong(ArrayCopies.zeros(ElementType.LONG, length));
  }

  /** Returns an array of {@code float} zeros. */
  public static OfFloat ofFloats(int length) {
    return new OfFloat(ArrayCopies.zeros(ElementType.FLOAT, length));
  }

  /** Returns an array of {@code double} zeros. */
  public static OfDouble ofDoubles(int length) {
    return new OfDouble(ArrayCopies.zeros(ElementType.DOUBLE, length));
  }

  /** Returns an array of {@code short} zeros. */
  public static OfShort ofShorts(int length) {
    return new OfShort(ArrayCopies.zeros(ElementType.SHORT, length));
  }

  /** Returns an array of {@code byte} zeros. */
  public static OfByte ofBytes(int length) {
    return new OfByte(ArrayCopies.zeros(ElementType.BYTE, length));
  }

  /** Returns the number of elements. */
  public final int length() {
    return length;
  }

  /** Returns whether the array has memory on a working GPU. If not, calls use the heap. */
  public final boolean isOnDevice() {
    return copies.isOnDevice();
  }

  /**
   * Overwrites all elements with those from the buffer's position up to its limit, and moves
   * neither. The buffer has this array's type, or is a {@link java.nio.ByteBuffer}, which is read
   * in its own byte order.
   *
   * @throws IllegalArgumentException if the buffer has another type or another number of elements
   */
  public final void copyFrom(Buffer source) {
    Buffer elements = Buffers.remainingAs(copies.type, source);
    copies.write(elements, 0, 0, sameLength("buffer", elements.remaining()));
  }

  /** As {@link #copyFrom(Buffer)}, for as many elements from {@code index} as the buffer has. */
  public final void copyFrom(Buffer source, int index) {
    Buffer elements = Buffers.remainingAs(copies.type, source);
    checkRange(index, elements.remaining(), length);
    copies.write(elements, 0, index, elements.remaining());
  }

  /**
   * The reverse of {@link #copyFrom(Buffer)}.
   *
   * @throws java.nio.ReadOnlyBufferException if the buffer is read-only
   */
  public final void copyTo(Buffer target) {
    Buffer elements = Buffers.remainingAs(copies.type, target);
    copies.read(0, elements, 0, sameLength("buffer", elements.remaining()));
  }

  /** The reverse of {@link #copyFrom(Buffer, int)}. */
  public final void copyTo(int index, Buffer target) {
    Buffer elements = Buffers.remainingAs(copies.type, target);
    checkRange(index, elements.remaining(), length);
    copies.read(index, elements, 0, elements.remaining());
  }

  /**
   * Frees the memory, as soon as any GPU call that is using it ends. Closing again does nothing. An
   * array that is never closed is freed some time after it becomes unreachable.
   */
  @Override
  public final void close() {
    copies.close();
  }

  @Override
  public final String toString() {
    return copies.toString();
  }

  // The native library calls these two.
  final long tryAcquire(boolean writes) {
    return copies.tryAcquire(writes);
  }

  final void release(boolean writes, boolean succeeded) {
    copies.release(writes, succeeded);
  }

  final Object toHeapArray() {
    Object elements = copies.type.newArray(length);
    read(0, elements, 0, length);
    return elements;
  }

  final void read(int index, Object target, int targetIndex, int count) {
    checkRanges(index, target, targetIndex, count);
    copies.read(index, target, targetIndex, count);
  }

  final void write(Object source, int sourceIndex, int index, int count) {
    checkRanges(index, source, sourceIndex, count);
    copies.write(source, sourceIndex, index, count);
  }

  final int sameLength(int heapLength) {
    return sameLength("heap array", heapLength);
  }

  private int sameLength(String other, int otherLength) {
    if (otherLength != length) {
      throw new IllegalArgumentException(
          "the " + other + "'s length(" + otherLength + ") != length(" + length + ")");
    }
    return length;
  }

  private void checkRanges(int index, Object heap, int heapIndex, int count) {
    checkRange(heapIndex, count, Array.getLength(heap));
    checkRange(index, count, length);
  }

  private static void checkRange(int index, int count, int length) {
    if (index < 0 || count < 0 || count > length - index) {
      throw new ArrayIndexOutOfBoundsException(
          count + " elements from index " + index + " are out of bounds for length " + length);
    }
  }

  /** An array of {@code int}. */
  public static final class OfInt extends DeviceArray {
    OfInt(ArrayCopies copies) {
      super(copies);
    }

    /** Returns an element. */
    public int get(int index) {
      return ((int[]) copies.forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, int value) {
      WritePermit permit;
      do {
        permit = copies.forWriting();
        ((int[]) permit.elements)[index] = value;
      } while (!permit.wasInTime());
    }

    /** Returns the elements in a new heap array. */
    public int[] toArray() {
      return (int[]) toHeapArray();
    }

    /** Overwrites all elements with those of an array of the same length. */
    public void copyFrom(int[] source) {
      write(source, 0, 0, sameLength(source.length));
    }

    /** As {@code System.arraycopy(source, sourceIndex, this, index, count)}. */
    public void copyFrom(int[] source, int sourceIndex, int index, int count) {
      write(source, sourceIndex, index, count);
    }

    /** Copies all elements to an array of the same length. */
    public void copyTo(int[] target) {
      read(0, target, 0, sameLength(target.length));
    }

    /** As {@code System.arraycopy(this, index, target, targetIndex, count)}. */
    public void copyTo(int index, int[] target, int targetIndex, int count) {
      read(index, target, targetIndex, count);
    }
  }

  /** An array of {@code long}. */
  public static final class OfLong extends DeviceArray {
    OfLong(ArrayCopies copies) {
      super(copies);
    }

    /** Returns an element. */
    public long get(int index) {
      return ((long[]) copies.forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, long value) {
      WritePermit permit;
      do {
        permit = copies.forWriting();
        ((long[]) permit.elements)[index] = value;
      } while (!permit.wasInTime());
    }

    /** Returns the elements in a new heap array. */
    public long[] toArray() {
      return (long[]) toHeapArray();
    }

    /** Overwrites all elements with those of an array of the same length. */
    public void copyFrom(long[] source) {
      write(source, 0, 0, sameLength(source.length));
    }

    /** As {@code System.arraycopy(source, sourceIndex, this, index, count)}. */
    public void copyFrom(long[] source, int sourceIndex, int index, int count) {
      write(source, sourceIndex, index, count);
    }

    /** Copies all elements to an array of the same length. */
    public void copyTo(long[] target) {
      read(0, target, 0, sameLength(target.length));
    }

    /** As {@code System.arraycopy(this, index, target, targetIndex, count)}. */
    public void copyTo(int index, long[] target, int targetIndex, int count) {
      read(index, target, targetIndex, count);
    }
  }

  /** An array of {@code float}. */
  public static final class OfFloat extends DeviceArray {
    OfFloat(ArrayCopies copies) {
      super(copies);
    }

    /** Returns an element. */
    public float get(int index) {
      return ((float[]) copies.forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, float value) {
      WritePermit permit;
      do {
        permit = copies.forWriting();
        ((float[]) permit.elements)[index] = value;
      } while (!permit.wasInTime());
    }

    /** Returns the elements in a new heap array. */
    public float[] toArray() {
      return (float[]) toHeapArray();
    }

    /** Overwrites all elements with those of an array of the same length. */
    public void copyFrom(float[] source) {
      write(source, 0, 0, sameLength(source.length));
    }

    /** As {@code System.arraycopy(source, sourceIndex, this, index, count)}. */
    public void copyFrom(float[] source, int sourceIndex, int index, int count) {
      write(source, sourceIndex, index, count);
    }

    /** Copies all elements to an array of the same length. */
    public void copyTo(float[] target) {
      read(0, target, 0, sameLength(target.length));
    }

    /** As {@code System.arraycopy(this, index, target, targetIndex, count)}. */
    public void copyTo(int index, float[] target, int targetIndex, int count) {
      read(index, target, targetIndex, count);
    }
  }

  /** An array of {@code double}. */
  public static final class OfDouble extends DeviceArray {
    OfDouble(ArrayCopies copies) {
      super(copies);
    }

    /** Returns an element. */
    public double get(int index) {
      return ((double[]) copies.forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, double value) {
      WritePermit permit;
      do {
        permit = copies.forWriting();
        ((double[]) permit.elements)[index] = value;
      } while (!permit.wasInTime());
    }

    /** Returns the elements in a new heap array. */
    public double[] toArray() {
      return (double[]) toHeapArray();
    }

    /** Overwrites all elements with those of an array of the same length. */
    public void copyFrom(double[] source) {
      write(source, 0, 0, sameLength(source.length));
    }

    /** As {@code System.arraycopy(source, sourceIndex, this, index, count)}. */
    public void copyFrom(double[] source, int sourceIndex, int index, int count) {
      write(source, sourceIndex, index, count);
    }

    /** Copies all elements to an array of the same length. */
    public void copyTo(double[] target) {
      read(0, target, 0, sameLength(target.length));
    }

    /** As {@code System.arraycopy(this, index, target, targetIndex, count)}. */
    public void copyTo(int index, double[] target, int targetIndex, int count) {
      read(index, target, targetIndex, count);
    }
  }

  /** An array of {@code short}. */
  public static final class OfShort extends DeviceArray {
    OfShort(ArrayCopies copies) {
      super(copies);
    }

    /** Returns an element. */
    public short get(int index) {
      return ((short[]) copies.forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, short value) {
      WritePermit permit;
      do {
        permit = copies.forWriting();
        ((short[]) permit.elements)[index] = value;
      } while (!permit.wasInTime());
    }

    /** Returns the elements in a new heap array. */
    public short[] toArray() {
      return (short[]) toHeapArray();
    }

    /** Overwrites all elements with those of an array of the same length. */
    public void copyFrom(short[] source) {
      write(source, 0, 0, sameLength(source.length));
    }

    /** As {@code System.arraycopy(source, sourceIndex, this, index, count)}. */
    public void copyFrom(short[] source, int sourceIndex, int index, int count) {
      write(source, sourceIndex, index, count);
    }

    /** Copies all elements to an array of the same length. */
    public void copyTo(short[] target) {
      read(0, target, 0, sameLength(target.length));
    }

    /** As {@code System.arraycopy(this, index, target, targetIndex, count)}. */
    public void copyTo(int index, short[] target, int targetIndex, int count) {
      read(index, target, targetIndex, count);
    }
  }

  /** An array of {@code byte}. */
  public static final class OfByte extends DeviceArray {
    OfByte(ArrayCopies copies) {
      super(copies);
    }

    /** Returns an element. */
    public byte get(int index) {
      return ((byte[]) copies.forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, byte value) {
      WritePermit permit;
      do {
        permit = copies.forWriting();
        ((byte[]) permit.elements)[index] = value;
      } while (!permit.wasInTime());
    }

    /** Returns the elements in a new heap array. */
    public byte[] toArray() {
      return (byte[]) toHeapArray();
    }

    /** Overwrites all elements with those of an array of the same length. */
    public void copyFrom(byte[] source) {
      write(source, 0, 0, sameLength(source.length));
    }

    /** As {@code System.arraycopy(source, sourceIndex, this, index, count)}. */
    public void copyFrom(byte[] source, int sourceIndex, int index, int count) {
      write(source, sourceIndex, index, count);
    }

    /** Copies all elements to an array of the same length. */
    public void copyTo(byte[] target) {
      read(0, target, 0, sameLength(target.length));
    }

    /** As {@code System.arraycopy(this, index, target, targetIndex, count)}. */
    public void copyTo(int index, byte[] target, int targetIndex, int count) {
      read(index, target, targetIndex, count);
    }
  }
}
