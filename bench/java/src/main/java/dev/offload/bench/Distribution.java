package dev.offload.bench;

import java.util.SplittableRandom;

/** Each key is a function of its index, so that large arrays can be filled in parallel. */
public enum Distribution {
  UNIFORM,
  /** Sixteen values. */
  FEW_DISTINCT,
  /** Half the keys are 1, a sixth are 2, and so on down a long tail. */
  SKEWED,
  SORTED,
  /** Sorted, but for 2% of the keys. */
  NEARLY_SORTED,
  /** Two sorted halves, each over the whole range. */
  TWO_RUNS,
  REVERSED,
  ALL_EQUAL,
  /** The milliseconds of the year 2025, in no order. */
  TIMESTAMPS,
  /** From a range of a thousand million, in no order. */
  IDS;

  Object newArray(KeyType type, int length, long seed) {
    return type.newArray(length, index -> key(type, index, length, seed));
  }

  private long key(KeyType type, int index, int length, long seed) {
    long random = hash(hash(seed) + index);
    return switch (this) {
      case UNIFORM -> random;
      case FEW_DISTINCT -> hash(seed + (random & 15));
      case SKEWED -> (1 << 30) / (1 + (random >>> 34));
      case SORTED -> rising(type, index, length);
      case NEARLY_SORTED -> random % 50 == 0 ? hash(random) : rising(type, index, length);
      case TWO_RUNS -> rising(type, (int) (2L * index % length), length);
      case REVERSED -> rising(type, length - 1 - index, length);
      case ALL_EQUAL -> hash(seed);
      case TIMESTAMPS -> 1_735_689_600_000L + Math.floorMod(random, 31_536_000_000L);
      case IDS -> 5_000_000_000L + Math.floorMod(random, 1_000_000_000L);
    };
  }

  /** Evenly spread over the type's whole range. */
  private static long rising(KeyType type, int index, int length) {
    long unsigned = (long) ((double) index / length * 0x1p63) << 1;
    int dropped = Long.SIZE - type.bits();
    return type == KeyType.CHAR ? unsigned >>> dropped : (unsigned + Long.MIN_VALUE) >> dropped;
  }

  private static long hash(long value) {
    return new SplittableRandom(value).nextLong();
  }
}
