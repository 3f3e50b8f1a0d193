package dev.offload.bench;

import dev.offload.Gpu;
import dev.offload.GpuArrays;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Times the one sort of a new JVM. Usage: {@code FirstCall jdk|parallel|offload SIZE} */
public final class FirstCall {
  private FirstCall() {}

  public static void main(String[] args) {
    boolean offload = args[0].equals("offload");
    int[] keys = new SplittableRandom(1).ints((long) Double.parseDouble(args[1])).toArray();
    long start = System.nanoTime();
    if (offload) {
      GpuArrays.sort(keys);
    } else if (args[0].equals("parallel")) {
      Arrays.parallelSort(keys);
    } else {
      Arrays.sort(keys);
    }
    double millis = (double) (System.nanoTime() - start) / 1e6;
    String reason = Gpu.lastDecision().map(decision -> decision.reason().code()).orElse("");
    System.out.printf("%s %s: %.1f ms %s%n", args[0], args[1], millis, reason);
  }
}
