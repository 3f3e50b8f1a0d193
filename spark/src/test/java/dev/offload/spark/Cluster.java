package dev.offload.spark;

import dev.offload.Gpu;
import dev.offload.GpuDevice;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.reflect.ClassTag$;

/** Spark's standalone master and one worker in this JVM, with two executor processes. */
final class Cluster {
  static final int EXECUTORS = 2;
  static final Path BUILD = Path.of(System.getProperty("offload.build", "build")).toAbsolutePath();
  static final Path CHECKOUT = Path.of(System.getProperty("offload.checkout", "")).toAbsolutePath();
  static final String AGENT = "-javaagent:" + BUILD.resolve("offload.jar");
  static final String TEST_LIBRARY = "-Dgpu.library=" + BUILD.resolve("lib/liboffload-jni-test.so");

  interface Probe<T> extends Supplier<T>, Serializable {}

  private Cluster() {}

  static boolean hasGpu() {
    return Gpu.devices().stream().anyMatch(device -> device.problem().isEmpty());
  }

  /** The options are the executors'. */
  static SparkConf settings(int coresEach, int mibEach, String... options) {
    List<String> all = new ArrayList<>(List.of(options));
    all.add("--enable-native-access=ALL-UNNAMED");
    return new SparkConf()
        .setAppName("offload")
        .setMaster("local-cluster[1,%d,%d]".formatted(EXECUTORS * coresEach, EXECUTORS * mibEach))
        .set("spark.executor.cores", Integer.toString(coresEach))
        .set("spark.executor.memory", mibEach + "m")
        .set("spark.executor.extraClassPath", System.getProperty("offload.classes", ""))
        .set(
            "spark.executor.extraJavaOptions",
            all.stream().collect(Collectors.joining("\" \"", "\"", "\"")))
        .set("spark.plugins", OffloadPlugin.class.getName())
        .set("spark.scheduler.minRegisteredResourcesRatio", "1")
        .set("spark.cores.max", Integer.toString(EXECUTORS * coresEach))
        .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "120s")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.ui.enabled", "false");
  }

  /**
   * Gives the worker a GPU for each executor. One real card serves as two, under both its names.
   */
  static SparkConf withRealGpus(SparkConf settings, Path folder) throws IOException {
    List<GpuDevice> cards = Gpu.devices();
    String lastUuid = String.valueOf(cards.get(cards.size() - 1).properties().get("uuid"));
    return withGpus(settings, folder, List.of("0", lastUuid));
  }

  static SparkConf withGpus(SparkConf settings, Path folder, List<String> addresses)
      throws IOException {
    String quoted = addresses.stream().collect(Collectors.joining("\",\"", "\"", "\""));
    Path file = folder.resolve("resources.json");
    Files.writeString(
        file,
        """
        [{"id": {"componentName": "spark.worker", "resourceName": "gpu"}, "addresses": [%s]}]
        """
            .formatted(quoted));
    double share = 1.0 / settings.getInt("spark.executor.cores", 1);
    return settings
        .set("spark.worker.resourcesFile", file.toString())
        .set("spark.worker.resource.gpu.amount", Integer.toString(addresses.size()))
        .set("spark.executor.resource.gpu.amount", "1")
        .set("spark.task.resource.gpu.amount", Double.toString(share));
  }

  /** Runs the probe on every core of every executor at once. */
  static <T> List<T> onEachCore(JavaSparkContext spark, Probe<T> probe) {
    int cores = spark.getConf().getInt("spark.cores.max", 0);
    AtBarrier<T> task = new AtBarrier<>(probe);
    return spark
        .parallelize(Collections.nCopies(cores, 0), cores)
        .rdd()
        .barrier()
        .mapPartitions(task, false, ClassTag$.MODULE$.<T>apply(Object.class))
        .toJavaRDD()
        .collect();
  }

  private record AtBarrier<T>(Probe<T> probe)
      implements scala.Function1<scala.collection.Iterator<Integer>, scala.collection.Iterator<T>>,
          Serializable {
    @Override
    public scala.collection.Iterator<T> apply(scala.collection.Iterator<Integer> once) {
      return once.map(unused -> probe.get());
    }
  }
}
