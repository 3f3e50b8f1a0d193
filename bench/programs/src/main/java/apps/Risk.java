package apps;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import timing.Job;

/** Finance: Monte Carlo value-at-risk of a one-factor portfolio, and an Asian option. */
final class Risk implements Job<String> {
  record Position(String ticker, double weight, double volatility, double beta) {}

  private final List<Position> book;
  private final int scenarios;
  private final int paths;

  Risk(double scale) {
    scenarios = Scale.size(scale, 20_000, 2_000_000);
    paths = Scale.size(scale, 4_000, 750_000);
    int n = scale == 0 ? 10 : 100;
    var rnd = new Random(4);
    book =
        IntStream.range(0, n)
            .mapToObj(
                i -> new Position("T" + i, 1.0 / n, rnd.nextDouble(.1, .4), rnd.nextDouble(.3, .9)))
            .toList();
  }

  /**
   * The polar method. ThreadLocalRandom.nextGaussian takes one lock for all threads, which would
   * cripple the JVM's side.
   */
  private static double gaussian(ThreadLocalRandom random) {
    double u;
    double s;
    do {
      u = 2 * random.nextDouble() - 1;
      double v = 2 * random.nextDouble() - 1;
      s = u * u + v * v;
    } while (s >= 1 || s == 0);
    return u * Math.sqrt(-2 * Math.log(s) / s);
  }

  private double simulateLoss() {
    var rnd = ThreadLocalRandom.current();
    double market = gaussian(rnd);
    double value = 0;
    for (Position p : book) {
      double z = p.beta() * market + Math.sqrt(1 - p.beta() * p.beta()) * gaussian(rnd);
      value += p.weight() * Math.exp(p.volatility() * z - .5 * p.volatility() * p.volatility());
    }
    return 1 - value;
  }

  private static double asianPayoff(double spot, double strike, double rate, double vol, int days) {
    double dt = 1.0 / days;
    double sum = 0;
    for (int d = 0; d < days; d++) {
      spot *=
          Math.exp(
              (rate - .5 * vol * vol) * dt
                  + vol * Math.sqrt(dt) * gaussian(ThreadLocalRandom.current()));
      sum += spot;
    }
    return Math.exp(-rate) * Math.max(0, sum / days - strike);
  }

  @Override
  public String run() {
    double[] losses =
        IntStream.range(0, scenarios)
            .parallel()
            .mapToDouble(i -> simulateLoss())
            .sorted()
            .toArray();
    double var99 = losses[(int) (.99 * scenarios)];
    int days = scenarios <= 20_000 ? 50 : 252;
    DoubleSummaryStatistics price =
        IntStream.range(0, paths)
            .parallel()
            .mapToDouble(i -> asianPayoff(1, 1, .05, .2, days))
            .summaryStatistics();
    // Truncated coarsely, because the draws differ from run to run.
    int grain = scenarios <= 20_000 ? 20 : 100;
    return (int) (var99 * (grain == 20 ? 10 : grain)) + "/" + (int) (price.getAverage() * grain);
  }
}
