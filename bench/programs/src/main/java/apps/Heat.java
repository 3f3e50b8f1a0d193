package apps;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import timing.Job;

/** Physics: explicit 2-D heat equation on double[][] with a buffer swap per step. */
final class Heat implements Job<String> {
  private static final double ALPHA = .2;
  private final int n;
  private final int steps;
  private double[][] current;
  private double[][] next;

  Heat(double scale) {
    n = scale == 0 ? 64 : 4096;
    steps = Scale.size(scale, 5, 250);
  }

  private void step() {
    IntStream.range(1, n - 1)
        .parallel()
        .forEach(
            i -> {
              for (int j = 1; j < n - 1; j++) {
                next[i][j] =
                    current[i][j]
                        + ALPHA
                            * (current[i - 1][j]
                                + current[i + 1][j]
                                + current[i][j - 1]
                                + current[i][j + 1]
                                - 4 * current[i][j]);
              }
            });
    double[][] t = current;
    current = next;
    next = t;
  }

  @Override
  public String run() {
    current = new double[n][n];
    next = new double[n][n];
    for (int i = n / 4; i < n / 2; i++) {
      Arrays.fill(current[i], n / 4, n / 2, 100);
    }
    for (int s = 0; s < steps; s++) {
      step();
    }
    double energy =
        Arrays.stream(current).parallel().flatMapToDouble(Arrays::stream).map(t -> t * t).sum();
    return String.format(Locale.ROOT, "%.6f", energy / n / n);
  }
}
