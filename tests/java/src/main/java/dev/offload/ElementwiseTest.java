package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The calls of {@link GpuArrays} that take a lambda, against plain loops. */
class ElementwiseTest {
  @ParameterizedTest
  @EnumSource
  void onTheGpu(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=elementwise")
            .run(
                () -> {
                  checkAll(Reason.TOO_SMALL, 0);
                  for (int length : new int[] {1, 257, 100_003}) {
                    checkAll(Reason.ENFORCED, length);
                  }
                  int[] a = new int[3000];
                  Decided.run(
                      Reason.TRAP,
                      () ->
                          assertThrows(
                              ArithmeticException.class, () -> GpuArrays.map(a, a, x -> 1 / x)));
                });
    assertEquals("", output);
  }

  @Test
  void onTheJvm() {
    for (int length : new int[] {0, 1, 2, 255, 256, 257, 100_003}) {
      checkAll(Reason.DISABLED, length);
    }
  }

  private static void checkAll(Reason reason, int n) {
    checkInts(reason, n);
    checkLongs(reason, n);
    checkFloats(reason, n);
    checkDoubles(reason, n);
  }

  private static void assertEach(int n, IntToDoubleFunction expected, IntToDoubleFunction actual) {
    assertArrayEquals(
        IntStream.range(0, n).mapToDouble(expected).toArray(),
        IntStream.range(0, n).mapToDouble(actual).toArray());
  }

  /** The sum of {@code i % 4} for {@code i} below {@code n}. */
  private static int cycleSum(int n) {
    return n / 4 * 6 + n % 4 * (n % 4 - 1) / 2;
  }

  private static void checkInts(Reason reason, int n) {
    int[] a = new int[n];
    int[] b = new int[n];
    Decided.run(reason, () -> GpuArrays.setAll(a, i -> i % 4));
    Decided.run(reason, () -> GpuArrays.map(a, b, x -> x * 3 + 1));
    Decided.run(reason, () -> GpuArrays.zip(a, b, b, (x, y) -> y - x));
    Decided.run(reason, () -> GpuArrays.forEach(n, i -> b[i] += 10));
    Decided.run(reason, () -> GpuArrays.forEach(-n, 0, i -> b[i + n] += 100));
    assertEach(n, i -> i % 4 * 2 + 111, i -> b[i]);
    assertEquals(cycleSum(n), Decided.get(reason, () -> GpuArrays.reduce(a, 0, Integer::sum)));
    Decided.run(reason, () -> GpuArrays.prefixSum(a));
    assertEach(n, i -> cycleSum(i + 1), i -> a[i]);
  }

  private static void checkLongs(Reason reason, int n) {
    long[] a = new long[n];
    Decided.run(reason, () -> GpuArrays.setAll(a, i -> (long) (i % 4) << 32));
    Decided.run(reason, () -> GpuArrays.map(a, a, x -> x * 3));
    Decided.run(reason, () -> GpuArrays.zip(a, a, a, (x, y) -> x + y));
    Decided.run(reason, () -> GpuArrays.prefixSum(a));
    assertEach(n, i -> cycleSum(i + 1) * 6 * 0x1p32, i -> (double) a[i]);

    long[] maps = new SplittableRandom(n).longs(n).map(x -> x | Affine.IDENTITY).toArray();
    assertEquals(
        LongStream.of(maps).reduce(Affine.IDENTITY, Affine::then),
        Decided.get(reason, () -> GpuArrays.reduce(maps, Affine.IDENTITY, Affine::then)));
    long[] expected = maps.clone();
    for (int i = 1; i < n; i++) {
      expected[i] = Affine.then(expected[i - 1], expected[i]);
    }
    Decided.run(reason, () -> GpuArrays.prefixSum(maps, Affine::then));
    assertArrayEquals(expected, maps);
  }

  /** The sums are exact in any order. */
  private static void checkFloats(Reason reason, int n) {
    float[] a = new float[n];
    float[] b = new float[n];
    Decided.run(reason, () -> GpuArrays.setAll(a, i -> i % 4 * 0.5f));
    Decided.run(reason, () -> GpuArrays.map(a, b, x -> x / 3));
    Decided.run(reason, () -> GpuArrays.zip(a, b, b, (x, y) -> x - y));
    assertEach(n, i -> a[i] - a[i] / 3, i -> b[i]);
    assertEquals(
        n == 0 ? -0f : cycleSum(n) * 0.5f,
        Decided.get(reason, () -> GpuArrays.reduce(a, -0f, Float::sum)));
    Decided.run(reason, () -> GpuArrays.prefixSum(a));
    assertEach(n, i -> cycleSum(i + 1) * 0.5, i -> a[i]);
  }

  private static void checkDoubles(Reason reason, int n) {
    double[] a = new double[n];
    double[] b = new double[n];
    Decided.run(reason, () -> GpuArrays.setAll(a, i -> i % 4 * 0.25));
    Decided.run(reason, () -> GpuArrays.map(a, b, Math::sqrt));
    Decided.run(reason, () -> GpuArrays.zip(b, a, b, (x, y) -> x / y));
    assertEach(n, i -> Math.sqrt(a[i]) / a[i], i -> b[i]);
    assertEquals(
        n == 0 ? -1 : Math.min(n - 1, 3) * 0.25,
        Decided.get(reason, () -> GpuArrays.reduce(a, -1, Math::max)));
    Decided.run(reason, () -> GpuArrays.prefixSum(a));
    assertEach(n, i -> cycleSum(i + 1) * 0.25, i -> a[i]);
  }

  @Test
  void badArgumentsChangeNothing() {
    int[] a = {1, 2, 3};
    int[] shorter = {4, 5};
    int[] none = {};
    Decided.never(
        () -> {
          assertEquals(
              "src.length(2) != dst.length(3)",
              assertThrows(IllegalArgumentException.class, () -> GpuArrays.map(shorter, a, x -> 0))
                  .getMessage());
          assertThrows(
              IllegalArgumentException.class, () -> GpuArrays.zip(shorter, a, a, Math::max));
          assertThrows(
              IllegalArgumentException.class, () -> GpuArrays.zip(a, shorter, a, Math::max));
          assertThrows(IllegalArgumentException.class, () -> GpuArrays.forEach(-1, i -> a[0]++));
          assertThrows(IllegalArgumentException.class, () -> GpuArrays.forEach(2, 1, i -> a[0]++));
          assertThrows(NullPointerException.class, () -> GpuArrays.map(null, a, x -> 0));
          assertThrows(NullPointerException.class, () -> GpuArrays.map(none, none, null));
          assertThrows(NullPointerException.class, () -> GpuArrays.reduce(none, 0, null));
          assertThrows(NullPointerException.class, () -> GpuArrays.prefixSum(none, null));
        });
    assertArrayEquals(new int[] {1, 2, 3}, a);
  }

  @Test
  void aRangeMayEndAtTheLargestInt() {
    Set<Integer> seen = ConcurrentHashMap.newKeySet();
    GpuArrays.forEach(Integer.MAX_VALUE - 3000, Integer.MAX_VALUE, seen::add);
    assertEquals(3000, seen.size());
    assertTrue(seen.contains(Integer.MAX_VALUE - 1));
  }

  /** Few slow elements deserve the pool too. */
  @Test
  void aPoolThreadsOwnExceptionArrives() {
    Thread caller = Thread.currentThread();
    IOException own = new IOException();
    Runnable step =
        () -> {
          if (Thread.currentThread() != caller) {
            throw unchecked(own);
          }
          LockSupport.parkNanos(20_000_000);
        };
    assertSame(own, assertThrows(IOException.class, () -> GpuArrays.forEach(500, i -> step.run())));
  }

  /** As a lambda of another language may. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> AssertionError unchecked(Throwable failure) throws T {
    throw (T) failure;
  }

  private static final class Table {
    static final double[] ROOTS = new double[2_000_000];

    static {
      GpuArrays.setAll(ROOTS, i -> Math.sqrt(i));
    }
  }

  @Test
  void aStaticInitialiserDoesNotDeadlock() throws Exception {
    new ChildJvm().run(() -> assertEquals(1000, Table.ROOTS[1_000_000]));
  }
}
