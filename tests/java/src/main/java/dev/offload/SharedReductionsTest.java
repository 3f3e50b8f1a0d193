package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reductions whose terms a warp works out together. The order of the additions must not show. */
class SharedReductionsTest extends RowCases {
  @ParameterizedTest
  @EnumSource
  void termsAreAddedInJavasOrder(Backend backend) throws Exception {
    run(
        backend,
        () -> {
          shared();
          notShared();
          faults();
          matrixTimesVector();
        });
  }

  private static void dot(Data d, int i) {
    double sum = 0;
    for (int k = 0; k < d.a[i].length; k++) {
      sum += d.a[i][k] * d.b[i][k];
    }
    d.out[i][0] += sum;
  }

  /** Rows of every length from none to several rounds of a warp. */
  private static void lengthen(Data d) {
    Arrays.setAll(d.a, i -> d.random.doubles(37L * i, -1, 1).toArray());
    Arrays.setAll(d.b, i -> d.random.doubles(37L * i, -1, 1).toArray());
  }

  private static void shared() {
    check(SHARED, SharedReductionsTest::dot);
    check(SHARED, SharedReductionsTest::lengthen, SharedReductionsTest::dot);
    // A row with no term keeps the sign of its zero.
    check(
        SHARED,
        (d, i) -> {
          float sum = -0f;
          double least = 1;
          int count = 0;
          for (int k = 0; k < d.width; k++) {
            least = Math.min(least, d.b[i][k]);
            if (d.a[i][k] > 0.1 * i) {
              sum += (float) d.a[i][k];
              count++;
            }
          }
          d.out[i][0] = sum;
          d.out[i][1] = least * count;
        });
    // The second reads what the element wrote after the first.
    check(
        SHARED,
        (d, i) -> {
          dot(d, i);
          double product = 1;
          for (int k = 0; k < d.width; k++) {
            product *= d.out[i][k] - d.out[i][0];
          }
          d.out[i][1] = product;
        });
  }

  private static void notShared() {
    check(
        "",
        (d, i) -> {
          double value = 0;
          for (int k = 0; k < d.width; k++) {
            value = 0.5 * value + d.a[i][k];
          }
          d.out[i][0] = value;
        });
    check(
        "",
        (d, i) -> {
          double sum = 0;
          for (int k = 0; k < d.width; k++) {
            if (sum < 1) {
              sum += d.a[i][k];
            }
          }
          d.out[i][0] = sum;
        });
  }

  private static void faults() {
    checkThrows(
        ArrayIndexOutOfBoundsException.class,
        d -> d.b[9] = new double[WIDTH - 1],
        SharedReductionsTest::dot);
    // One lane of the team traps, and the others must not wait for it.
    checkThrows(
        ArithmeticException.class,
        d -> Arrays.setAll(d.pixels, k -> k - 41),
        (d, i) -> {
          int sum = 0;
          for (int k = 0; k < d.width; k++) {
            sum += 1000 / d.pixels[k];
          }
          d.image[i] = sum;
        });
  }

  private static void matrixTimesVector() {
    int rows = 50;
    int columns = 1000;
    SplittableRandom random = new SplittableRandom(2);
    float[] weights = new float[rows * columns];
    for (int at = 0; at < weights.length; at++) {
      weights[at] = random.nextFloat() - 0.5f;
    }
    float[] expected = new float[rows];
    IntStream.range(0, weights.length)
        .forEach(at -> expected[at / columns] += weights[at] * weights[at % columns]);
    try (var matrix = DeviceArray.ofFloats(weights.length);
        var product = DeviceArray.ofFloats(rows)) {
      matrix.copyFrom(weights);
      IntConsumer row =
          i -> {
            float sum = 0;
            for (int k = 0; k < columns; k++) {
              sum += matrix.get(i * columns + k) * matrix.get(k);
            }
            product.set(i, sum);
          };
      Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(rows, row));
      Decided.assertDetailHas(SHARED + "32 threads");
      assertArrayEquals(expected, product.toArray());
    }
  }
}
