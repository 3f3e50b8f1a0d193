package loops;

import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import timing.Job;

/** Solves Poisson's equation on a square grid, with the matrix in compressed sparse rows. */
final class ConjugateGradients implements Job<ConjugateGradients.Solution> {
  private static final double TOLERANCE = 1e-6;
  private static final int MOST_ITERATIONS = 2000;

  static final class Solution {
    final double[] x;
    int iterations;

    Solution(int unknowns) {
      x = new double[unknowns];
    }
  }

  private final int n;
  private final int[] rowStart;
  private final int[] columns;
  private final double[] values;
  private final double[] b;

  ConjugateGradients(double scale) {
    int side = (int) Math.max(40, 1000 * Math.sqrt(scale));
    n = side * side;
    rowStart = new int[n + 1];
    columns = new int[5 * n - 4 * side];
    values = new double[columns.length];
    int entries = 0;
    for (int i = 0; i < n; i++) {
      for (int j : new int[] {i - side, i - 1, i, i + 1, i + side}) {
        if (j >= 0 && j < n && (j / side == i / side || j % side == i % side)) {
          columns[entries] = j;
          values[entries++] = j == i ? 4 : -1;
        }
      }
      rowStart[i + 1] = entries;
    }
    double[] wanted = new SplittableRandom(1).doubles(n, -1, 1).toArray();
    b = IntStream.range(0, n).mapToDouble(i -> rowTimes(i, wanted)).toArray();
  }

  private double rowTimes(int row, double[] vector) {
    double sum = 0;
    for (int k = rowStart[row]; k < rowStart[row + 1]; k++) {
      sum += values[k] * vector[columns[k]];
    }
    return sum;
  }

  private double squaredNorm(double[] vector) {
    return IntStream.range(0, n).parallel().mapToDouble(i -> vector[i] * vector[i]).sum();
  }

  @Override
  public Solution run() {
    Solution solution = new Solution(n);
    double[] x = solution.x;
    double[] r = b.clone();
    double[] p = b.clone();
    double[] q = new double[n];
    double rr = squaredNorm(r);
    double goal = TOLERANCE * Math.sqrt(rr);
    while (solution.iterations++ < MOST_ITERATIONS) {
      double pq =
          IntStream.range(0, n)
              .parallel()
              .mapToDouble(
                  i -> {
                    q[i] = rowTimes(i, p);
                    return p[i] * q[i];
                  })
              .sum();
      double alpha = rr / pq;
      IntStream.range(0, n)
          .parallel()
          .forEach(
              i -> {
                x[i] += alpha * p[i];
                r[i] -= alpha * q[i];
              });
      double next = squaredNorm(r);
      if (Math.sqrt(next) < goal) {
        return solution;
      }
      double beta = next / rr;
      IntStream.range(0, n).parallel().forEach(i -> p[i] = r[i] + beta * p[i]);
      rr = next;
    }
    throw new IllegalStateException("the residual is still " + Math.sqrt(rr));
  }

  /** The order of the sums changes the last few digits. */
  @Override
  public String checksum(Solution solution) {
    double size = Arrays.stream(solution.x).map(Math::abs).sum();
    return String.format(Locale.ROOT, "%s/%.6e", solution.iterations, size);
  }
}
