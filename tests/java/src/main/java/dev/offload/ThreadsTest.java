package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ThreadsTest {
  private static final int CALLERS = 64;

  @ParameterizedTest
  @EnumSource
  void theFirstCallerMayExit(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=sort")
        .run(
            () -> {
              Thread first =
                  new Thread(() -> Keys.assertSorts(Reason.ENFORCED, int.class, 500_000));
              first.start();
              first.join();
              assertTrue(Gpu.lastDecision().isEmpty());
              Keys.assertSorts(Reason.ENFORCED, int.class, 500_000);
            });
  }

  @ParameterizedTest
  @CsvSource({
    "HOST,newCachedThreadPool,enforce",
    "HOST,newCachedThreadPool,enable",
    "HOST,newVirtualThreadPerTaskExecutor,enforce",
    "CUDA,newCachedThreadPool,enforce",
    "CUDA,newCachedThreadPool,enable",
    "CUDA,newVirtualThreadPerTaskExecutor,enforce"
  })
  @OnOneJdk
  void manyThreadsCallAtOnceBothColdAndWarm(Backend backend, String factory, String mode)
      throws Exception {
    assumeTrue(!factory.contains("Virtual") || Runtime.version().feature() >= 21, "needs JDK 21");
    backend
        .jvm(AgentFixture.AGENT, "-Dgpu." + mode + "=all")
        .run(
            () -> {
              var executor = (ExecutorService) Executors.class.getMethod(factory).invoke(null);
              CountDownLatch ready = new CountDownLatch(CALLERS);
              List<Callable<Void>> callers = new ArrayList<>();
              for (int caller = 0; caller < CALLERS; caller++) {
                int seed = caller;
                callers.add(() -> callWhenAllAreReady(ready, seed));
              }
              for (Future<Void> result : executor.invokeAll(callers)) {
                result.get();
              }
              assertTrue(Gpu.warmUp());
              for (Future<Void> result : executor.invokeAll(callers)) {
                result.get();
              }
              executor.shutdown();
              assertEquals(6 * CALLERS, Stream.of(Reason.values()).mapToLong(Gpu::callCount).sum());
              if (mode.equals("enforce")) {
                assertEquals(6 * CALLERS, Gpu.callCount(Reason.ENFORCED));
              } else if (backend == Backend.CUDA) {
                assertTrue(Gpu.callCount(Reason.FASTER) > 0);
              }
            });
  }

  private static Void callWhenAllAreReady(CountDownLatch ready, int seed) throws Exception {
    ready.countDown();
    ready.await();
    for (MixedCall kind : List.of(MixedCall.SORT, MixedCall.STREAM_SUM, MixedCall.HOOKED_SORT)) {
      kind.prepare(1000 + 2000 * seed, new SplittableRandom(seed)).run();
    }
    return null;
  }

  @Test
  void callsOfThreadsThatHaveEndedStayCounted() throws Exception {
    new ChildJvm()
        .run(
            () -> {
              for (int round = 0; round < 5; round++) {
                Thread caller = new Thread(() -> GpuArrays.sort(new int[3]));
                caller.start();
                caller.join();
                System.gc();
              }
              assertEquals(5, Gpu.callCount(Reason.DISABLED));
            });
  }

  @ParameterizedTest
  @EnumSource
  void twoThreadsSortTheHalvesOfOneArray(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=sort")
        .run(
            () -> {
              int[] keys = new SplittableRandom(1).ints(2_000_001).toArray();
              int[] expected = keys.clone();
              Arrays.sort(expected, 0, 999_999);
              Arrays.sort(expected, 999_999, keys.length);
              Thread other = new Thread(() -> GpuArrays.sort(keys, 0, 999_999));
              other.start();
              GpuArrays.sort(keys, 999_999, keys.length);
              other.join();
              assertArrayEquals(expected, keys);
              assertEquals(2, Gpu.callCount(Reason.ENFORCED));
            });
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptedCallerKeepsItsFlag(Backend backend) throws Exception {
    backend
        .jvm(AgentFixture.AGENT, "-Dgpu.enforce=all", "-Dgpu.trace=/dev/null")
        .run(
            () -> {
              for (MixedCall kind : MixedCall.values()) {
                Thread.currentThread().interrupt();
                kind.assertRuns(kind.whenEnforced(), 100_000);
                assertTrue(Thread.interrupted(), kind::toString);
              }
            });
  }
}
