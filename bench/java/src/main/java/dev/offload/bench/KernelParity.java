package dev.offload.bench;

import dev.offload.bench.Workloads.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compares the kernels generated for three jobs of {@code Speed 1} with the same loops in CUDA,
 * from {@code offload-kernel-peers}, without transfers. The checksums must be equal.
 *
 * <p>The peer's time is its best. The generated kernel's is the median, since the host's clock
 * times it, and a thread that wakes late from the upload makes it look too short.
 */
public final class KernelParity {
  private static final Pattern KERNEL_TIME = Pattern.compile(", kernel ([\\d.]+) ms");

  private KernelParity() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path peers = Workloads.BUILD.resolve("bin/offload-kernel-peers");
    Path trace = Files.createTempFile("offload-trace", ".jsonl");
    trace.toFile().deleteOnExit();
    System.out.println("job,generated_median_ms,cuda_best_ms,generated_over_cuda");
    for (Job peer : Job.parse(Launches.launch(new ProcessBuilder(peers.toString())).output())) {
      List<Job> ran =
          Workloads.withAgent(
              List.of(peer.name()), "-Dreps=5", "-Dgpu.enforce=all", "-Dgpu.trace=" + trace);
      peer.requireSameResult(ran.get(0));
      Samples times = new Samples();
      Files.readAllLines(trace).forEach(decision -> times.add(kernelMillis(decision)));
      double generated = times.median();
      double direct = peer.millis("kernel_ms");
      System.out.printf(
          Locale.ROOT, "%s,%.3f,%.3f,%.2f%n", peer.name(), generated, direct, generated / direct);
    }
  }

  private static double kernelMillis(String decision) {
    Matcher time = KERNEL_TIME.matcher(decision);
    if (!time.find()) {
      throw new IllegalStateException("no kernel ran: " + decision);
    }
    return Double.parseDouble(time.group(1));
  }
}
