package dev.offload.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A master process and a worker process on loopback, and a shell with Spark's commands. With no
 * GPU, the worker finds a host test device.
 */
final class Standalone {
  private static final int TIMEOUT_SECONDS = 180;
  private static final String SETTINGS =
      """
      spark.master.rest.enabled false
      spark.ui.enabled false
      spark.driver.host 127.0.0.1
      """;
  private static final String NVIDIA_SMI =
      """
      #!/bin/sh
      [ "$1" != -L ] || echo 'GPU 0: Host (UUID: GPU-00000001)'
      """;

  private final Path folder;
  private final ProcessBuilder shell = new ProcessBuilder().redirectErrorStream(true);
  private final Deque<Process> processes = new ArrayDeque<>();

  /** Commands run in the folder, and their JVMs get the options. */
  Standalone(Path folder, String settings, String javaOptions) throws IOException {
    this.folder = folder;
    Files.writeString(folder.resolve("spark-defaults.conf"), SETTINGS + settings);
    Map<String, String> environment = shell.directory(folder.toFile()).environment();
    environment.put("SPARK_CONF_DIR", folder.toString());
    environment.put("SPARK_LOCAL_DIRS", folder.toString());
    environment.put("SPARK_LOCAL_IP", "127.0.0.1");

    String distribution = environment.getOrDefault("SPARK_DISTRIBUTION", "");
    String path = Cluster.CHECKOUT.resolve("spark/src/test/bin").toString();
    if (!distribution.isEmpty()) {
      Path home = Path.of(distribution).toRealPath();
      environment.put("SPARK_HOME", home.toString());
      path = home.resolve("bin").toString();
    }
    String options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + javaOptions;
    if (!Cluster.hasGpu()) {
      Path mock = Files.writeString(folder.resolve("nvidia-smi"), NVIDIA_SMI);
      Files.setPosixFilePermissions(mock, PosixFilePermissions.fromString("rwx------"));
      path += File.pathSeparator + folder;
      options += " '" + Cluster.TEST_LIBRARY + "'";
      environment.put("OFFLOAD_TEST_DEVICES", "2");
    }
    environment.put("PATH", path + File.pathSeparator + environment.get("PATH"));
    environment.put("JAVA_TOOL_OPTIONS", options);
  }

  /** Returns the master's URL, once the worker has registered. */
  String start() throws IOException, InterruptedException {
    String daemon = "spark-class org.apache.spark.deploy.%s --host 127.0.0.1 -p 0 --webui-port 0";
    String url = serve(daemon.formatted("master.Master"), "Starting Spark master at (\\S+)\n");
    return serve(
        daemon.formatted("worker.Worker") + " --cores 8 --memory 1g --work-dir work " + url,
        "Successfully registered with master (\\S+)\n");
  }

  /** Returns the lines that a command printed. It must succeed. */
  List<String> run(String command) throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder, "command", ".log");
    Process process = launch(command, log);
    boolean ended = process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    String output = Files.readString(log);
    assertTrue(ended, output);
    assertEquals(0, process.exitValue(), output);
    return output.lines().toList();
  }

  /** The worker takes its executors with it. */
  void stop() throws InterruptedException {
    for (Process process : processes) {
      process.destroy();
      if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        process.destroyForcibly();
      }
    }
  }

  private String serve(String command, String ready) throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder, "daemon", ".log");
    Process process = launch(command, log);
    for (int tenths = 0; ; tenths++) {
      boolean ended = process.waitFor(100, TimeUnit.MILLISECONDS);
      String output = Files.readString(log);
      Matcher line = Pattern.compile(ready).matcher(output);
      assertTrue(!ended && tenths < 10 * TIMEOUT_SECONDS, output);
      if (line.find()) {
        return line.group(1);
      }
    }
  }

  private Process launch(String command, Path log) throws IOException {
    Process process =
        shell.command("bash", "-c", "exec " + command).redirectOutput(log.toFile()).start();
    processes.push(process);
    return process;
  }
}
