package apps;

import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import timing.Job;

/** Graphs: pull PageRank over adjacency arrays. */
final class PageRank implements Job<String> {
  private final int n;
  private final int iterations;
  private final int[][] incoming;
  private final int[] outDegree;

  PageRank(double scale) {
    n = Scale.size(scale, 2000, 4_000_000);
    iterations = scale == 0 ? 3 : 10;
    incoming = new int[n][];
    outDegree = new int[n];
    var rnd = new SplittableRandom(5);
    for (int v = 0; v < n; v++) {
      incoming[v] =
          rnd.ints((int) Math.min(1000, 6 / Math.pow(1 - rnd.nextDouble(), .6)), 0, n).toArray();
      for (int u : incoming[v]) {
        outDegree[u]++;
      }
    }
  }

  @Override
  public String run() {
    double[] rank = new double[n];
    Arrays.fill(rank, 1.0 / n);
    double delta = 1;
    for (int it = 0; it < iterations && delta > 1e-30; it++) {
      double[] old = rank;
      double dangling =
          IntStream.range(0, n)
              .parallel()
              .filter(v -> outDegree[v] == 0)
              .mapToDouble(v -> old[v])
              .sum();
      double base = (.15 + .85 * dangling) / n;
      double[] next =
          IntStream.range(0, n)
              .parallel()
              .mapToDouble(
                  v ->
                      base
                          + .85
                              * Arrays.stream(incoming[v])
                                  .mapToDouble(u -> old[u] / outDegree[u])
                                  .sum())
              .toArray();
      delta = IntStream.range(0, n).parallel().mapToDouble(v -> Math.abs(next[v] - old[v])).sum();
      rank = next;
    }
    return String.format(
        Locale.ROOT, "%.6f", n * Arrays.stream(rank).parallel().max().orElseThrow());
  }
}
