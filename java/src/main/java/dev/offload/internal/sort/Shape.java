package dev.offload.internal.sort;

import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Settings;
import java.util.HashSet;
import java.util.Set;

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

  // Strides are odd, so as not to fall into step with a period that is a power of two.
  private static final int LEAST_ORDER_STRIDE = 127;
  private static final int LEAST_MIX_STRIDE = 41;
  private static final int MANY_SAMPLES = 1024;
  private static final int NEIGHBOURS = 7;

  /** Under this count the JVM's one pass is too short to pay for more than a glance. */
  private static final int LEAST_FOR_CLOSE_LOOK = 2500;

  private static final int GLANCE_STRIDE = 199;

  boolean ordered() {
    return this == ASCENDING || this == DESCENDING || this == CONSTANT;
  }

  /** Needs at least {@link Settings#SMALLEST_CANDIDATE} elements. */
  static Shape of(Job job, boolean withCare) {
    if (job.operation == Operation.SORT_SEGMENTS || job.operation == Operation.SORT_ROWS) {
      return ((SegmentSort) job).sample();
    }
    return withCare ? withCare(job.keys, job.from, job.count) : of(job.keys, job.from, job.count);
  }

  static Shape of(Object array, int from, int count) {
    long first = rank(array, from);
    long last = rank(array, from + count - 1);
    long flip = first > last ? -1 : 0;
    if (looksOrdered(array, from, count, flip)) {
      return first == last ? CONSTANT : first < last ? ASCENDING : DESCENDING;
    }
    return ofUnordered(array, from, count);
  }

  /** Of a short range it tells only whether that looks ordered. */
  static Shape ofAnyLength(Object array, int from, int count) {
    if (count >= Settings.SMALLEST_CANDIDATE) {
      return of(array, from, count);
    }
    int stride = count / NEIGHBOURS | 1;
    boolean ordered = rises(array, from, count, stride, 0) || rises(array, from, count, stride, -1);
    return ordered ? ASCENDING : RANDOM;
  }

  /** Also notices some hundreds of values, for a job that is about to wait for the GPU's start. */
  static Shape withCare(Object array, int from, int count) {
    Set<Long> values = new HashSet<>();
    int stride = (count / MANY_SAMPLES - 1) | 1;
    for (int sample = 0; sample < MANY_SAMPLES; sample++) {
      values.add(rank(array, from + sample * stride));
    }
    Shape shape = of(array, from, count);
    return shape == RANDOM && values.size() < MANY_SAMPLES * 2 / 3 ? REPEATS : shape;
  }

  /** With {@code flip} all ones, ranks are complemented, which reverses their order. */
  private static boolean looksOrdered(Object array, int from, int count, long flip) {
    if (count < LEAST_FOR_CLOSE_LOOK) {
      return rises(array, from, count, GLANCE_STRIDE, flip);
    }
    int stride = Math.max(LEAST_ORDER_STRIDE, count / MANY_SAMPLES | 1);
    // Keys such as timestamps can rise from afar, and still be jumbled close up.
    return rises(array, from, count, stride, flip)
        && rises(array, from + count / 2, NEIGHBOURS, 1, flip);
  }

  private static boolean rises(Object array, int from, int count, int stride, long flip) {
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
    int stride = Math.max(LEAST_MIX_STRIDE, count / Long.SIZE | 1);
    int samples = count / stride;
    long hashesSeen = 0;
    int falls = 0;
    long previous = Long.MIN_VALUE;
    for (int sample = 0; sample < samples; sample++) {
      long rank = rank(array, from + sample * stride);
      hashesSeen |= 1L << sixBitHash(rank);
      falls += rank < previous ? 1 : 0;
      previous = rank;
    }
    int values = Long.bitCount(hashesSeen);
    // About how many of the 64 hashes that many different values would hit.
    int valuesIfRandom = samples - samples * samples / 170;
    if (values <= 3) {
      return FEW_VALUES;
    } else if (100 * values < 62 * valuesIfRandom) {
      return REPEATS;
    }
    return 6 * Math.min(falls, samples - 1 - falls) <= samples ? LONG_RUNS : RANDOM;
  }

  /**
   * Returns a number that compares with others as the element does, but for NaNs and for negative
   * floats in a buffer.
   */
  private static long rank(Object elements, int index) {
    long bits = Elements.get(elements, index);
    boolean floating = elements instanceof float[] || elements instanceof double[];
    return floating ? bits ^ ((bits >> 63) >>> 1) : bits;
  }

  private static int sixBitHash(long value) {
    long mixed = value * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 58);
  }
}
