package libraries;

import java.util.Locale;
import smile.classification.LogisticRegression;
import timing.Job;

/** Logistic regression, on features of unequal scale as in real tables. */
final class SmileLogit implements Job<LogisticRegression> {
  private final double[][] features;
  private final int[] labels;
  private final int iterations;

  SmileLogit(double scale) {
    if (scale == 0) {
      // So that even the tiny gradient has 1,100 parts.
      System.setProperty("smile.data.partition.size", "4");
    }
    int count = Scale.size(scale, 4400, 2000000);
    int dimensions = Scale.pick(scale, 4, 50);
    features = Blobs.of(count, dimensions, 2, 0.1, 6);
    labels = new int[count];
    for (int i = 0; i < count; i++) {
      labels[i] = i % 2;
      for (int j = 0; j < dimensions; j++) {
        features[i][j] *= 1 + j;
      }
    }
    iterations = Scale.pick(scale, 3, 40);
  }

  @Override
  public LogisticRegression run() {
    return LogisticRegression.fit(features, labels, 0.1, 1e-5, iterations);
  }

  @Override
  public String checksum(LogisticRegression model) {
    return String.format(Locale.ROOT, "%.4e", model.loglikelihood());
  }
}
