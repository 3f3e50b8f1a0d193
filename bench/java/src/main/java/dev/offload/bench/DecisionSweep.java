package dev.offload.bench;

import dev.offload.Gpu;
import java.util.List;
import java.util.Locale;

/**
 * Checks the planner's choices. For every type, distribution and size it times {@code Arrays.sort},
 * the enforced GPU, and {@code GpuArrays.sort} left to choose, and prints CSV.
 *
 * <p>Usage: {@code java -Dgpu.enable=sort ... DecisionSweep SIZE...}
 */
public final class DecisionSweep {
  /** Under this size the GPU cannot compete, and timing it would take most of the run. */
  private static final int SMALLEST_ON_GPU = 1000;

  private DecisionSweep() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    if (args.length == 0 || !Gpu.warmUp()) {
      System.err.println("usage: -Dgpu.enable=sort DecisionSweep SIZE..., on a host with a GPU");
      System.exit(2);
    }
    EnforcedCopy enforced = new EnforcedCopy();
    Batch.forEachWarmUp(
        List.of(KeyType.values()),
        (type, batch) -> {
          batch.nanosPerSort(type.arraysSort);
          batch.nanosPerSort(type.gpuArraysSort);
        });
    System.out.println("type,distribution,n,jdk_us,gpu_us,auto_us,reason,to_jdk,to_best,verdict");
    for (String size : args) {
      for (KeyType type : KeyType.values()) {
        for (Distribution distribution : Distribution.values()) {
          measure(type, distribution, (int) Double.parseDouble(size), enforced);
        }
      }
    }
  }

  private static void measure(
      KeyType type, Distribution distribution, int size, EnforcedCopy enforced)
      throws ReflectiveOperationException {
    boolean onGpu = size >= SMALLEST_ON_GPU;
    Comparison times =
        new Comparison(
            new Batch(type, distribution, size), type, onGpu ? enforced.sort(type) : null);
    times.runToVerdict();
    if (onGpu) {
      enforced.checkThatGpuRan();
    }
    System.out.printf(
        Locale.ROOT,
        "%s,%s,%d,%.3f,%.3f,%.3f,%s,%.2f,%.2f,%s%n",
        type,
        distribution,
        size,
        times.jdk() / 1e3,
        times.gpu() / 1e3,
        times.auto() / 1e3,
        Gpu.lastDecision().orElseThrow().reason().code(),
        times.auto() / times.jdk(),
        times.auto() / times.best(),
        times.verdict());
  }
}
