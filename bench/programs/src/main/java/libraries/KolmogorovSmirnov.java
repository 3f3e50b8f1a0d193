package libraries;

import java.util.Locale;
import java.util.SplittableRandom;
import org.apache.commons.math3.stat.inference.KolmogorovSmirnovTest;
import timing.Job;

/** Commons Math's two-sample test. */
final class KolmogorovSmirnov implements Job<Double> {
  private final double[] first;
  private final double[] second;

  KolmogorovSmirnov(double scale) {
    SplittableRandom random = new SplittableRandom(10);
    first = new double[Scale.size(scale, 5000, 10_000_000)];
    second = new double[first.length];
    for (int i = 0; i < first.length; i++) {
      first[i] = random.nextGaussian();
      second[i] = 0.001 + random.nextGaussian();
    }
  }

  @Override
  public Double run() {
    return new KolmogorovSmirnovTest().kolmogorovSmirnovTest(first, second);
  }

  @Override
  public String checksum(Double probability) {
    return String.format(Locale.ROOT, "%.8e", probability);
  }
}
