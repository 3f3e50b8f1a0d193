package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that the GPU runs one shard after another, as they are too large or too long for one. */
class LargeCallsTest extends AgentFixture {
  private static final int COUNT = 3_000_000;

  private static void assertAllOnGpuInShards() {
    Decision decision = Decided.last();
    assertEquals(Reason.ENFORCED, decision.reason(), decision::toString);
    assertEquals(decision.elementCount(), decision.gpuElementCount(), decision::toString);
    Decided.assertDetailHas(" shards, and left 0 to the JVM");
  }

  @ParameterizedTest
  @CsvSource({"HOST,memory", "HOST,pinned", "CUDA,memory", "CUDA,pinned"})
  void dataLargerThanTheCapGoesThroughInShards(Backend backend, String cap) throws Exception {
    backend
        .jvm(AGENT, "-Dgpu.enforce=all", "-Dgpu." + cap + "=8m")
        .run(
            () -> {
              int[] in = IntStream.range(0, COUNT).map(i -> (i * 31) >>> 3).toArray();
              int[] out = new int[COUNT];
              IntStream.range(1, COUNT - 1)
                  .parallel()
                  .forEach(i -> out[i] += in[i - 1] + in[i + 1]);
              assertAllOnGpuInShards();
              assertArrayEquals(
                  IntStream.range(0, COUNT)
                      .map(i -> i % (COUNT - 1) == 0 ? 0 : in[i - 1] + in[i + 1])
                      .toArray(),
                  out);

              int[] odd = IntStream.of(in).parallel().filter(x -> x % 2 == 1).toArray();
              assertAllOnGpuInShards();
              assertArrayEquals(IntStream.of(in).filter(x -> x % 2 == 1).toArray(), odd);

              assertEquals(IntStream.of(in).sum() + 5, GpuArrays.reduce(in, 5, Integer::sum));
              assertAllOnGpuInShards();

              int[][] rows = new int[3000][];
              Arrays.setAll(rows, i -> Arrays.copyOfRange(in, i * 1000, i * 1000 + 1000));
              long[] sums =
                  IntStream.range(1, 3000)
                      .parallel()
                      .mapToLong(i -> (long) rows[i - 1][0] + rows[i][999]++)
                      .toArray();
              assertAllOnGpuInShards();
              for (int i = 1; i < 3000; i++) {
                assertEquals((long) in[i * 1000 - 1000] + in[i * 1000 + 999], sums[i - 1]);
                assertEquals(in[i * 1000 + 999] + 1, rows[i][999]);
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void dataThatEveryElementMayReadMustFit(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=all", "-Dgpu.memory=8m")
        .run(
            () -> {
              int[] table = IntStream.range(0, COUNT).toArray();
              Decided.setAll(Reason.DEVICE_MEMORY, 5000, i -> table[i * i % COUNT]);
              Decided.assertDetailHas("raise gpu.memory");
              Decided.run(Reason.DEVICE_MEMORY, () -> GpuArrays.prefixSum(table));
              assertEquals(IntStream.range(0, COUNT).sum(), table[COUNT - 1]);
            });
  }

  /** The device arrays fit, but not beside a copy of what the whole call writes. */
  @ParameterizedTest
  @EnumSource
  void deviceArraysAreWrittenShardByShard(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=all", "-Dgpu.memory=16m")
        .run(
            () -> {
              try (DeviceArray.OfInt a = DeviceArray.of(IntStream.range(0, COUNT).toArray())) {
                GpuArrays.forEach(COUNT, i -> a.set(i, a.get(i) * 3));
                assertAllOnGpuInShards();
                assertArrayEquals(IntStream.range(0, COUNT).map(i -> i * 3).toArray(), a.toArray());
              }
            });
  }

  /** As one launch, the kernel would take some seconds. */
  @Test
  @OnOneJdk
  void aCardWithAWatchdogGetsShortLaunches() throws Exception {
    Backend.HOST
        .jvm(AGENT, "-Dgpu.enforce=all")
        .env("OFFLOAD_TEST_WATCHDOG", "1")
        .run(
            () -> {
              int sum = IntStream.range(0, 2 * COUNT).parallel().map(SlowJvm::slowly).sum();
              assertAllOnGpuInShards();
              assertEquals(IntStream.range(0, 2 * COUNT).map(SlowJvm::quickly).sum(), sum);
            });
  }

  /** The kernel would take years. */
  @ParameterizedTest
  @EnumSource
  void anExitStopsARunningKernel(Backend backend) throws Exception {
    backend
        .jvmWithFaults("-Dgpu.enforce=all")
        .expectingExit(7)
        .run(
            () -> {
              int[] rounds = {1};
              Runnable call =
                  () -> GpuArrays.setAll(new int[1 << 20], i -> SlowJvm.spin(i, rounds[0]));
              Decided.run(Reason.ENFORCED, call);
              rounds[0] = Integer.MAX_VALUE;
              TestDevice.takeBytesUp();
              new Thread(call).start();
              while (TestDevice.takeBytesUp() == 0) {
                Thread.sleep(50);
              }
              System.exit(7);
            });
  }
}
