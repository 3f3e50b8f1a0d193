package dev.offload.bench;

import dev.offload.Gpu;
import java.util.Locale;

/**
 * Times a hooked {@code Arrays.sort} of random ints against {@code GpuArrays.sort}.
 *
 * <p>Usage: {@code java -javaagent:offload.jar -Dgpu.enable=sort ... AgentLargeSort [SIZE]}
 */
public final class AgentLargeSort {
  private AgentLargeSort() {}

  public static void main(String[] args) {
    Hook.require("AgentLargeSort [SIZE]");
    int size = (int) Double.parseDouble(args.length == 0 ? "1e8" : args[0]);
    Batch batch = new Batch(KeyType.INT, Distribution.UNIFORM, size);
    Duel times =
        new Duel(
            () -> batch.nanosPerSort(KeyType.INT.gpuArraysSort),
            () -> batch.nanosPerSort(KeyType.INT.arraysSort));
    times.run(5, 31, 2_000_000_000L);
    System.out.println("n,gpu_arrays_ms,hooked_ms,reason,ratio");
    System.out.printf(
        Locale.ROOT,
        "%d,%.3f,%.3f,%s,%.3f%n",
        size,
        times.reference() / 1e6,
        times.hooked() / 1e6,
        Gpu.lastDecision().orElseThrow().reason().code(),
        times.hooked() / times.reference());
  }
}
