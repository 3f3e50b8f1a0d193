package dev.offload.bench;

import dev.offload.GpuArrays;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Prices options on a binomial tree, each in a scratch {@code double[]} whose length is known only
 * at run time. Nearly all of the kernel's accesses go there, so {@code offload profile} shows how
 * such arrays coalesce. The results must be the JVM's.
 *
 * <p>Usage: {@code offload profile -- java -Dgpu.enforce=elementwise ... ScratchArray OPTIONS
 * STEPS}
 */
public final class ScratchArray {
  private static final double UP = 1.02;
  private static final double CHANCE_OF_UP = 1 / (1 + UP);

  private ScratchArray() {}

  public static void main(String[] args) {
    double[] strikes = new SplittableRandom(1).doubles(Long.parseLong(args[0]), 0.5, 1.5).toArray();
    int steps = Integer.parseInt(args[1]);
    double[] prices = new double[strikes.length];
    GpuArrays.map(strikes, prices, strike -> callPrice(strike, steps));
    Stopwatch.requireGpu();
    double[] expected = Arrays.stream(strikes).map(strike -> callPrice(strike, steps)).toArray();
    if (!Arrays.equals(expected, prices)) {
      throw new IllegalStateException("the results differ");
    }
  }

  private static double callPrice(double strike, int steps) {
    double[] values = new double[steps + 1];
    double spot = 1;
    for (int step = 0; step < steps; step++) {
      spot /= UP;
    }
    for (int node = 0; node <= steps; node++) {
      values[node] = Math.max(0, spot - strike);
      spot *= UP * UP;
    }
    for (int nodes = steps; nodes > 0; nodes--) {
      for (int node = 0; node < nodes; node++) {
        values[node] = CHANCE_OF_UP * values[node + 1] + (1 - CHANCE_OF_UP) * values[node];
      }
    }
    return values[0];
  }
}
