package dev.offload.bench;

import dev.offload.Gpu;
import dev.offload.GpuArrays;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Times the one sort of a new JVM. Usage: {@code FirstCall jdk|offload SIZE} */
public final class FirstCall {
  private FirstCall() {}

  public static void main(String[] args) {
    boolean jdk = args[0].equals("jdk");
    int[] keys = new SplittableRandom(1).ints((long) Double.parseDouble(args[1])).toArray();
    long start = System.nanoTime();
    if (jdk) {
      Arrays.sort(keys);
    } else {
      GpuArrays.sort(keys);
    }
    double millis = (double) (System.nanoTime() - start) / 1e6;
    String reason = jdk ? "" : Gpu.lastDecision().orElseThrow().reason().code();
    System.out.printf("%s %s: %.1f ms %s%n", args[0], args[1], millis, reason);
  }
}
