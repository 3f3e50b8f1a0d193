package loops;

import java.util.stream.IntStream;
import timing.Job;

/**
 * Counts the steps that points take to escape, frame by frame. The host writes all 32 MB of points
 * anew for each frame, so keeping them on the card can only cost time.
 */
abstract class RewrittenInputs implements Job<Long> {
  private static final int MOST_STEPS = 150;

  final int side;
  private final int frames;

  RewrittenInputs(double scale) {
    side = scale == 0 ? 40 : 1448;
    frames = (int) Math.max(3, 20 * scale);
  }

  abstract void place(double zoom);

  abstract long totalSteps();

  @Override
  public Long run() {
    long total = 0;
    for (int frame = 0; frame < frames; frame++) {
      place((1 + frame / 100.0) / side);
      total += totalSteps();
    }
    return total;
  }

  static long stepsToEscape(double re, double im) {
    double x = 0;
    double y = 0;
    int steps = 0;
    for (; steps < MOST_STEPS && x * x + y * y < 4; steps++) {
      double next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
    }
    return steps;
  }

  /** The points lie in two arrays. */
  static final class Flat extends RewrittenInputs {
    private final double[] re = new double[side * side];
    private final double[] im = new double[side * side];

    Flat(double scale) {
      super(scale);
    }

    @Override
    void place(double zoom) {
      for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
          re[row * side + column] = column * zoom - 1;
          im[row * side + column] = row * zoom - 0.5;
        }
      }
    }

    @Override
    long totalSteps() {
      return IntStream.range(0, side * side)
          .parallel()
          .mapToLong(i -> stepsToEscape(re[i], im[i]))
          .sum();
    }
  }

  /** The points lie in the rows of two grids. */
  static final class Rows extends RewrittenInputs {
    private final double[][] re = new double[side][side];
    private final double[][] im = new double[side][side];

    Rows(double scale) {
      super(scale);
    }

    @Override
    void place(double zoom) {
      for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
          re[row][column] = column * zoom - 1;
          im[row][column] = row * zoom - 0.5;
        }
      }
    }

    @Override
    long totalSteps() {
      return IntStream.range(0, side * side)
          .parallel()
          .mapToLong(i -> stepsToEscape(re[i / side][i % side], im[i / side][i % side]))
          .sum();
    }
  }
}
