package dev.offload.internal.sort;

import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;

/**
 * Maps a job's keys to codes that have the job's order, and back. A code is unsigned and fills the
 * top of a {@code long}.
 */
final class KeyCodes {
  private final Object keys;
  private final int unusedBits;
  private final long flip;
  private final boolean floating;

  /** How many NaNs have a sign bit. Taking that away wraps them round to the top. */
  private final long nans;

  KeyCodes(Job job) {
    keys = job.keys;
    unusedBits = Long.SIZE - Byte.SIZE * job.type.bytes;
    floating = job.type == ElementType.FLOAT || job.type == ElementType.DOUBLE;
    nans = job.type == ElementType.FLOAT ? 0x7FFFFFL << 32 : floating ? (1L << 52) - 1 : 0;
    long signBit = job.type == ElementType.CHAR ? 0 : Long.MIN_VALUE;
    flip = job.descending ? signBit ^ (-1L << unusedBits) : signBit;
  }

  long at(int index) {
    return ordered(index) ^ flip;
  }

  /** The same, but that all NaNs have one code, as a stable sort wants. */
  long withNansEqual(int index) {
    long ordered = ordered(index);
    long top = Long.MAX_VALUE & (-1L << unusedBits);
    return (floating && ordered > top - 2 * nans ? top : ordered) ^ flip;
  }

  /** Returns the bits of the key that has this code. */
  long decode(long code) {
    return mirrorNegative((code ^ flip) + nans) >> unusedBits;
  }

  private long ordered(int index) {
    return mirrorNegative(Elements.get(keys, index) << unusedBits) - nans;
  }

  private long mirrorNegative(long bits) {
    return floating ? bits ^ ((bits >> 63 << unusedBits) & Long.MAX_VALUE) : bits;
  }
}
