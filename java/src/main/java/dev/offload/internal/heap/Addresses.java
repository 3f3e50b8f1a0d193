package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import dev.offload.internal.bridge.NativeKeeping;
import org.jspecify.annotations.Nullable;

/**
 * Tells where objects lie in the process's memory, for one thread. Only for collectors whose
 * references are plain or compressed addresses.
 */
final class Addresses {
  static final long FIRST_ELEMENT = RAW.arrayBaseOffset(Object[].class);

  private static final long BASE;
  private static final int SHIFT;

  private final @Nullable Object[] slot = new Object[1];

  static {
    Addresses reader = new Addresses();
    Object one = new Object();
    Object other = new Object();
    long bits;
    long apart;
    long address;
    long distance;
    do {
      bits = reader.bitsOf(one);
      apart = reader.bitsOf(other) - bits;
      address = NativeKeeping.addressOf(one);
      distance = NativeKeeping.addressOf(other) - address;
    } while (reader.bitsOf(one) != bits || reader.bitsOf(other) != bits + apart);
    SHIFT = Long.numberOfTrailingZeros(distance / apart);
    BASE = address - (bits << SHIFT);
  }

  long of(Object object) {
    return BASE + (bitsOf(object) << SHIFT);
  }

  private long bitsOf(Object object) {
    slot[0] = object;
    return Refs.HEAP_BYTES == Long.BYTES
        ? RAW.getLong(slot, FIRST_ELEMENT)
        : Integer.toUnsignedLong(RAW.getInt(slot, FIRST_ELEMENT));
  }
}
