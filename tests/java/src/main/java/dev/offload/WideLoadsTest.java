package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loops that one thread runs along a row, and whose loads are made several iterations early. */
class WideLoadsTest extends RowCases {
  @ParameterizedTest
  @EnumSource
  void noLoadComesTooEarlyOrGoesTooFar(Backend backend) throws Exception {
    run(
        backend,
        () -> {
          rowsThatAreRead();
          rowsThatAreUpdated();
          manyRowsOfEachType();
          checkThrows(
              ArrayIndexOutOfBoundsException.class,
              d -> d.a[9] = new double[20],
              WideLoadsTest::addDecayed);
        });
  }

  private static void makeRagged(Data d) {
    Arrays.setAll(d.a, i -> Arrays.copyOf(d.a[i], 3 * i));
  }

  private static void rowsThatAreRead() {
    // Every remainder, and starts that are not aligned.
    check(
        "",
        WideLoadsTest::makeRagged,
        (d, i) -> {
          double[] row = d.a[i];
          double value = 0;
          for (int k = i % 3; k < row.length; k++) {
            value = row[k] > 0 ? 0.5 * value + row[k] * d.b[i][k] : value - row[k];
          }
          d.out[i][0] = value;
        });
    check(
        "",
        (d, i) -> {
          int hash = 0;
          for (int k = 0; k < d.width; k++) {
            hash = 31 * hash + d.pixels[i * d.width + k];
          }
          d.image[i] = hash;
        });
  }

  /** A survey lays these out, behind their records. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Sample(float[] floats, int label, long[] longs) {
    double fold() {
      double value = label;
      for (int k = 0; k < longs.length; k++) {
        value = 0.5 * value + floats[k] * (float) (longs[k] >> 40);
      }
      return value;
    }
  }

  private static void manyRowsOfEachType() {
    SplittableRandom random = new SplittableRandom(1);
    Sample[] samples = new Sample[3000];
    for (int i = 0; i < samples.length; i++) {
      float[] floats = new float[i % 41 + i % 2];
      IntStream.range(0, floats.length).forEach(k -> floats[k] = random.nextFloat());
      samples[i] = new Sample(floats, i, random.longs(i % 41).toArray());
    }
    double[] actual = new double[samples.length];
    Decided.run(
        Reason.ENFORCED,
        () -> GpuArrays.forEach(actual.length, i -> actual[i] = samples[i].fold()));
    assertArrayEquals(Arrays.stream(samples).mapToDouble(Sample::fold).toArray(), actual);
  }

  /** The carried value keeps the iterations to one thread. */
  private static void addDecayed(Data d, int i) {
    double[] to = d.out[i];
    double[] from = d.a[i];
    double weight = 1;
    for (int k = 0; k < d.width; k++) {
      to[k] += weight * from[k];
      weight = 0.5 * weight + to[k];
    }
  }

  private static void rowsThatAreUpdated() {
    check("", WideLoadsTest::addDecayed);
    check("", d -> System.arraycopy(d.out, 0, d.a, 0, ROWS), WideLoadsTest::addDecayed);
    check(
        "",
        (d, i) -> {
          double[] row = d.out[i];
          for (int k = 0; k < d.width - 1; k++) {
            row[k + 1] = 0.5 * row[k] + d.a[i][k];
          }
        });
  }
}
