package dev.offload.spark;

import dev.offload.Gpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/** The comparisons' cluster, which takes all the cores, and their reports. */
final class Timing {
  private static final int CORES_EACH =
      Math.max(1, Runtime.getRuntime().availableProcessors() / Cluster.EXECUTORS);
  static final int CORES = Cluster.EXECUTORS * CORES_EACH;

  private Timing() {}

  static JavaSparkContext start(boolean gpu, int mibEach, String... options) throws IOException {
    SparkConf settings =
        Cluster.settings(CORES_EACH, mibEach, options)
            .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    Path folder = Files.createDirectories(Cluster.BUILD.resolve("spark-work"));
    return new JavaSparkContext(gpu ? Cluster.withRealGpus(settings, folder) : settings);
  }

  static void print(String name, int runs, Runnable job) {
    double[] seconds = new double[runs];
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      job.run();
      seconds[run] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds, 1, runs);
    System.out.printf(
        "%s: first run %.2f s, later median %.2f s (%.2f to %.2f)%n",
        name, seconds[0], seconds[runs / 2], seconds[1], seconds[runs - 1]);
  }

  static void printCalls(JavaSparkContext spark) {
    Cluster.onEachCore(spark, Timing::callsByReason).stream()
        .distinct()
        .forEach(System.out::println);
  }

  private static String callsByReason() {
    return "  calls in executor %s: %s"
        .formatted(
            SparkEnv.get().executorId(),
            Gpu.metrics().getCallsByReason().entrySet().stream()
                .filter(e -> e.getValue() > 0)
                .toList());
  }
}
