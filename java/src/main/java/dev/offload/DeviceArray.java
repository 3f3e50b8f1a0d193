package dev.offload;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * An array that stays on the GPU between calls. Sorts, lambdas and {@link GpuKernel}s use it there
 * with no transfer. Where no GPU is enabled, usable or has room, it lives on the heap and behaves
 * the same.
 *
 * <p>{@code get} and {@code set} work in any Java code. On the JVM they use a mirror on the heap,
 * which the first of them fetches whole; after a {@code set}, the next GPU call sends it back
 * whole. The bulk copies move only their range, and make no mirror.
 *
 * <p>Any number of threads may {@code get} and {@code set} at once, as with a plain array. A call
 * or a bulk copy that writes the array must not overlap another thread's use of it, and one that
 * reads it must not overlap another thread's writes, even to other elements.
 *
 * <p>A bad index throws {@link ArrayIndexOutOfBoundsException}. {@link IllegalStateException} is
 * thrown after {@link #close()}, and if the only copy of the elements was on a GPU that is lost.
 */
public abstract sealed class DeviceArray implements AutoCloseable {
  final ElementType type;
  final int length;

  // Written under the lock. get and set read them without it, so that they cost no more than a
  // field: a thread that sees the mirror sees its elements, as it reaches them through the field.

  /** The mirror, while it is current. */
  private @Nullable Object readable;

  /** The mirror, while it alone is current. */
  private @Nullable Object writable;

  // The rest is guarded by the lock.
  private final Object lock = new Object();
  private @Nullable DeviceMemory memory;
  private @Nullable Object mirror;
  private int callsInFlight;
  private boolean closed;

  private DeviceArray(ElementType type, int length, @Nullable Object elements) {
    if (length < 0) {
      throw new NegativeArraySizeException(Integer.toString(length));
    }
    this.type = type;
    this.length = length;
    try {
      memory = DeviceMemory.allocate(this, elements == null);
    } finally {
      Reference.reachabilityFence(this);
    }
    if (memory == null) {
      readable = writable = mirror();
    }
    if (elements != null) {
      write(elements, 0, 0, length);
    }
  }

  /** Returns a copy of {@code elements}. */
  public static OfInt of(int[] elements) {
    return new OfInt(elements.length, elements);
  }

  /** Returns a copy of {@code elements}. */
  public static OfLong of(long[] elements) {
    return new OfLong(elements.length, elements);
  }

  /** Returns a copy of {@code elements}. */
  public static OfFloat of(float[] elements) {
    return new OfFloat(elements.length, elements);
  }

  /** Returns a copy of {@code elements}. */
  public static OfDouble of(double[] elements) {
    return new OfDouble(elements.length, elements);
  }

  /** Returns an array of {@code int} zeros. */
  public static OfInt ofInts(int length) {
    return new OfInt(length, null);
  }

  /** Returns an array of {@code long} zeros. */
  public static OfLong ofLongs(int length) {
    return new OfLong(length, null);
  }

  /** Returns an array of {@code float} zeros. */
  public static OfFloat ofFloats(int length) {
    return new OfFloat(length, null);
  }

  /** Returns an array of {@code double} zeros. */
  public static OfDouble ofDoubles(int length) {
    return new OfDouble(length, null);
  }

  /** Returns the number of elements. */
  public final int length() {
    return length;
  }

  /** Returns whether the array has memory on a working GPU. If not, calls use the heap. */
  public final boolean isOnDevice() {
    synchronized (lock) {
      return usableMemory() != null;
    }
  }

  /**
   * Frees the memory, as soon as any GPU call that is using it ends. Closing again does nothing. An
   * array that is never closed is freed some time after it becomes unreachable.
   */
  @Override
  public final void close() {
    synchronized (lock) {
      closed = true;
      readable = writable = mirror = null;
      freeIfDue();
    }
  }

  @Override
  public final String toString() {
    return "DeviceArray." + getClass().getSimpleName() + "[" + length + "]";
  }

  static boolean anyOnDevice() {
    return DeviceMemory.anyLive();
  }

  /**
   * Makes the device's copy current, and keeps it until {@link #release}. Returns the address of
   * the native ResidentArray; or 0, and holds nothing, if the array cannot be used on the GPU.
   */
  final long acquire() {
    synchronized (lock) {
      DeviceMemory device = usableMemory();
      if (device == null || (writable != null && copy(true, 0, writable, 0, length) != null)) {
        return 0;
      }
      writable = null;
      callsInFlight++;
      return device.address;
    }
  }

  /** The call's work on the device must have ended. */
  final void release(boolean written) {
    synchronized (lock) {
      if (written) {
        readable = writable = null;
      }
      callsInFlight--;
      freeIfDue();
    }
  }

  /** Whether the JVM could read the elements with no transfer. */
  final boolean isMirrored() {
    return readable != null;
  }

  final Object forReading() {
    Object elements = readable;
    return elements != null ? elements : fetch(false);
  }

  final Object forWriting() {
    Object elements = writable;
    return elements != null ? elements : fetch(true);
  }

  private Object fetch(boolean toWrite) {
    synchronized (lock) {
      checkOpen();
      Object elements = mirror();
      if (readable == null) {
        download(0, elements, 0, length);
      }
      VarHandle.releaseFence();
      readable = elements;
      if (toWrite) {
        writable = elements;
      }
      return elements;
    }
  }

  final Object toHeapArray() {
    Object elements = type.newArray(length);
    read(0, elements, 0, length);
    return elements;
  }

  final void read(int index, Object target, int targetIndex, int count) {
    checkRanges(index, target, targetIndex, count);
    synchronized (lock) {
      checkOpen();
      if (readable != null) {
        System.arraycopy(readable, index, target, targetIndex, count);
      } else {
        download(index, target, targetIndex, count);
      }
    }
  }

  final void write(Object source, int sourceIndex, int index, int count) {
    checkRanges(index, source, sourceIndex, count);
    synchronized (lock) {
      checkOpen();
      boolean whole = count == length;
      if (usableMemory() != null
          && (whole || writable == null)
          && copy(true, index, source, sourceIndex, count) == null) {
        if (whole) {
          readable = writable = null;
        } else if (readable != null) {
          System.arraycopy(source, sourceIndex, readable, index, count);
        }
      } else {
        if (whole) {
          readable = mirror();
        }
        System.arraycopy(source, sourceIndex, fetch(true), index, count);
      }
    }
  }

  /** Returns null on success. */
  private @Nullable Problem copy(
      boolean toDevice, int index, Object heap, int heapIndex, int count) {
    try {
      return requireNonNull(memory).copy(toDevice, index, heap, heapIndex, count);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void download(int index, Object target, int targetIndex, int count) {
    Problem trouble = copy(false, index, target, targetIndex, count);
    if (trouble != null) {
      throw new IllegalStateException(
          "%s is only on the GPU, and cannot be read (%s): %s"
              .formatted(this, trouble.reason().code(), trouble.detail()));
    }
  }

  private Object mirror() {
    if (mirror == null) {
      mirror = type.newArray(length);
    }
    return mirror;
  }

  private @Nullable DeviceMemory usableMemory() {
    try {
      return !closed && memory != null && memory.usable() ? memory : null;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void freeIfDue() {
    if (closed && callsInFlight == 0 && memory != null) {
      memory.free();
      memory = null;
    }
  }

  final void checkOpen() {
    synchronized (lock) {
      if (closed) {
        throw new IllegalStateException(this + " is closed");
      }
    }
  }

  final int sameLength(int heapLength) {
    if (heapLength != length) {
      throw new IllegalArgumentException(
          "the heap array's length(" + heapLength + ") != length(" + length + ")");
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
    private OfInt(int length, int @Nullable [] elements) {
      super(ElementType.INT, length, elements);
    }

    /** Returns an element. */
    public int get(int index) {
      return ((int[]) forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, int value) {
      ((int[]) forWriting())[index] = value;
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
    private OfLong(int length, long @Nullable [] elements) {
      super(ElementType.LONG, length, elements);
    }

    /** Returns an element. */
    public long get(int index) {
      return ((long[]) forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, long value) {
      ((long[]) forWriting())[index] = value;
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
    private OfFloat(int length, float @Nullable [] elements) {
      super(ElementType.FLOAT, length, elements);
    }

    /** Returns an element. */
    public float get(int index) {
      return ((float[]) forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, float value) {
      ((float[]) forWriting())[index] = value;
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
    private OfDouble(int length, double @Nullable [] elements) {
      super(ElementType.DOUBLE, length, elements);
    }

    /** Returns an element. */
    public double get(int index) {
      return ((double[]) forReading())[index];
    }

    /** Sets an element. */
    public void set(int index, double value) {
      ((double[]) forWriting())[index] = value;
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
}
