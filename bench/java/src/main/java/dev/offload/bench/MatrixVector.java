package dev.offload.bench;

import dev.offload.DeviceArray;
import dev.offload.GpuArrays;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Times a float matrix times a vector, with one index for each row, in {@link DeviceArray}s and as
 * a parallel stream on the JVM. It prints the medians as CSV, and the results must be equal.
 *
 * <p>Usage: {@code java -Dgpu.enable=elementwise ... MatrixVector ROWS COLUMNS}, without the agent
 */
public final class MatrixVector {
  private static final int CALLS = 300;

  private MatrixVector() {}

  public static void main(String[] args) {
    int rows = Integer.parseInt(args[0]);
    int columns = Integer.parseInt(args[1]);
    float[] matrix = randomFloats(Math.multiplyExact(rows, columns), 1);
    float[] vector = randomFloats(columns, 2);
    float[] expected = new float[rows];
    double jvmMillis = warmMedianMillis(() -> multiply(matrix, vector, expected));

    try (DeviceArray.OfFloat deviceMatrix = DeviceArray.of(matrix);
        DeviceArray.OfFloat deviceVector = DeviceArray.of(vector);
        DeviceArray.OfFloat product = DeviceArray.ofFloats(rows)) {
      double deviceMillis = warmMedianMillis(() -> multiply(deviceMatrix, deviceVector, product));
      Stopwatch.requireGpu();
      if (!Arrays.equals(expected, product.toArray())) {
        throw new IllegalStateException("the results differ");
      }
      System.out.println("rows,columns,jvm_ms,device_ms");
      System.out.printf(Locale.ROOT, "%d,%d,%.4f,%.4f%n", rows, columns, jvmMillis, deviceMillis);
    }
  }

  private static void multiply(
      DeviceArray.OfFloat matrix, DeviceArray.OfFloat vector, DeviceArray.OfFloat product) {
    int columns = vector.length();
    GpuArrays.forEach(
        product.length(),
        row -> {
          float sum = 0;
          for (int column = 0; column < columns; column++) {
            sum += matrix.get(row * columns + column) * vector.get(column);
          }
          product.set(row, sum);
        });
  }

  private static void multiply(float[] matrix, float[] vector, float[] product) {
    int columns = vector.length;
    IntStream.range(0, product.length)
        .parallel()
        .forEach(
            row -> {
              float sum = 0;
              for (int column = 0; column < columns; column++) {
                sum += matrix[row * columns + column] * vector[column];
              }
              product[row] = sum;
            });
  }

  /** A call is too short for {@link Stopwatch}, whose few runs would end before the JIT's work. */
  private static double warmMedianMillis(Runnable call) {
    for (int i = 0; i < CALLS; i++) {
      call.run();
    }
    Samples times = new Samples();
    for (int i = 0; i < CALLS; i++) {
      long start = System.nanoTime();
      call.run();
      times.add((double) (System.nanoTime() - start) / 1e6);
    }
    return times.median();
  }

  private static float[] randomFloats(int count, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return values;
  }
}
