package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Checks a sort with no second copy: the keys must be in order, and have the same fingerprint. */
final class LargeKeys {
  private LargeKeys() {}

  static void fillAndSortOnGpu(int[] keys, long seed) {
    Arrays.parallelSetAll(keys, i -> (int) mix(i + (seed << 32)));
    check(keys.length, i -> keys[i], () -> GpuArrays.sort(keys));
  }

  static void fillAndSortOnGpu(long[] keys, long seed) {
    Arrays.parallelSetAll(keys, i -> mix(i + (seed << 32)));
    check(keys.length, i -> keys[i], () -> GpuArrays.sort(keys));
  }

  private static void check(int length, IntToLongFunction key, Runnable sort) {
    long before = fingerprint(length, key);
    sort.run();
    Decision decision = Gpu.lastDecision().orElseThrow();
    assertTrue(decision.ranOnGpu(), decision::toString);
    assertEquals(before, fingerprint(length, key));
    assertTrue(
        IntStream.range(1, length)
            .parallel()
            .filter(i -> key.applyAsLong(i - 1) > key.applyAsLong(i))
            .findAny()
            .isEmpty());
  }

  private static long fingerprint(int length, IntToLongFunction key) {
    return IntStream.range(0, length).parallel().mapToLong(i -> mix(key.applyAsLong(i))).sum();
  }

  private static long mix(long value) {
    long product = (value ^ (value >>> 31)) * 0x9E3779B97F4A7C15L;
    return (product ^ (product >>> 29)) * 0xBF58476D1CE4E5B9L;
  }
}
