package apps;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import timing.Job;

/** Data science: Lloyd's k-means over a List of double[]. */
final class KMeans implements Job<String> {
  private static final int DIM = 32;
  private final List<double[]> points;
  private final int k;
  private final int iterations;

  KMeans(double scale) {
    k = scale == 0 ? 8 : 128;
    iterations = scale == 0 ? 2 : 6;
    var rnd = new SplittableRandom(2);
    points =
        Stream.generate(() -> rnd.doubles(DIM).toArray())
            .limit(Scale.size(scale, 2000, 1_000_000))
            .toList();
  }

  static double distance2(double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sum;
  }

  static int nearest(double[] p, List<double[]> centroids) {
    int best = 0;
    double bestDistance = Double.MAX_VALUE;
    for (int c = 0; c < centroids.size(); c++) {
      double d = distance2(p, centroids.get(c));
      if (d < bestDistance) {
        bestDistance = d;
        best = c;
      }
    }
    return best;
  }

  static double[] mean(List<double[]> cluster) {
    double[] m = new double[DIM];
    for (double[] p : cluster) {
      for (int i = 0; i < DIM; i++) {
        m[i] += p[i];
      }
    }
    for (int i = 0; i < DIM; i++) {
      m[i] /= cluster.size();
    }
    return m;
  }

  @Override
  public String run() {
    List<double[]> centroids = List.copyOf(points.subList(0, k));
    for (int it = 0; it < iterations; it++) {
      List<double[]> current = centroids;
      Map<Integer, List<double[]>> clusters =
          points.parallelStream().collect(Collectors.groupingBy(p -> nearest(p, current)));
      centroids = clusters.values().parallelStream().map(KMeans::mean).toList();
    }
    List<double[]> result = centroids;
    double inertia =
        points.parallelStream()
            .mapToDouble(p -> distance2(p, result.get(nearest(p, result))))
            .sum();
    return String.format(Locale.ROOT, "%.6f", inertia / points.size());
  }
}
