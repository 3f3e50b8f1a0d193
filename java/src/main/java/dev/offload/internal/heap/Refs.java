package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

/**
 * References as a kernel has them; see {@code Ref} in launch_block.hpp. Each is an address on the
 * card, and a <i>tail</i> with an array's length and the class's id. Null is all zeros.
 */
final class Refs {
  static final int BYTES = 16;

  /** Of a reference on the heap. */
  static final int HEAP_BYTES = RAW.arrayIndexScale(Object[].class);

  /** Above these, a stored reference says which thread stored it. */
  private static final int CLASS_BITS = 11;

  private Refs() {}

  static long tail(int classId, int length) {
    return (long) classId << Integer.SIZE | length;
  }

  static void put(long at, long address, long tail) {
    RAW.putLong(null, at, address);
    RAW.putLong(null, at + Long.BYTES, tail);
  }

  static long addressAt(long at) {
    return RAW.getLong(null, at);
  }

  static int lengthAt(long at) {
    return RAW.getInt(null, at + Long.BYTES);
  }

  static int classIdAt(long at) {
    return RAW.getInt(null, at + Long.BYTES + Integer.BYTES) & ((1 << CLASS_BITS) - 1);
  }
}
