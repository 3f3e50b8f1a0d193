package apps;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import timing.Job;

/**
 * Inference: a token loop (feed-forward blocks); weights are direct FloatBuffers, as when mapped
 * from a file.
 */
final class Llm implements Job<String> {
  record Layer(FloatBuffer gate, FloatBuffer up, FloatBuffer down) {}

  private final int dim;
  private final int hidden;
  private final int vocabulary;
  private final int tokens;
  private final List<Layer> layers = new ArrayList<>();
  private final FloatBuffer embedding;

  Llm(double scale) {
    dim = scale == 0 ? 64 : 2048;
    hidden = scale == 0 ? 160 : 5632;
    vocabulary = Scale.size(scale, 256, 32_000);
    tokens = scale == 0 ? 2 : 32;
    var rnd = new SplittableRandom(11);
    for (int l = Scale.size(scale, 1, 12); l > 0; l--) {
      layers.add(
          new Layer(
              weights(rnd, hidden, dim), weights(rnd, hidden, dim), weights(rnd, dim, hidden)));
    }
    embedding = weights(rnd, vocabulary, dim);
  }

  static FloatBuffer weights(SplittableRandom rnd, int rows, int cols) {
    FloatBuffer w =
        ByteBuffer.allocateDirect(rows * cols * 4).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
    float s = (float) (4 / Math.sqrt(cols));
    for (int i = 0; i < rows * cols; i++) {
      w.put(i, (rnd.nextFloat() - .5f) * s);
    }
    return w;
  }

  static void matmul(float[] out, float[] x, FloatBuffer w, int n, int d) {
    IntStream.range(0, d)
        .parallel()
        .forEach(
            i -> {
              float sum = 0;
              for (int j = 0; j < n; j++) {
                sum += w.get(i * n + j) * x[j];
              }
              out[i] = sum;
            });
  }

  static void rmsnorm(float[] out, float[] x) {
    float ss = 0;
    for (float v : x) {
      ss += v * v;
    }
    float inv = (float) (1 / Math.sqrt(ss / x.length + 1e-5));
    for (int i = 0; i < x.length; i++) {
      out[i] = x[i] * inv;
    }
  }

  @Override
  public String run() {
    float[] x = new float[dim];
    float[] xb = new float[dim];
    float[] h1 = new float[hidden];
    float[] h2 = new float[hidden];
    float[] logits = new float[vocabulary];
    int token = 1;
    long hash = 0;
    for (int t = 0; t < tokens; t++) {
      embedding.get((token + t) % vocabulary * dim, x);
      for (Layer layer : layers) {
        rmsnorm(xb, x);
        matmul(h1, xb, layer.gate(), dim, hidden);
        matmul(h2, xb, layer.up(), dim, hidden);
        for (int i = 0; i < hidden; i++) {
          h1[i] = h1[i] / (1 + (float) Math.exp(-h1[i])) * h2[i];
        }
        matmul(xb, h1, layer.down(), hidden, dim);
        for (int i = 0; i < dim; i++) {
          x[i] += xb[i];
        }
      }
      rmsnorm(xb, x);
      matmul(logits, xb, embedding, dim, vocabulary);
      token = 0;
      for (int i = 1; i < vocabulary; i++) {
        if (logits[i] > logits[token]) {
          token = i;
        }
      }
      hash = hash * 31 + token;
    }
    return Long.toString(hash);
  }
}
