package dev.offload;

import static dev.offload.ElementType.rank;

/**
 * What a sample says about the elements, on which the JVM's time depends several hundredfold. The
 * native planner has the same values in the same order.
 *
 * <p>Sampling is done here since it must cost a few percent of the JVM's fastest case, one pass
 * over a thousand sorted elements, and that is less than one JNI call. A wrong guess costs time
 * only.
 */
enum Shape {
  RANDOM,
  REPEATS,
  FEW_VALUES,
  LONG_RUNS,
  DESCENDING,
  ASCENDING,
  CONSTANT;

  /** Odd, like every stride, so as not to fall into step with a period that is a power of two. */
  private static final int LEAST_STRIDE = 97;

  private static final int MOST_ORDER_SAMPLES = 1024;
  private static final int MOST_MIX_SAMPLES = 64;

  boolean ordered() {
    return this == ASCENDING || this == DESCENDING || this == CONSTANT;
  }

  /** Needs at least {@link Sorts#SMALLEST_CANDIDATE} elements. */
  static Shape of(Object array, int from, int count) {
    long first = rank(array, from);
    long last = rank(array, from + count - 1);
    if (!looksOrdered(array, from, count, first > last ? -1 : 0)) {
      return ofUnordered(array, from, count);
    }
    return first == last ? CONSTANT : first < last ? ASCENDING : DESCENDING;
  }

  /** With {@code flip} all ones, ranks are complemented, which reverses their order. */
  private static boolean looksOrdered(Object array, int from, int count, long flip) {
    int stride = stride(count, MOST_ORDER_SAMPLES);
    long next = Long.MAX_VALUE;
    for (int index = from + count - 1; index >= from; index -= stride) {
      long rank = rank(array, index) ^ flip;
      if (rank > next) {
        return false;
      }
      next = rank;
    }
    return true;
  }

  private static Shape ofUnordered(Object array, int from, int count) {
    int stride = stride(count, MOST_MIX_SAMPLES);
    long third = rank(array, from);
    long second = rank(array, from + stride);
    long previous = rank(array, from + 2 * stride);
    int samples = 0;
    int equalPairs = 0;
    int turns = 0;
    for (int index = 3; index < count / stride; index++) {
      long rank = rank(array, from + index * stride);
      samples++;
      equalPairs += equal(rank, previous) + equal(rank, second) + equal(rank, third);
      turns += (int) (((rank - previous) ^ (previous - second)) >>> 63);
      third = second;
      second = previous;
      previous = rank;
    }
    // Two values make half of all pairs equal, and sixteen make 6%. Random data turns at every
    // second sample or more.
    int pairs = 3 * samples;
    if (100 * equalPairs >= 38 * pairs) {
      return FEW_VALUES;
    } else if (100 * equalPairs >= pairs) {
      return REPEATS;
    }
    return 5 * turns <= samples ? LONG_RUNS : RANDOM;
  }

  private static int stride(int count, int mostSamples) {
    return Math.max(LEAST_STRIDE, count / mostSamples | 1);
  }

  private static int equal(long a, long b) {
    return a == b ? 1 : 0;
  }
}
