package apps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import timing.Job;

/** Machine learning: full-batch logistic regression; the gradient is a mutable reduction. */
final class LogReg implements Job<String> {
  record Sample(double[] features, int label) {}

  private final List<Sample> data = new ArrayList<>();
  private final int dim;
  private final int epochs;

  LogReg(double scale) {
    dim = scale == 0 ? 16 : 64;
    epochs = scale == 0 ? 3 : 80;
    var rnd = new SplittableRandom(7);
    double[] truth = rnd.doubles(dim, -1, 1).toArray();
    for (int i = Scale.size(scale, 2000, 1_000_000); i > 0; i--) {
      double[] x = rnd.doubles(dim, -1, 1).toArray();
      data.add(new Sample(x, dot(truth, x) + rnd.nextDouble(-1, 1) > 0 ? 1 : 0));
    }
  }

  static double dot(double[] a, double[] b) {
    double s = 0;
    for (int i = 0; i < a.length; i++) {
      s += a[i] * b[i];
    }
    return s;
  }

  static double sigmoid(double z) {
    return 1 / (1 + Math.exp(-z));
  }

  @Override
  public String run() {
    double[] w = new double[dim];
    for (int epoch = 0; epoch < epochs; epoch++) {
      double[] gradient =
          data.parallelStream()
              .collect(
                  () -> new double[dim],
                  (g, s) -> {
                    double error = sigmoid(dot(w, s.features())) - s.label();
                    for (int j = 0; j < dim; j++) {
                      g[j] += error * s.features()[j];
                    }
                  },
                  (a, b) -> Arrays.setAll(a, j -> a[j] + b[j]));
      for (int j = 0; j < dim; j++) {
        w[j] -= 2 * gradient[j] / data.size();
      }
    }
    double loss =
        data.parallelStream()
            .mapToDouble(
                s -> {
                  double p = sigmoid(dot(w, s.features()));
                  return -Math.log(s.label() == 1 ? p : 1 - p);
                })
            .average()
            .orElseThrow();
    long correct =
        data.parallelStream().filter(s -> dot(w, s.features()) > 0 == (s.label() == 1)).count();
    return String.format(Locale.ROOT, "%.6f/%d", loss, correct);
  }
}
