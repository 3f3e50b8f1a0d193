import java.util.function.IntConsumer;

/** The lambda of docs/worked-example.md. */
final class Example {
  static IntConsumer rowSums(float[] matrix, int width, float[] sums) {
    return row -> {
      float sum = 0;
      for (int j = 0; j < width; j++) sum += matrix[row * width + j];
      sums[row] = sum;
    };
  }
}
