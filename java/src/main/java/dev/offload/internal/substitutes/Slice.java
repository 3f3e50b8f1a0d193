package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.callLong;

import java.util.Objects;

/** The stand-in for a MemorySegment that is a part of one on the heap. */
final class Slice {
  final Object whole;
  final long start;
  final long length;

  Slice(Object whole, long start, long length) {
    this.whole = whole;
    this.start = start;
    this.length = length;
  }

  static Slice of(Object segment) {
    return segment instanceof Slice slice
        ? slice
        : new Slice(segment, 0, callLong(segment, "byteSize"));
  }

  long byteSize() {
    return length;
  }

  Slice asSlice(long offset) {
    return asSlice(offset, length - offset);
  }

  Slice asSlice(long offset, long size) {
    return new Slice(whole, start + Objects.checkFromIndexSize(offset, size, length), size);
  }
}
