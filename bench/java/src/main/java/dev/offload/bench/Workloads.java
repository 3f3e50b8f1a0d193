package dev.offload.bench;

import dev.offload.GpuArrays;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs {@code Speed}, from the workloads beside this jar, in new JVMs. */
final class Workloads {
  static final Path BUILD = Launches.jarOf(Workloads.class).resolveSibling("");
  static final Path CLASSES = BUILD.resolve("workloads");

  /** A line such as {@code nbody checksum=1f best_ms=2.5}. */
  record Job(String name, Map<String, String> figures) {
    static List<Job> parse(String output) {
      return output.lines().map(Job::parseLine).toList();
    }

    private static Job parseLine(String line) {
      String[] words = line.split("[ =]", -1);
      Map<String, String> figures = new HashMap<>();
      for (int i = 1; i + 1 < words.length; i += 2) {
        figures.put(words[i], words[i + 1]);
      }
      return new Job(words[0], figures);
    }

    double millis(String figure) {
      return Double.parseDouble(get(figure));
    }

    void requireSameResult(Job other) {
      if (!get("checksum").equals(other.get("checksum"))) {
        throw new IllegalStateException("the checksums differ: " + this + " and " + other);
      }
    }

    private String get(String figure) {
      return Objects.requireNonNull(figures.get(figure), () -> this + " has no " + figure);
    }
  }

  private Workloads() {}

  /** Under the launcher, with no kernel cache, and with this JVM's {@code gpu.*} properties. */
  static List<Job> withAgentUnder(List<String> launcher, List<String> jobs, String... options)
      throws IOException, InterruptedException {
    List<String> all = new ArrayList<>();
    all.add("-javaagent:" + Launches.jarOf(GpuArrays.class));
    all.add("-Dgpu.enable=all");
    all.add("-Dgpu.cache=off");
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("gpu.")) {
        all.add("-D" + name + "=" + System.getProperty(name));
      }
    }
    all.addAll(List.of(options));
    ProcessBuilder command = Launches.java(all, CLASSES, "Speed");
    command.command().addAll(0, launcher);
    command.command().add(String.valueOf(scale()));
    command.command().addAll(jobs);
    return Job.parse(Launches.launch(command).output());
  }

  /** Speed's scale, from {@code -Dscale}. 0 is a smoke test. */
  static int scale() {
    return Integer.getInteger("scale", 1);
  }
}
