package dev.offload.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.offload.Gpu;
import dev.offload.GpuDevice;
import dev.offload.Reason;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;

/** The plugin and the sort on two executor processes. */
class ClusterTest {
  @TempDir Path folder = Path.of("");

  private record Executor(String id, long pid, List<Integer> gpus, long gpuCalls)
      implements Serializable {
    static Executor here() {
      return new Executor(
          SparkEnv.get().executorId(),
          ProcessHandle.current().pid(),
          Gpu.devices().stream().filter(d -> d.problem().isEmpty()).map(GpuDevice::index).toList(),
          Gpu.metrics().getGpuCalls());
    }
  }

  private static SparkConf onThreeHostDevices(String... options) {
    // The last two shorten the executors' start.
    Stream<String> usual =
        Stream.of(Cluster.TEST_LIBRARY, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    return Cluster.settings(
            1, 1024, Stream.concat(usual, Stream.of(options)).toArray(String[]::new))
        .setExecutorEnv("OFFLOAD_TEST_DEVICES", "3");
  }

  @Test
  void eachExecutorUsesItsOwnDeviceUnderTheAgent() throws Exception {
    SparkConf settings =
        onThreeHostDevices(Cluster.AGENT, "-Dgpu.enable=all", "-Dgpu.threshold=10000");
    List<Executor> executors =
        sortsOnGpusAndReports(Cluster.withGpus(settings, folder, List.of("1", "GPU-00000002")));
    assertEquals(
        Set.of(List.of(1), List.of(2)),
        executors.stream().map(Executor::gpus).collect(Collectors.toSet()));
  }

  @Test
  void bothExecutorsSortOnARealGpu() throws Exception {
    assumeTrue(Cluster.hasGpu(), "no GPU");
    SparkConf settings = Cluster.settings(1, 1024, "-Dgpu.enforce=sort");
    for (Executor executor : sortsOnGpusAndReports(Cluster.withRealGpus(settings, folder))) {
      assertEquals(1, executor.gpus.size());
      String memory = "device.%d.memoryUsedBytes".formatted(executor.gpus.get(0));
      assertTrue(mostReported(executor, memory) > 0);
    }
  }

  @Test
  void anExecutorThatWasAssignedNoGpuTakesNone() {
    SparkConf settings =
        onThreeHostDevices("-Dgpu.enforce=sort")
            .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    try (JavaSparkContext spark = new JavaSparkContext(settings)) {
      assertAgreesWithSortBy(spark);
      assertPairsSortStably(spark);
      assertEquals(List.of(0L, 0L), Cluster.onEachCore(spark, () -> Gpu.metrics().getGpuCalls()));
      assertEquals(
          List.of(true, true),
          Cluster.onEachCore(spark, () -> Gpu.callCount(Reason.NO_DEVICE) > 0));
    }
  }

  private List<Executor> sortsOnGpusAndReports(SparkConf settings) throws Exception {
    String sink = "spark.metrics.conf.executor.sink.csv.";
    settings
        .set(sink + "class", "org.apache.spark.metrics.sink.CsvSink")
        .set(sink + "period", "1")
        .set(sink + "directory", folder.toString())
        .set("spark.metrics.namespace", "test");
    List<Executor> executors;
    try (JavaSparkContext spark = new JavaSparkContext(settings)) {
      assertAgreesWithSortBy(spark);
      assertPairsSortStably(spark);
      executors = Cluster.onEachCore(spark, Executor::here);
      assertNotEquals(executors.get(0).pid, executors.get(1).pid);
      for (Executor executor : executors) {
        assertNotEquals(ProcessHandle.current().pid(), executor.pid);
        assertTrue(executor.gpuCalls > 0, executor::toString);
        for (int i = 0; i < 300 && mostReported(executor, "gpuCalls") != executor.gpuCalls; i++) {
          Thread.sleep(100);
        }
        assertEquals(executor.gpuCalls, mostReported(executor, "gpuCalls"));
        assertTrue(mostReported(executor, "bytesUploaded") > 0);
        assertEquals(0, mostReported(executor, "fallBacks"));
        assertEquals(0, mostReported(executor, "calls.device-fault"));
      }
    }
    // An executor writes a last report as it exits, into the folder that JUnit is about to delete.
    for (Executor executor : executors) {
      ProcessHandle.of(executor.pid)
          .ifPresent(process -> process.onExit().orTimeout(2, TimeUnit.MINUTES).join());
    }
    return executors;
  }

  /** The greatest value that Spark's own sink has written, or -1. */
  private long mostReported(Executor executor, String metric) throws IOException {
    String name = "test.%s.plugin.%s.%s.csv";
    Path file = folder.resolve(name.formatted(executor.id, OffloadPlugin.class.getName(), metric));
    List<String> rows = Files.exists(file) ? Files.readAllLines(file) : List.of();
    return rows.stream()
        .skip(1)
        .mapToLong(row -> (long) Double.parseDouble(row.split(",", -1)[1]))
        .max()
        .orElse(-1);
  }

  private static void assertAgreesWithSortBy(JavaSparkContext spark) {
    JavaRDD<long[]> blocks =
        spark
            .parallelize(IntStream.range(0, 12).boxed().toList(), 6)
            .map(seed -> new Random(seed).longs(10_000).toArray());
    List<long[]> sorted = GpuRdds.sort(blocks, long[].class, 4).collect();
    List<Long> bySpark =
        blocks.flatMap(block -> Arrays.stream(block).iterator()).sortBy(k -> k, true, 4).collect();
    assertEquals(4, sorted.size());
    assertArrayEquals(
        bySpark.stream().mapToLong(Long::longValue).toArray(),
        sorted.stream().flatMapToLong(Arrays::stream).toArray());
  }

  /** An executor reads its own slices first, so they do not arrive in the input's order. */
  private static void assertPairsSortStably(JavaSparkContext spark) {
    JavaPairRDD<int[], int[]> blocks =
        spark
            .parallelize(IntStream.range(0, 12).boxed().toList(), 6)
            .map(n -> IntStream.range(10_000 * n, 10_000 * (n + 1)).toArray())
            .mapToPair(ids -> new Tuple2<>(Arrays.stream(ids).map(id -> id % 7).toArray(), ids));
    List<int[]> sorted = GpuRdds.sortPairs(blocks, int[].class, int[].class, 4).values().collect();
    assertEquals(
        IntStream.range(0, 120_000).boxed().sorted(Comparator.comparing(id -> id % 7)).toList(),
        sorted.stream().flatMapToInt(Arrays::stream).boxed().toList());
  }
}
