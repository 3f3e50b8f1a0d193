package dev.offload.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/spark.md as they stand there, but for the master and /opt/offload. */
class SubmitTest {
  private static final String DOCUMENTED_MASTER = "spark://HOST:7077";
  private static final List<String> SORTS = List.of("sort", "sortPairs");
  private static final List<String> SORTS_AND_STREAMS =
      List.of("sort", "sortPairs", "stream", "objects", "serializableLambdas");

  @TempDir static Path folder = Path.of("");
  private static @Nullable Standalone cluster;
  private static String master = "";

  @BeforeAll
  static void start() throws Exception {
    for (String name : List.of("offload", "offload-spark")) {
      Path jar = Path.of("java", name, name + ".jar");
      copy(Cluster.BUILD.resolve(jar), folder.resolve("build").resolve(jar));
      copy(Cluster.BUILD.resolve(jar), folder.resolve(jar.getFileName()));
    }
    copy(Cluster.CHECKOUT.resolve("spark/find-gpus"), folder.resolve("find-gpus"));
    packApp(folder.resolve("app.jar"));
    // So that a call's side does not depend on timing.
    cluster = new Standalone(folder, documented("Workers"), "-Dgpu.threshold=10000");
    master = cluster.start();
  }

  @AfterAll
  static void stop() throws InterruptedException {
    if (cluster != null) {
      cluster.stop();
    }
  }

  @Test
  void sortsRunOnTheGpu() throws Exception {
    assertEquals(SORTS, jobsOnGpu(onOurMaster(documented("Submitting a job"))));
  }

  @Test
  void unchangedStreamsRunOnTheGpuUnderTheAgent() throws Exception {
    assertEquals(SORTS_AND_STREAMS, jobsOnGpu(onOurMaster(documented("Parallel streams"))));
  }

  @Test
  void localModeNeedsNoCluster() throws Exception {
    String command = documented("Local mode");
    assertTrue(command.contains("--master 'local["), command);
    assertEquals(SORTS_AND_STREAMS, jobsOnGpu(command));
  }

  private static String onOurMaster(String command) {
    assertTrue(command.contains("--master " + DOCUMENTED_MASTER), command);
    return command.replace(DOCUMENTED_MASTER, master);
  }

  private static List<String> jobsOnGpu(String command) throws Exception {
    return Objects.requireNonNull(cluster).run(command).stream()
        .filter(line -> line.startsWith(SubmittedApp.ON_GPU))
        .map(line -> line.substring(SubmittedApp.ON_GPU.length()))
        .toList();
  }

  /** The first block of code under a heading. */
  private static String documented(String heading) throws IOException {
    String page = Files.readString(Cluster.CHECKOUT.resolve("docs/spark.md"));
    Matcher block = Pattern.compile("(?s)## " + heading + "\n.*?```\\w+\n(.*?)```").matcher(page);
    assertTrue(block.find(), heading);
    return block.group(1).replace("/opt/offload", folder.toString());
  }

  private static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
  }

  private static void packApp(Path jar) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, SubmittedApp.class.getName());
    Path classes = Cluster.BUILD.resolve("java/offload-spark/test-classes");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        DirectoryStream<Path> files =
            Files.newDirectoryStream(classes.resolve("dev/offload/spark"), "SubmittedApp*")) {
      for (Path file : files) {
        out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
        Files.copy(file, out);
      }
    }
  }
}
