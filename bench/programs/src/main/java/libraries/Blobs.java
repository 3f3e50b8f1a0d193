package libraries;

import java.util.SplittableRandom;

final class Blobs {
  private Blobs() {}

  /** Points round Gaussian centres. Point i belongs to centre {@code i % centres}. */
  static double[][] of(int count, int dimensions, int centres, double spread, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double[][] means = new double[centres][dimensions];
    double[][] points = new double[count][dimensions];
    for (double[] mean : means) {
      for (int j = 0; j < dimensions; j++) {
        mean[j] = spread * random.nextGaussian();
      }
    }
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < dimensions; j++) {
        points[i][j] = means[i % centres][j] + random.nextGaussian();
      }
    }
    return points;
  }
}
