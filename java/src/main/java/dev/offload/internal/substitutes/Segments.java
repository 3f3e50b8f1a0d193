package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.call;
import static dev.offload.internal.substitutes.Intrinsics.callBoolean;
import static dev.offload.internal.substitutes.Intrinsics.callLong;
import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.nio.ByteOrder;

/** For MemorySegment. The call has made sure that it is alive, and open to all threads. */
final class Segments {
  private Segments() {}

  public static Slice asSlice(Object segment, long offset) {
    return Slice.of(segment).asSlice(offset);
  }

  public static Slice asSlice(Object segment, long offset, long size) {
    return Slice.of(segment).asSlice(offset, size);
  }

  public static boolean equals(Object segment, Object other) {
    unsupported("compare the segments before the stream");
    return false;
  }

  /** {@code where} is an offset, or an index if {@code indexed}. */
  static long load(Object segment, Object layout, long where, int size, boolean indexed) {
    Slice slice = Slice.of(segment);
    return Memory.load(
        slice.whole,
        call(slice.whole, "unsafeGetBase"),
        locate(slice, layout, where, size, indexed),
        size,
        isBigEndian(layout));
  }

  static void store(
      Object segment, Object layout, long where, int size, boolean indexed, long bits) {
    Slice slice = Slice.of(segment);
    if (callBoolean(slice.whole, "isReadOnly")) {
      throw new IllegalArgumentException();
    }
    Memory.store(
        slice.whole,
        call(slice.whole, "unsafeGetBase"),
        locate(slice, layout, where, size, indexed),
        size,
        isBigEndian(layout),
        bits);
  }

  @SuppressWarnings("ReferenceEquality") // There are just two.
  private static boolean isBigEndian(Object layout) {
    return call(layout, "order") == ByteOrder.BIG_ENDIAN;
  }

  /** Makes the JDK's checks of bounds and alignment. */
  private static long locate(Slice slice, Object layout, long where, int size, boolean indexed) {
    long alignment = callLong(layout, "byteAlignment");
    long offset = indexed ? where * size : where;
    long place = callLong(slice.whole, "unsafeGetOffset") + slice.start + offset;
    if (where < 0
        || where > slice.length
        || offset > slice.length - size
        || (indexed && alignment > size)
        || ((place | callLong(slice.whole, "maxAlignMask")) & (alignment - 1)) != 0) {
      throw new IndexOutOfBoundsException();
    }
    return place;
  }
}
