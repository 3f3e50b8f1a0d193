package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.memory.DeviceMemory;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lambdas over DeviceArrays. */
class DeviceLambdaTest {
  private static final int N = 3001;

  private static void assertRan(Reason reason) {
    Decision decision = Gpu.lastDecision().orElseThrow();
    assertEquals(reason, decision.reason(), decision::toString);
  }

  private static int[] indices() {
    return IntStream.range(0, N).toArray();
  }

  @Test
  void everyOverloadWorksOnTheJvm() {
    ints(Reason.DISABLED);
    floats(Reason.DISABLED);
    sweeps(Reason.DISABLED);
    try (var a = DeviceArray.ofLongs(N);
        var b = DeviceArray.ofDoubles(N)) {
      GpuArrays.setAll(a, i -> 1L << 40);
      GpuArrays.map(a, a, x -> x + 1);
      GpuArrays.zip(a, a, a, Long::sum);
      GpuArrays.prefixSum(a);
      assertEquals(N * ((2L << 40) + 2), GpuArrays.reduce(a, 0, Math::max));
      GpuArrays.setAll(b, i -> 0.25);
      GpuArrays.map(b, b, x -> x + 1);
      GpuArrays.zip(b, b, b, Double::sum);
      GpuArrays.prefixSum(b);
      assertEquals(N * 2.5, GpuArrays.reduce(b, 0, Math::max));
    }
  }

  @ParameterizedTest
  @EnumSource
  void lambdasRunWhereTheElementsAre(Backend backend) throws Exception {
    String agent = "-javaagent:" + ChildJvm.BUILD.resolve("offload.jar");
    String output =
        backend
            .jvm("-Dgpu.enforce=all", "-Xcheck:jni", agent)
            .run(
                () -> {
                  ints(Reason.ENFORCED);
                  floats(Reason.ENFORCED);
                  sweeps(Reason.ENFORCED);
                  streamsReadThem();
                  aTrapThrowsJavasOwnException();
                  whatTheGpuCannotDoStillGivesTheRightResult();
                });
    assertEquals("halfway\n", output);
  }

  private static void ints(Reason reason) {
    try (var a = DeviceArray.of(indices());
        var b = DeviceArray.ofInts(N)) {
      GpuArrays.map(a, b, x -> 2 * x + 1);
      assertRan(reason);
      GpuArrays.prefixSum(b);
      assertRan(reason);
      assertEquals(N * N, GpuArrays.reduce(b, 0, Math::max));
      assertRan(reason);
      assertEquals(Call.isOnGpu(reason), !a.copies.isMirrored() && !b.copies.isMirrored());
      assertArrayEquals(IntStream.rangeClosed(1, N).map(i -> i * i).toArray(), b.toArray());
      try (var shorter = DeviceArray.ofInts(N - 1)) {
        assertThrows(IllegalArgumentException.class, () -> GpuArrays.map(a, shorter, x -> x));
      }
    }
  }

  private static void floats(Reason reason) {
    try (var a = DeviceArray.ofFloats(N)) {
      GpuArrays.setAll(a, i -> i / 4f);
      assertRan(reason);
      a.set(7, -1);
      GpuArrays.zip(a, a, a, (x, y) -> x * y);
      assertRan(reason);
      for (int i = 0; i < N; i++) {
        assertEquals(i == 7 ? 1 : (i / 4f) * (i / 4f), a.get(i));
      }
    }
  }

  private static void sweep(DeviceArray.OfDouble from, DeviceArray.OfDouble to) {
    GpuArrays.forEach(1, to.length() - 1, i -> to.set(i, (from.get(i - 1) + from.get(i + 1)) / 2));
  }

  private static void sweeps(Reason reason) {
    double[] expected = new SplittableRandom(1).doubles(N).toArray();
    try (var a = DeviceArray.of(expected);
        var b = DeviceArray.of(expected)) {
      for (int round = 0; round < 10; round++) {
        sweep(round % 2 == 0 ? a : b, round % 2 == 0 ? b : a);
        assertRan(reason);
        double[] old = expected.clone();
        Arrays.setAll(expected, i -> i % (N - 1) == 0 ? old[i] : (old[i - 1] + old[i + 1]) / 2);
      }
      assertEquals(Call.isOnGpu(reason), !a.copies.isMirrored());
      assertArrayEquals(expected, a.toArray());
    }
    var closed = DeviceArray.ofDoubles(N);
    closed.close();
    assertThrows(IllegalStateException.class, () -> sweep(closed, closed));
  }

  private static void streamsReadThem() {
    try (var a = DeviceArray.of(indices())) {
      assertEquals(N * (N - 1) / 2, IntStream.range(0, N).parallel().map(a::get).sum());
      assertRan(Reason.ENFORCED);
      assertFalse(a.copies.isMirrored());
    }
  }

  private static void aTrapThrowsJavasOwnException() {
    try (var a = DeviceArray.of(indices());
        var b = DeviceArray.ofInts(N)) {
      for (int shift = 0; shift < 2; shift++) {
        int by = shift;
        Runnable divide = () -> GpuArrays.forEach(N, i -> b.set(i + by, 100 / (a.get(i) + by)));
        RuntimeException thrown = assertThrows(RuntimeException.class, divide::run);
        assertEquals(
            by == 0
                ? "java.lang.ArithmeticException: / by zero"
                : "java.lang.ArrayIndexOutOfBoundsException: Index 3001 out of bounds for length 3001",
            thrown.toString());
        assertRan(Reason.TRAP);
      }
      assertArrayEquals(indices(), a.toArray());
    }
  }

  private static void whatTheGpuCannotDoStillGivesTheRightResult() {
    try (var a = DeviceArray.of(indices())) {
      GpuArrays.map(a, a, x -> x + Thread.currentThread().getPriority() / 100 + 1);
      assertFalse(Gpu.lastDecision().orElseThrow().ranOnGpu());
      GpuArrays.sort(a);
      GpuArrays.forEach(
          N,
          i -> {
            a.set(i, a.get(i) + 1);
            if (i == N / 2) {
              System.out.println("halfway");
            }
          });
      assertArrayEquals(IntStream.range(2, N + 2).toArray(), a.toArray());
    }
  }

  @ParameterizedTest
  @EnumSource
  void theCostModelFollowsTheElements(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=elementwise", "-Dgpu.memory=6m")
        .run(
            () -> {
              sweeps(Reason.FASTER);
              try (var small = DeviceArray.of(new double[] {2, 0, 4});
                  var beyondTheCap = DeviceArray.ofDoubles(1 << 20)) {
                sweep(small, small);
                assertRan(Reason.FASTER);
                assertFalse(small.copies.isMirrored() || beyondTheCap.isOnDevice());
                assertArrayEquals(new double[] {2, 3, 4}, small.toArray());
                beyondTheCap.set(2, 10);
                sweep(beyondTheCap, small);
                assertFalse(Gpu.lastDecision().orElseThrow().ranOnGpu());
                assertArrayEquals(new double[] {2, 5, 4}, small.toArray());
              }
              closingEndsAnotherThreadsCalls();
              assertFalse(DeviceMemory.anyLive());
            });
  }

  private static void closingEndsAnotherThreadsCalls() throws InterruptedException {
    var from = DeviceArray.ofDoubles(N);
    CountDownLatch swept = new CountDownLatch(20);
    try (var to = DeviceArray.ofDoubles(N)) {
      Executable sweepForEver =
          () -> {
            while (true) {
              sweep(from, to);
              swept.countDown();
            }
          };
      var sweeping =
          CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, sweepForEver));
      assertTrue(swept.await(1, TimeUnit.MINUTES));
      from.close();
      sweeping.join();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFaultRaisesEachElementOnce(Backend backend) throws Exception {
    backend
        .jvmWithFaults("-Dgpu.enforce=elementwise")
        .run(
            () -> {
              assertTrue(Engine.load());
              int[] raised = IntStream.rangeClosed(1, N).toArray();
              for (int operation = 0; operation < 2 || TestDevice.faultFired(); operation++) {
                TestDevice.failAt(0, false);
                try (var a = DeviceArray.of(indices())) {
                  TestDevice.failAt(operation, false);
                  GpuArrays.map(a, a, x -> x + 1);
                  assertTrue(
                      TestDevice.faultFired() || Gpu.lastDecision().orElseThrow().ranOnGpu());
                  assertArrayEquals(raised, a.toArray());
                }
              }
            });
  }
}
