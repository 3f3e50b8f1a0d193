package dev.offload.bench;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.offload.bench.Workloads.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Compares the kernels generated for three jobs of {@code Speed 1} with the same loops in CUDA,
 * from {@code offload-kernel-peers}, without transfers. The checksums must be equal.
 *
 * <p>The peer's time is its best. A generated kernel runs in shards, so {@code offload profile}
 * gives two bounds for its mean: the call's kernel phase leaves out what hides behind the upload,
 * and the sum of its launches counts twice the time for which two run at once.
 */
public final class KernelParity {
  private KernelParity() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path peers = Workloads.BUILD.resolve("bin/offload-kernel-peers");
    Path report = Files.createTempFile("offload-profile", ".json");
    report.toFile().deleteOnExit();
    String command = Workloads.BUILD.resolve("bin/offload").toString();
    List<String> profiler =
        List.of(command, "profile", "--as-is", "--no-counters", "--json", "-o", "" + report, "--");
    System.out.println("job,generated_least_ms,generated_most_ms,cuda_best_ms");
    for (Job peer : Job.parse(Launches.launch(new ProcessBuilder(peers.toString())).output())) {
      List<Job> ran =
          Workloads.withAgentUnder(
              profiler, List.of(peer.name()), "-Dreps=5", "-Dgpu.enforce=streams");
      peer.requireSameResult(ran.get(0));
      JsonObject site = busiestSite(report);
      int calls = site.get("gpu_calls").getAsInt();
      System.out.printf(
          Locale.ROOT,
          "%s,%.3f,%.3f,%.3f%n",
          peer.name(),
          site.get("kernel_ms").getAsDouble() / calls,
          launchesMillis(site) / calls,
          peer.millis("kernel_ms"));
    }
  }

  private static JsonObject busiestSite(Path report) throws IOException {
    JsonObject root = JsonParser.parseString(Files.readString(report)).getAsJsonObject();
    return root.getAsJsonArray("sites").get(0).getAsJsonObject();
  }

  private static double launchesMillis(JsonObject site) {
    for (JsonElement entry : site.getAsJsonArray("kernels")) {
      JsonObject kernel = entry.getAsJsonObject();
      if (kernel.get("kernel").getAsString().equals("java_run")) {
        return kernel.get("launches_ms").getAsDouble();
      }
    }
    throw new IllegalStateException("no kernel ran: " + site);
  }
}
