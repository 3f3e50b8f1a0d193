package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Arrays that a lambda indexes in step with its range travel in shards, and only in part. */
class ShardsTest {
  /** Enough for two shards that each fill the largest card. */
  private static final int COUNT = 900_001;

  private static final int FAR = 200_000;

  /** Gives new data for each call, so that what an earlier one left on the device is wrong. */
  private static final SplittableRandom RANDOM = new SplittableRandom(1);

  private interface Body {
    IntConsumer on(long[] a, long[] b);
  }

  private static final Body ADD = (a, b) -> i -> b[i] += a[i];
  private static final Body STENCIL = (a, b) -> i -> b[i] = a[i - 1] - a[i + FAR];

  @ParameterizedTest
  @EnumSource
  void shardedCallsGiveTheJvmsResults(Backend backend) throws Exception {
    String output =
        backend
            .jvmWithFaults(AgentFixture.AGENT, "-Dgpu.enforce=streams,elementwise")
            .run(
                () -> {
                  alignedArraysAreSharded();
                  soAreRowsWhoseWidthIsAnInput();
                  othersAreNot();
                  onlyThePartInReachTravels();
                  aTrapInAnyShardLosesNothing();
                  aFaultAtAnyOperationLosesNothing();
                });
    assertEquals("", output);
  }

  private static long[] random(int length) {
    long[] values = new long[length];
    long start = RANDOM.nextLong();
    Arrays.setAll(values, i -> (start + i) * 0x9E3779B97F4A7C15L);
    return values;
  }

  private static void assertSharded(boolean sharded) {
    assertEquals(sharded, Decided.last().detail().contains(" pieces"), Decided.last()::toString);
  }

  private static Reason compare(long[] a, long[] b, int from, int to, Body body) {
    long[] expectedA = a.clone();
    long[] expectedB = a == b ? expectedA : b.clone();
    IntStream.range(from, to).forEach(body.on(expectedA, expectedB));
    GpuArrays.forEach(from, to, body.on(a, b));
    assertArrayEquals(expectedA, a);
    assertArrayEquals(expectedB, b);
    return Decided.last().reason();
  }

  private static void check(boolean sharded, long[] a, long[] b, int from, int to, Body body) {
    assertEquals(Reason.ENFORCED, compare(a, b, from, to, body), Decided.last()::toString);
    assertSharded(sharded);
  }

  private static void check(boolean sharded, int length, int from, int to, Body body) {
    check(sharded, random(length), random(length), from, to, body);
  }

  private static void alignedArraysAreSharded() {
    check(true, COUNT, 0, COUNT, ADD);
    check(true, COUNT + FAR + 9, 7, COUNT, STENCIL);
    // The reach passes both ends of the array, and whole chunks are left unwritten, or in part.
    check(
        true,
        COUNT,
        0,
        COUNT,
        (a, b) ->
            i -> {
              if (i > 0
                  && i < a.length - 1
                  && (i / 50_000 % 3 == 0 || (i > FAR && i % 9999 == 0))) {
                b[i] = a[i - 1] + a[i + 1];
              }
            });
    // An element finishes what lies well behind its number, while a gathered array goes up first.
    check(true, COUNT, FAR, COUNT + FAR, (a, b) -> i -> b[i - FAR] += a[(i * 31) % a.length]);

    byte[] bytes = new byte[7 * COUNT];
    RANDOM.nextBytes(bytes);
    byte[] expected = bytes.clone();
    IntStream.range(0, COUNT).forEach(i -> rotate(expected, 7 * i));
    Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(COUNT, i -> rotate(bytes, 7 * i)));
    assertSharded(true);
    assertArrayEquals(expected, bytes);

    long[] source = random(COUNT);
    assertArrayEquals(
        Arrays.stream(source, 1001, COUNT).map(x -> x / 3).toArray(),
        Decided.get(
            Reason.ENFORCED,
            () -> Arrays.stream(source, 1001, COUNT).parallel().map(x -> x / 3).toArray()));
    assertSharded(true);
  }

  /** A window of rows, in an image that starts somewhere in its array. */
  private static Body blur(int origin, int width, int radius) {
    return (a, b) ->
        row -> {
          for (int column = 0; column < width; column++) {
            long sum = 0;
            for (int line = -radius; line <= radius; line++) {
              sum += a[origin + (row + line) * width + column];
            }
            b[origin + row * width + column] = sum;
          }
        };
  }

  private static void soAreRowsWhoseWidthIsAnInput() {
    check(true, 3 * COUNT + 90, 2, COUNT, blur(70, 3, 2));
    // The same kernel, on a few rows of a large image: they and their neighbours go up.
    TestDevice.takeBytesUp();
    check(false, COUNT, 500, 600, blur(11, 100, 20));
    assertEquals(8.0 * 140 * 100, (double) TestDevice.takeBytesUp(), 4096);
    // Inputs for which there is no reach.
    check(false, COUNT, 500, 600, blur(11, 0, 20));
    check(false, COUNT, 500, 600, blur(11, 100, -5));
  }

  private static void rotate(byte[] bytes, int at) {
    byte first = bytes[at];
    for (int k = 0; k < 6; k++) {
      bytes[at + k] = bytes[at + k + 1];
    }
    bytes[at + 6] = first;
  }

  private static void othersAreNot() {
    check(false, 5000, 0, 5000, ADD);
    long[] both = random(COUNT);
    check(false, both, both, 0, COUNT, ADD);
    check(false, COUNT, 0, COUNT, (a, b) -> i -> b[b.length - 1 - i] = a[i / 2]);
    // 4 * i wraps round to the start of the arrays.
    check(false, 4 * FAR, 1 << 30, (1 << 30) + FAR, (a, b) -> i -> b[4 * i] += a[4 * i + 1]);

    long[] a = random(COUNT);
    assertEquals(
        Arrays.stream(a).sum(),
        Decided.get(
            Reason.ENFORCED,
            () -> IntStream.range(0, COUNT).parallel().mapToLong(i -> a[i]).sum()));
    assertSharded(false);
    assertArrayEquals(
        Arrays.stream(a).filter(x -> x > 0).toArray(),
        Decided.get(
            Reason.ENFORCED, () -> Arrays.stream(a).parallel().filter(x -> x > 0).toArray()));
    assertSharded(false);
    try (var onDevice = DeviceArray.ofLongs(COUNT)) {
      Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(COUNT, i -> onDevice.set(i, a[i])));
      assertSharded(false);
      assertArrayEquals(a, onDevice.toArray());
    }
    // An array whose length varies lies in the arena.
    check(
        false,
        COUNT,
        0,
        COUNT,
        (x, y) ->
            i -> {
              long[] scratch = new long[1 + i % 3];
              scratch[i % 2 % scratch.length] = x[i];
              y[i] += scratch[0];
            });
  }

  private static void onlyThePartInReachTravels() {
    TestDevice.takeBytesUp();
    TestDevice.takeBytesDown();
    check(true, COUNT + FAR, FAR - 1, COUNT + FAR - 1, ADD);
    assertEquals(16.0 * COUNT, (double) TestDevice.takeBytesUp(), 4096);
    // Full chunks come once, and with no bitmap.
    assertEquals(8.0 * COUNT, (double) TestDevice.takeBytesDown(), 8192);

    // Without its first 1,024 elements, b would have the address of a, which lies just before it.
    check(false, 5000, 1024, 2048, (a, b) -> i -> b[i] = a == b ? 0 : a[i - 1024]);
  }

  private static void aTrapInAnyShardLosesNothing() {
    for (int bad : new int[] {0, COUNT - 1}) {
      long[] a = random(COUNT);
      long[] b = random(COUNT);
      a[bad] = 0;
      Body divide =
          (x, y) ->
              i -> {
                try {
                  y[i] += 1000 + 1 / x[i];
                } catch (ArithmeticException e) {
                  y[i]--;
                }
              };
      assertEquals(Reason.TRAP, compare(a, b, 0, COUNT, divide));
    }
    // Bad indices on either side of a range that is far shorter than its arrays.
    for (int from : new int[] {0, COUNT - FAR - 50}) {
      IntConsumer action = STENCIL.on(random(COUNT), random(COUNT));
      assertThrows(
          ArrayIndexOutOfBoundsException.class, () -> GpuArrays.forEach(from, from + 100, action));
      assertEquals(Reason.TRAP, Decided.last().reason());
    }
  }

  private static void aFaultAtAnyOperationLosesNothing() {
    long[] a = random(COUNT);
    long[] b = random(COUNT);
    for (int operation = 1; ; operation++) {
      TestDevice.failAt(operation, false);
      Reason reason = compare(a, b, 0, COUNT, ADD);
      boolean fired = TestDevice.faultFired();
      TestDevice.failAt(0, false);
      assertEquals(fired ? Reason.DEVICE_FAULT : Reason.ENFORCED, reason, "at " + operation);
      if (!fired) {
        assertSharded(true);
        assertTrue(operation > 25, "operations: " + operation);
        return;
      }
      check(false, 100, 0, 100, ADD); // Three faults in a row lose the device.
    }
  }
}
