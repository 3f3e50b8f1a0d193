package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.arrayBase;
import static dev.offload.internal.substitutes.Intrinsics.as;
import static dev.offload.internal.substitutes.Intrinsics.call;
import static dev.offload.internal.substitutes.Intrinsics.callLong;
import static dev.offload.internal.substitutes.Intrinsics.field;
import static dev.offload.internal.substitutes.Intrinsics.is;
import static dev.offload.internal.substitutes.Intrinsics.isMade;
import static dev.offload.internal.substitutes.Intrinsics.longField;
import static dev.offload.internal.substitutes.Intrinsics.nativeMemory;
import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's accesses to raw memory, once it has checked them. A place is an array and an offset, or
 * with no array an address. A kernel has native memory as arrays of bytes, and goes byte by byte,
 * so that neither alignment nor a view of another type matters.
 */
final class Memory {
  private static final String SEGMENT = "jdk/internal/foreign/AbstractMemorySegmentImpl";

  private Memory() {}

  /** A buffer passes this to every access, which so learns whose native memory it is. */
  public static @Nullable Object session(Buffer buffer) {
    if (!buffer.isDirect()) {
      return null;
    }
    Object segment = field(buffer, "segment");
    if (segment != null) {
      return segment;
    }
    // A slice or a view that the kernel has made leads to the buffer that it came from.
    Object direct = is(buffer, "sun/nio/ch/DirectBuffer") ? buffer : field(buffer, "bb");
    return isMade(direct) ? as(call(direct, "attachment"), "java/nio/Buffer") : direct;
  }

  /** The same on JDK 17. */
  public static @Nullable Object scope(Buffer buffer) {
    return session(buffer);
  }

  public static void copyMemory(
      Object access,
      Object fromHolder,
      Object toHolder,
      @Nullable Object fromBase,
      long from,
      @Nullable Object toBase,
      long to,
      long bytes) {
    copy(
        fromHolder,
        toHolder,
        fromBase,
        from,
        toBase,
        to,
        bytes,
        Math.max(elementBytes(fromBase), elementBytes(toBase)),
        false);
  }

  public static void copySwapMemory(
      Object access,
      Object fromHolder,
      Object toHolder,
      @Nullable Object fromBase,
      long from,
      @Nullable Object toBase,
      long to,
      long bytes,
      long elementBytes) {
    copy(fromHolder, toHolder, fromBase, from, toBase, to, bytes, (int) elementBytes, true);
  }

  private static void copy(
      Object fromHolder,
      Object toHolder,
      @Nullable Object fromBase,
      long from,
      @Nullable Object toBase,
      long to,
      long bytes,
      int size,
      boolean swaps) {
    if (bytes % size != 0) {
      unsupported("copy whole elements");
    }
    for (long done = 0; done < bytes; done += size) {
      // The two may overlap.
      long at = to > from ? bytes - size - done : done;
      store(
          toHolder,
          toBase,
          to + at,
          size,
          swaps,
          load(fromHolder, fromBase, from + at, size, false));
    }
  }

  /**
   * Gives the first index that differs, or the complement of how many are left to the caller. That
   * compares the rest one by one, unless they have eight bytes.
   */
  public static int vectorizedMismatch(
      Object access,
      Object oneHolder,
      Object otherHolder,
      Object one,
      long oneOffset,
      Object other,
      long otherOffset,
      int length,
      int log2Scale) {
    if (log2Scale < 3) {
      return ~length;
    }
    for (int index = 0; index < length; index++) {
      if (load(oneHolder, one, oneOffset + 8L * index, 8, false)
          != load(otherHolder, other, otherOffset + 8L * index, 8, false)) {
        return index;
      }
    }
    return ~0;
  }

  /** The result has the value's bits in its low bytes, and anything in the others. */
  static long load(Object holder, @Nullable Object base, long offset, int size, boolean bigEndian) {
    long bits;
    if (base == null) {
      bits = read(memoryOf(holder), (int) (offset - addressOf(holder)), size);
    } else if (base instanceof byte[] bytes) {
      bits = read(bytes, (int) (offset - arrayBase(1)), size);
    } else {
      bits = readElement(base, indexIn(base, offset, size));
    }
    return bigEndian ? reversed(bits, size) : bits;
  }

  static void store(
      Object holder, @Nullable Object base, long offset, int size, boolean bigEndian, long value) {
    long bits = bigEndian ? reversed(value, size) : value;
    if (base == null) {
      write(memoryOf(holder), (int) (offset - addressOf(holder)), size, bits);
    } else if (base instanceof byte[] bytes) {
      write(bytes, (int) (offset - arrayBase(1)), size, bits);
    } else {
      writeElement(base, indexIn(base, offset, size), bits);
    }
  }

  private static long reversed(long bits, int size) {
    return size == 8
        ? Long.reverseBytes(bits)
        : Integer.reverseBytes((int) bits) >> (32 - 8 * size);
  }

  private static byte[] memoryOf(Object holder) {
    return holder instanceof Buffer buffer
        ? nativeMemory(buffer)
        : nativeMemory(as(holder, SEGMENT));
  }

  private static long addressOf(Object holder) {
    return holder instanceof Buffer buffer
        ? longField(buffer, "address")
        : callLong(as(holder, SEGMENT), "unsafeGetOffset");
  }

  private static long read(byte[] bytes, int at, int size) {
    return size == 8
        ? (readInt(bytes, at, 4) & 0xFFFFFFFFL) | (long) readInt(bytes, at + 4, 4) << 32
        : readInt(bytes, at, size);
  }

  private static int readInt(byte[] bytes, int at, int size) {
    int bits = bytes[at] & 0xFF;
    if (size > 1) {
      bits |= (bytes[at + 1] & 0xFF) << 8;
    }
    return size > 2 ? bits | (bytes[at + 2] & 0xFF) << 16 | bytes[at + 3] << 24 : bits;
  }

  private static void write(byte[] bytes, int at, int size, long bits) {
    writeInt(bytes, at, size, (int) bits);
    if (size == 8) {
      writeInt(bytes, at + 4, 4, (int) (bits >>> 32));
    }
  }

  private static void writeInt(byte[] bytes, int at, int size, int bits) {
    bytes[at] = (byte) bits;
    if (size > 1) {
      bytes[at + 1] = (byte) (bits >> 8);
    }
    if (size > 2) {
      bytes[at + 2] = (byte) (bits >> 16);
      bytes[at + 3] = (byte) (bits >> 24);
    }
  }

  private static int elementBytes(@Nullable Object base) {
    if (base instanceof long[] || base instanceof double[]) {
      return 8;
    }
    if (base instanceof int[] || base instanceof float[]) {
      return 4;
    }
    return base instanceof short[] || base instanceof char[] ? 2 : 1;
  }

  private static int indexIn(Object array, long offset, int size) {
    long within = offset - arrayBase(size);
    if (size != elementBytes(array) || within % size != 0) {
      unsupported("access a segment of an array by whole elements, or give it an array of bytes");
    }
    return (int) (within / size);
  }

  private static long readElement(Object array, int index) {
    if (array instanceof double[] doubles) {
      return Double.doubleToRawLongBits(doubles[index]);
    } else if (array instanceof float[] floats) {
      return Float.floatToRawIntBits(floats[index]);
    } else if (array instanceof long[] longs) {
      return longs[index];
    } else if (array instanceof int[] ints) {
      return ints[index];
    }
    return array instanceof short[] shorts ? shorts[index] : ((char[]) array)[index];
  }

  private static void writeElement(Object array, int index, long bits) {
    if (array instanceof double[] doubles) {
      doubles[index] = Double.longBitsToDouble(bits);
    } else if (array instanceof float[] floats) {
      floats[index] = Float.intBitsToFloat((int) bits);
    } else if (array instanceof long[] longs) {
      longs[index] = bits;
    } else if (array instanceof int[] ints) {
      ints[index] = (int) bits;
    } else if (array instanceof short[] shorts) {
      shorts[index] = (short) bits;
    } else {
      ((char[]) array)[index] = (char) bits;
    }
  }
}
