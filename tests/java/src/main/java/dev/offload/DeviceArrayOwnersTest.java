package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Threads and calls that own different elements of one DeviceArray, and calls that throw. */
class DeviceArrayOwnersTest extends AgentFixture {
  private static final int PART = 20_000;
  private static final int ROUNDS = 60;

  private static final String RAISE =
      """
      extern "C" __global__ void raise_part(int* a, int from, int n, int step) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) a[from + i * step] += 1;
      }""";

  private static void together(Runnable... tasks) {
    Stream.of(tasks)
        .map(task -> CompletableFuture.runAsync(task, own -> new Thread(own).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private static Runnable repeated(Runnable step) {
    return () -> IntStream.range(0, ROUNDS).forEach(round -> step.run());
  }

  private static void assertAll(int expected, int[] actual) {
    assertArrayEquals(IntStream.range(0, actual.length).map(i -> expected).toArray(), actual);
  }

  @ParameterizedTest
  @EnumSource
  void noWriteIsLost(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=all", AGENT)
        .run(
            () -> {
              aLoopBesideCalls();
              blocksOnBothSides();
              callsThatNameTwoArraysInOppositeOrder();
              try (GpuKernel raise = GpuKernel.compile(RAISE, "raise_part")) {
                everyKindOfAccessAtOnce(raise);
                launchesOnOneHeapArray(raise);
              }
              aSortOnTheJvmBesideCalls();
            });
  }

  @ParameterizedTest
  @EnumSource
  void virtualThreadsDoNotTakeEachOthersCarriers(Backend backend) throws Exception {
    assumeTrue(Runtime.version().feature() >= 21, "needs JDK 21");
    backend
        .jvm("-Dgpu.enable=all", AGENT, "-Djdk.virtualThreadScheduler.parallelism=2")
        .run(
            () -> {
              var threads =
                  (ExecutorService)
                      Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
              try (var a = DeviceArray.ofInts(6 * PART)) {
                for (int part = 0; part < 6; part++) {
                  int from = part * PART;
                  Runnable step =
                      part == 0
                          ? () -> raiseInLoop(a, 0, PART)
                          : () -> {
                            raise(a, from, from + PART);
                            assertOnGpu();
                          };
                  threads.execute(repeated(step));
                }
                threads.shutdown();
                assertTrue(threads.awaitTermination(1, TimeUnit.MINUTES));
                assertAll(ROUNDS, a.toArray());
              }
            });
  }

  private static void raiseOnGpu(DeviceArray.OfInt a, int from, int to) {
    Decided.run(Reason.FASTER, () -> raise(a, from, to));
  }

  private static void raise(DeviceArray.OfInt a, int from, int to) {
    IntStream.range(from, to).parallel().forEach(i -> a.set(i, a.get(i) + 1));
  }

  private static void raiseInLoop(DeviceArray.OfInt a, int from, int to) {
    for (int i = from; i < to; i++) {
      a.set(i, a.get(i) + 1);
    }
  }

  private static void assertOnGpu() {
    assertTrue(Decided.last().ranOnGpu(), Decided.last()::toString);
  }

  /** The loop never pauses, so that calls take the array in the middle of its stores. */
  private static void aLoopBesideCalls() {
    try (var a = DeviceArray.ofInts(2000)) {
      AtomicBoolean done = new AtomicBoolean();
      int[] passes = {0};
      together(
          () -> {
            for (; !done.get(); passes[0]++) {
              raiseInLoop(a, 0, 1000);
            }
          },
          () -> {
            try {
              for (int call = 0; call < 1000; call++) {
                raiseOnGpu(a, 1000, 2000);
              }
            } finally {
              done.set(true);
            }
          });
      assertAll(passes[0], Arrays.copyOfRange(a.toArray(), 0, 1000));
      assertAll(1000, Arrays.copyOfRange(a.toArray(), 1000, 2000));
    }
  }

  private static void blocksOnBothSides() {
    int pair = PART + 900;
    try (var a = DeviceArray.ofInts(32 * pair)) {
      long before = Gpu.callCount(Reason.FASTER);
      IntStream.range(0, 64)
          .parallel()
          .forEach(
              b -> raise(a, b / 2 * pair + b % 2 * PART, (b + 1) / 2 * pair + (1 - b % 2) * PART));
      assertTrue(Gpu.callCount(Reason.FASTER) - before >= 32, "the long blocks ran on the GPU");
      assertAll(1, a.toArray());
    }
  }

  private static void raiseBoth(DeviceArray.OfInt one, DeviceArray.OfInt other, int from) {
    GpuArrays.forEach(
        from,
        from + PART,
        i -> {
          one.set(i, one.get(i) + 1);
          other.set(i, other.get(i) + 1);
        });
    assertOnGpu();
  }

  private static void callsThatNameTwoArraysInOppositeOrder() {
    try (var a = DeviceArray.ofInts(2 * PART);
        var b = DeviceArray.ofInts(2 * PART)) {
      together(repeated(() -> raiseBoth(a, b, 0)), repeated(() -> raiseBoth(b, a, PART)));
      assertAll(ROUNDS, a.toArray());
      assertAll(ROUNDS, b.toArray());
    }
  }

  private static void everyKindOfAccessAtOnce(GpuKernel raise) {
    try (var a = DeviceArray.ofInts(5 * PART)) {
      int[] part = new int[PART];
      together(
          repeated(() -> raiseInLoop(a, 0, PART)),
          repeated(
              () -> {
                raise(a, PART, 2 * PART);
                assertOnGpu();
              }),
          repeated(() -> raise.launch(PART, a, 2 * PART, PART, 1)),
          repeated(
              () -> {
                a.copyTo(3 * PART, part, 0, PART);
                Arrays.setAll(part, i -> part[i] + 1);
                a.copyFrom(part, 0, 3 * PART, PART);
              }),
          repeated(
              () -> {
                raiseInLoop(a, 4 * PART, 5 * PART);
                GpuArrays.sort(a, 4 * PART, 5 * PART);
                assertOnGpu();
              }));
      assertAll(ROUNDS, a.toArray());
    }
  }

  private static void launchesOnOneHeapArray(GpuKernel raise) {
    int[] a = new int[2 * PART];
    together(
        repeated(() -> raise.launch(PART, a, 0, PART, 2)),
        repeated(() -> raise.launch(PART, a, 1, PART, 2)));
    assertAll(ROUNDS, a);
  }

  private static void aSortOnTheJvmBesideCalls() {
    int sorted = 5000;
    try (var a = DeviceArray.ofInts(sorted + PART)) {
      together(
          repeated(() -> raise(a, sorted, sorted + PART)),
          repeated(
              () -> {
                IntStream.range(0, sorted).forEach(i -> a.set(i, i * 7919 % sorted));
                GpuArrays.sort(a, 0, sorted);
                IntStream.range(0, sorted).forEach(i -> assertEquals(i, a.get(i)));
              }));
      assertAll(ROUNDS, Arrays.copyOfRange(a.toArray(), sorted, sorted + PART));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCallThatThrowsLeavesWhatTheJvmCouldHave(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=all", AGENT)
        .run(
            () -> {
              for (boolean mirrored : List.of(false, true)) {
                bothArraysAgree(mirrored);
                theExceptionIsTheProgramsOwn(mirrored);
                bothCopiesAgreeAfterAnArrayIsOnlyWritten(mirrored);
                twoArraysThatAreOnlyWrittenAgree(mirrored);
              }
            });
  }

  private static DeviceArray.OfInt zeros(boolean mirrored) {
    var array = DeviceArray.ofInts(PART);
    if (mirrored) {
      assertEquals(0, array.get(0));
    }
    return array;
  }

  private static void assertTrapped(Class<? extends Throwable> thrown, Runnable call) {
    assertEquals(thrown, assertThrows(thrown, call::run).getClass());
    assertEquals(Reason.TRAP, Decided.last().reason(), Decided.last()::toString);
    assertTrue(ForkJoinPool.commonPool().awaitQuiescence(1, TimeUnit.MINUTES));
  }

  private static void bothArraysAgree(boolean mirrored) {
    int[] heap = new int[PART];
    try (var a = zeros(mirrored)) {
      assertTrapped(
          IllegalStateException.class,
          () ->
              IntStream.range(500, PART - 500)
                  .parallel()
                  .forEach(
                      i -> {
                        a.set(i, a.get(i) + 1);
                        heap[i] = 1;
                        if (i == 777) {
                          throw new IllegalStateException();
                        }
                      }));
      assertEquals(1, heap[777]);
      assertArrayEquals(heap, a.toArray());
    }
  }

  private static void theExceptionIsTheProgramsOwn(boolean mirrored) {
    try (var a = zeros(mirrored)) {
      assertTrapped(
          NoSuchElementException.class,
          () ->
              GpuArrays.forEach(
                  PART,
                  i -> {
                    int old = a.get(i);
                    a.set(i, 1);
                    if (i == 777 && old == 0) {
                      throw new NoSuchElementException();
                    }
                  }));
    }
  }

  private static void twoArraysThatAreOnlyWrittenAgree(boolean mirrored) {
    try (var a = zeros(mirrored);
        var b = zeros(false)) {
      assertTrapped(
          ArithmeticException.class,
          () ->
              GpuArrays.forEach(
                  PART,
                  i -> {
                    int value = PART / (i - 7);
                    a.set(i, value);
                    b.set(i, value);
                  }));
      assertArrayEquals(a.toArray(), b.toArray());
    }
  }

  /** The JVM throws before its first store, and the kernel may have made many. */
  private static void bothCopiesAgreeAfterAnArrayIsOnlyWritten(boolean mirrored) {
    try (var a = zeros(mirrored)) {
      assertTrapped(ArithmeticException.class, () -> GpuArrays.setAll(a, i -> PART / i));
      int[] left = a.toArray();
      IntStream.range(1, PART).forEach(i -> assertTrue(left[i] == 0 || left[i] == PART / i));
      assertEquals(
          IntStream.of(left).sum(),
          Decided.get(Reason.ENFORCED, () -> GpuArrays.reduce(a, 0, Integer::sum)));
    }
  }
}
