package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Isolated("The planner goes by the times that it measures")
class DecisionTest {
  private static boolean libraryIsLoaded() throws IOException {
    return Files.readString(Path.of("/proc/self/maps")).contains("liboffload-jni");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-Dgpu.enable=streams", "-Dgpu.enforce=all -Dgpu.disable=sort"})
  void sortsThatAreOffLoadNothing(String options) throws Exception {
    Backend.HOST
        .jvm(options.isEmpty() ? new String[0] : options.split(" "))
        .run(
            () -> {
              Keys.assertSorts(Reason.DISABLED, int.class, 10);
              Keys.assertSorts(Reason.DISABLED, int.class, 200_000);
              assertEquals(OptionalInt.empty(), Gpu.sortThreshold(int.class));
              assertFalse(libraryIsLoaded());
              boolean lambdasAreOn = !options.isEmpty();
              assertEquals(lambdasAreOn, Gpu.warmUp());
              assertEquals(lambdasAreOn, libraryIsLoaded());
            });
  }

  @Test
  void aFewSmallSortsDoNotStartTheGpu() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              Keys.assertSorts(Reason.TOO_SMALL, long.class, 999);
              Keys.assertSorts(Reason.WARMING_UP, long.class, 1000);
              Thread.sleep(400);
              assertFalse(libraryIsLoaded());
              assertEquals(1, Gpu.callCount(Reason.TOO_SMALL));
            });
  }

  @ParameterizedTest
  @EnumSource
  void theJvmSortsUntilTheGpuHasWarmedUpInTheBackground(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              Keys.assertSorts(Reason.WARMING_UP, int.class, 1_000_000);
              while (!Engine.isWarm()) {
                Thread.sleep(10);
              }
              Decision decision = Keys.checkedSort(int.class, 1_000_000);
              assertTrue(decision.detail().contains("ms on the JVM"), decision::toString);
              // The host test device is no faster than the JVM.
              assertTrue(backend == Backend.HOST || decision.ranOnGpu(), decision::toString);
            });
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aJobThatRepaysTheStartWaitsForIt(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=sort", "-Xmx2g")
        .run(
            () -> {
              LargeKeys.fillAndSortOnGpu(new long[60_000_000], 1);
              assertEquals(1, Gpu.callCount(Reason.FASTER));
            });
  }

  @Test
  void aLargeButEasyJobDoesNotWaitForTheLibrary() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              GpuArrays.sort(new SplittableRandom(1).longs(8_000_000, 0, 200).toArray());
              Decision decision = Gpu.lastDecision().orElseThrow();
              assertEquals(
                  "the GPU is not ready, and this call would not repay the wait",
                  decision.detail());
            });
  }

  @ParameterizedTest
  @EnumSource
  void whatTheJdkDoesInOnePassStaysWithIt(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              for (int step : new int[] {1, -1, 0}) {
                Decision decision =
                    Keys.checkedSort(Keys.of(long.class, 5000, i -> (long) i * step), 0, 5000);
                assertEquals(Reason.PRESORTED, decision.reason(), decision::toString);
              }
              Keys.assertSorts(Reason.CPU_FASTER, byte.class, 3000);
            });
  }

  @Test
  void rowsAndSegmentsThatAreEachInOrderDoNotWaitForTheStart() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=sort", "-Xmx1g")
        .run(
            () -> {
              int[] offsets = IntStream.rangeClosed(0, 60_000).map(i -> 500 * i).toArray();
              long[] keys =
                  LongStream.range(0, 30_000_000).map(i -> i % 500 * (1 + i / 500)).toArray();
              GpuArrays.sortSegments(keys, offsets);
              GpuArrays.sortRows(new long[15_000][2000]);
              assertEquals(2, Gpu.callCount(Reason.WARMING_UP));
            });
  }

  @Test
  void eachTypeHasAThresholdOfItsOwn() throws Exception {
    Backend.CUDA
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              int ints = Gpu.sortThreshold(int.class).orElseThrow();
              assertTrue(ints < Gpu.sortThreshold(byte.class).orElse(Integer.MAX_VALUE));
              Keys.assertSorts(Reason.FASTER, int.class, 20 * ints);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dgpu.enable=sort", "-Dcom.ibm.gpu.enforce= Sort "})
  void aThresholdHoldsEvenBelowAThousand(String option) throws Exception {
    Backend.HOST
        .jvm(option, "-Dgpu.threshold=100")
        .run(
            () -> {
              Keys.assertSorts(Reason.BELOW_THRESHOLD, short.class, 99);
              assertTrue(Keys.checkedSort(short.class, 100).ranOnGpu());
              assertEquals(OptionalInt.of(100), Gpu.sortThreshold(char.class));
              assertThrows(IllegalArgumentException.class, () -> Gpu.sortThreshold(boolean.class));
            });
  }

  @ParameterizedTest
  @EnumSource
  void capsOnMemoryAndThreadsHold(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=sort", "-Dgpu.memory=128k", "-Dgpu.threads=1")
        .run(
            () -> {
              Keys.assertSorts(Reason.DEVICE_MEMORY, int.class, 1_200_000);
              assertTrue(Gpu.lastDecision().orElseThrow().detail().contains("gpu.memory"));
              Keys.assertSorts(Reason.ENFORCED, int.class, 200_000);
              assertTrue(Gpu.lastDecision().orElseThrow().detail().contains("pieces"));
              assertTrue(
                  Thread.getAllStackTraces().keySet().stream()
                      .noneMatch(thread -> thread.getName().equals("offload-copy")));
            });
  }

  @Test
  void aJobBeyondThePinnedCapGoesToTheJvm() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enforce=sort", "-Dgpu.pinned= 4 MB")
        .run(
            () -> {
              Keys.assertSorts(Reason.HOST_MEMORY, long.class, 600_000);
              assertTrue(Gpu.lastDecision().orElseThrow().detail().contains("gpu.pinned"));
              Keys.assertSorts(Reason.ENFORCED, long.class, 200_000);
            });
  }

  @ParameterizedTest
  @EnumSource
  void devicesAreListedWithoutAnySetting(Backend backend) throws Exception {
    backend
        .jvm()
        .run(
            () -> {
              GpuDevice device = Gpu.devices().get(0);
              assertEquals(0, device.index());
              assertTrue(device.memoryBytes() > 1 << 30 && device.multiprocessors() > 0);
              assertTrue(device.computeCapability().matches("\\d+\\.\\d"));
              assertTrue(device.toString().contains(device.name()));
            });
  }

  @Test
  void aSortThatIsNotLookedAtIsStillDoneAndCounted() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              for (int call = 0; call < 8; call++) {
                GpuArrays.sort(new long[5000]);
              }
              Keys.assertSorts(Reason.CPU_FASTER, long.class, 5000);
              assertEquals(8, Gpu.callCount(Reason.PRESORTED));
              assertEquals(1, Gpu.callCount(Reason.CPU_FASTER));
            });
  }
}
