package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SortTest {
  @ParameterizedTest
  @EnumSource
  void randomArraysAndRangesSortAsInTheJdk(Backend backend) throws Exception {
    backend.jvm("-Dgpu.enforce=sort").run(() -> sortRandomCases(30));
  }

  private static void sortRandomCases(int seeds) {
    for (Class<?> type : Keys.TYPES) {
      for (int seed = 0; seed < seeds; seed++) {
        SplittableRandom random = new SplittableRandom(seed);
        int count = 1 + random.nextInt(1 << (20 - 20 * seed / seeds));
        int from = random.nextBoolean() ? 0 : random.nextInt(100);
        int length = from + count + (random.nextBoolean() ? 0 : random.nextInt(100));
        long mask = random.longs(3).reduce(-1, (a, b) -> a & b);
        Object array =
            switch (seed % 5) {
              case 0 -> Keys.of(type, length, i -> random.nextLong() & mask);
              case 1 -> Keys.of(type, length, i -> mask - i);
              default -> Keys.random(type, length, random);
            };
        assertTrue(Keys.checkedSort(array, from, from + count).ranOnGpu(), "seed " + seed);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void checkedJniFindsNothingAndLosesNothing(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=sort", "-Xcheck:jni", "-Dgpu.pinned=32m")
            .run(
                () -> {
                  assertFalse(Gpu.devices().isEmpty());
                  sortRandomCases(4);
                  GpuArrays.sort(new long[5_000_000]);
                  assertEquals(1, Gpu.callCount(Reason.HOST_MEMORY));
                });
    assertEquals("", output);
  }

  @ParameterizedTest
  @CsvSource({"HOST,-Xshare:auto", "HOST,-Xcheck:jni", "CUDA,-Xshare:auto", "CUDA,-Xcheck:jni"})
  void timestampsCrossTheLinkNarrow(Backend backend, String option) throws Exception {
    ChildJvm jvm = backend.jvmWithFaults("-Dgpu.enforce=sort", option);
    assertEquals("", jvm.run(SortTest::sortTimestamps));
  }

  private static void sortTimestamps() {
    int count = 4_200_000;
    long[] keys = new SplittableRandom(1).longs(count + 5, 1L << 40, (1L << 40) + count).toArray();
    ByteBuffer memory = ByteBuffer.allocateDirect(1 + count * Long.BYTES);
    LongBuffer atOddAddress = memory.position(1).order(ByteOrder.nativeOrder()).asLongBuffer();
    atOddAddress.put(0, keys, 3, count);

    assertTrue(Keys.checkedSort(keys, 3, 3 + count).ranOnGpu());
    GpuArrays.sort(atOddAddress);
    assertEquals(LongBuffer.wrap(keys, 3, count), atOddAddress);
    assertEquals(2, Gpu.callCount(Reason.ENFORCED));
    assertEquals(0.5, TestDevice.takeBytesUp() / (2.0 * count * Long.BYTES), 0.05);
  }

  @ParameterizedTest
  @EnumSource
  void specialFloatsAreRightAtTheThresholdAndAcrossBorders(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=sort", "-Dgpu.threshold=3000")
        .run(
            () -> {
              for (Class<?> type : new Class<?>[] {float.class, double.class}) {
                Keys.assertSorts(Reason.BELOW_THRESHOLD, type, 2999);
                Keys.assertSorts(Reason.ABOVE_THRESHOLD, type, 3000);
                for (int border = 1 << 12; border <= 1 << 18; border *= 2) {
                  for (int length = border - 1; length <= border + 1; length++) {
                    Keys.assertSorts(Reason.ABOVE_THRESHOLD, type, length);
                  }
                }
                Object onlyNans = Keys.of(type, 50_000, i -> -1L - i % 100);
                assertTrue(Keys.checkedSort(onlyNans, 0, 50_000).ranOnGpu());
              }
            });
  }

  @Test
  void badArgumentsThrowWhatTheJdkThrows() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enforce=sort")
        .run(
            () -> {
              int min = Integer.MIN_VALUE;
              int max = Integer.MAX_VALUE;
              int[][] ranges = {{5, 4}, {-1, 3000}, {0, 3001}, {-1, -2}, {min, max}, {max, min}};
              for (Class<?> type : Keys.TYPES) {
                Object array = Keys.of(type, 3000, i -> -i);
                for (int[] range : ranges) {
                  assertEquals(
                      thrownBy(Arrays.class, array, range),
                      thrownBy(GpuArrays.class, array, range));
                }
              }
              assertThrows(NullPointerException.class, () -> GpuArrays.sort((int[]) null));
              assertThrows(NullPointerException.class, () -> GpuArrays.sort((char[]) null, 1, 0));
              assertTrue(Gpu.lastDecision().isEmpty());
              Keys.assertSorts(Reason.TOO_SMALL, int.class, 0);
            });
  }

  private static String thrownBy(Class<?> owner, Object array, int[] range) {
    return assertThrows(RuntimeException.class, () -> Keys.sort(owner, array, range)).toString();
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void moreThanTwoGibibytesSort(Backend backend) throws Exception {
    assumeMemory(16);
    backend
        .jvm("-Dgpu.enforce=sort", "-Xmx4g")
        .run(() -> LargeKeys.fillAndSortOnGpu(new long[(1 << 28) + 1], 1));
  }

  @Test
  void theLargestIntArraysSort() throws Exception {
    ChildJvm jvm = Backend.CUDA.jvm("-Dgpu.enforce=sort", "-Xmx16g");
    assumeMemory(48);
    assumeTrue(Gpu.devices().get(0).memoryBytes() > 20L << 30, "needs 20 GiB on the GPU");
    jvm.run(
        () -> {
          LargeKeys.fillAndSortOnGpu(new int[(1 << 30) + 1], 1);
          LargeKeys.fillAndSortOnGpu(new int[Integer.MAX_VALUE - 8], 2);
        });
  }

  @Test
  void moreThanFourGibibytesSortInPieces() throws Exception {
    ChildJvm jvm = Backend.CUDA.jvm("-Dgpu.enforce=sort", "-Dgpu.memory=1g", "-Xmx8g");
    assumeMemory(24);
    jvm.run(
        () -> {
          LargeKeys.fillAndSortOnGpu(new int[(1 << 30) + 1], 1);
          assertTrue(Gpu.lastDecision().orElseThrow().detail().contains("pieces"));
        });
  }

  @Test
  void theOtherOperationsTakeTheLargestArrays() throws Exception {
    ChildJvm jvm = Backend.CUDA.jvm("-Dgpu.enforce=sort", "-Xmx16g");
    assumeMemory(48);
    jvm.run(
        () -> {
          byte[] keys = new byte[Integer.MAX_VALUE - 8];
          int last = keys.length - 1;
          keys[5] = 2;
          keys[last - 1] = 1;
          keys[last] = -1;
          assertArrayEquals(new byte[] {2, 1, 0}, GpuArrays.topK(keys, 3));
          assertEquals(1, GpuArrays.select(keys, last - 1));
          int[] order = GpuArrays.argsort(keys);
          assertEquals(List.of(last, last - 1, 5), List.of(order[0], order[last - 1], order[last]));
          assertTrue(
              IntStream.range(1, last - 1)
                  .parallel()
                  .allMatch(i -> order[i] == (i <= 5 ? i - 1 : i)));
          GpuArrays.sortSegments(keys, new int[] {0, 1 << 30, keys.length});
          assertArrayEquals(
              new byte[] {2, -1, 1}, new byte[] {keys[(1 << 30) - 1], keys[1 << 30], keys[last]});
          assertEquals(4, Gpu.callCount(Reason.ENFORCED));
        });
  }

  private static void assumeMemory(long gibibytes) {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    assumeTrue(system.getTotalMemorySize() > gibibytes << 30, "needs " + gibibytes + " GiB");
  }
}
