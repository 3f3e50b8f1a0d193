package libraries;

import java.util.Arrays;
import java.util.Locale;
import smile.clustering.KMeans;
import smile.math.MathEx;
import timing.Job;

/** Lloyd's k-means. */
final class SmileKMeans implements Job<KMeans> {
  private final double[][] points;
  private final int clusters;
  private final int iterations;

  SmileKMeans(double scale) {
    points =
        Blobs.of(
            Scale.size(scale, 1200, 300_000),
            Scale.pick(scale, 8, 32),
            Scale.pick(scale, 10, 50),
            1,
            1);
    clusters = Scale.pick(scale, 6, 200);
    iterations = Scale.pick(scale, 3, 15);
  }

  @Override
  public KMeans run() {
    MathEx.setSeed(42);
    return KMeans.lloyd(points, clusters, iterations, 1e-4);
  }

  @Override
  public String checksum(KMeans model) {
    return String.format(Locale.ROOT, "%.8e,%d", model.distortion, Arrays.hashCode(model.y));
  }
}
