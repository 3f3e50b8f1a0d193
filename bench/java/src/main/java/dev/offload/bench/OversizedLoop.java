package dev.offload.bench;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Times a heavy parallel loop over a large array, to be run under the agent with and without {@code
 * gpu.memory}. Usage: {@code OversizedLoop DOUBLES}
 */
public final class OversizedLoop {
  private static final int CALLS = 4;
  private static final int ROUNDS = 64;

  private OversizedLoop() {}

  public static void main(String[] args) {
    double[] values = new double[Integer.parseInt(args[0])];
    double[] millis = new double[CALLS];
    for (int call = 0; call < CALLS; call++) {
      long start = System.nanoTime();
      IntStream.range(0, values.length).parallel().forEach(i -> values[i] = settle(values[i] + i));
      millis[call] = (double) (System.nanoTime() - start) / 1e6;
    }
    System.out.println(
        "oversized checksum="
            + Arrays.hashCode(values)
            + " first_ms="
            + millis[0]
            + " best_ms="
            + Arrays.stream(millis).min().orElseThrow());
  }

  private static double settle(double start) {
    double value = start;
    for (int round = 0; round < ROUNDS; round++) {
      value = value * 0.99 + 0.5;
    }
    return value;
  }
}
