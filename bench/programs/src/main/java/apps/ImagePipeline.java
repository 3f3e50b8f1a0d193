package apps;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import timing.Job;

/** Imaging: blur, grey, median, histogram equalisation and Sobel over packed ARGB pixels. */
final class ImagePipeline implements Job<String> {
  static final class Image {
    final int width;
    final int height;
    private final int[] data;

    Image(int width, int height) {
      this.width = width;
      this.height = height;
      data = new int[width * height];
    }

    int getRGB(int x, int y) {
      return data[
          Math.max(0, Math.min(height - 1, y)) * width + Math.max(0, Math.min(width - 1, x))];
    }

    void setRGB(int x, int y, int rgb) {
      data[y * width + x] = rgb;
    }
  }

  private final Image source;

  ImagePipeline(double scale) {
    source = new Image(scale == 0 ? 96 : 6000, Scale.size(scale, 64, 4000));
    var rnd = new SplittableRandom(3);
    for (int y = 0; y < source.height; y++) {
      for (int x = 0; x < source.width; x++) {
        source.setRGB(
            x,
            y,
            0xff000000
                | (x + rnd.nextInt(32) & 255) << 16
                | (y + rnd.nextInt(32) & 255) << 8
                | ((x ^ y) & 255));
      }
    }
  }

  static Image convolve(Image in, float[][] kernel) {
    Image out = new Image(in.width, in.height);
    int r = kernel.length / 2;
    IntStream.range(0, in.height)
        .parallel()
        .forEach(
            y -> {
              for (int x = 0; x < in.width; x++) {
                float red = 0;
                float green = 0;
                float blue = 0;
                for (int dy = -r; dy <= r; dy++) {
                  for (int dx = -r; dx <= r; dx++) {
                    int p = in.getRGB(x + dx, y + dy);
                    float w = kernel[dy + r][dx + r];
                    red += w * (p >> 16 & 255);
                    green += w * (p >> 8 & 255);
                    blue += w * (p & 255);
                  }
                }
                out.setRGB(
                    x,
                    y,
                    0xff000000 | Math.round(red) << 16 | Math.round(green) << 8 | Math.round(blue));
              }
            });
    return out;
  }

  static Image grey(Image in) {
    Image out = new Image(in.width, in.height);
    Arrays.parallelSetAll(
        out.data,
        i -> {
          int p = in.data[i];
          return (int) (.299 * (p >> 16 & 255) + .587 * (p >> 8 & 255) + .114 * (p & 255));
        });
    return out;
  }

  static Image median(Image in) {
    Image out = new Image(in.width, in.height);
    IntStream.range(0, in.height)
        .parallel()
        .forEach(
            y -> {
              int[] window = new int[9];
              for (int x = 0; x < in.width; x++) {
                for (int i = 0; i < 9; i++) {
                  window[i] = in.getRGB(x + i % 3 - 1, y + i / 3 - 1);
                }
                Arrays.sort(window);
                out.setRGB(x, y, window[4]);
              }
            });
    return out;
  }

  static Image equalise(Image in) {
    var histogram = new AtomicIntegerArray(256);
    Arrays.stream(in.data).parallel().forEach(histogram::incrementAndGet);
    int[] lut = new int[256];
    long seen = 0;
    for (int v = 0; v < 256; v++) {
      seen += histogram.get(v);
      lut[v] = (int) (seen * 255 / in.data.length);
    }
    Image out = new Image(in.width, in.height);
    Arrays.parallelSetAll(out.data, i -> lut[in.data[i]]);
    return out;
  }

  static Image sobel(Image in) {
    Image out = new Image(in.width, in.height);
    IntStream.range(0, in.height)
        .parallel()
        .forEach(
            y ->
                IntStream.range(0, in.width)
                    .forEach(
                        x -> {
                          int gx =
                              in.getRGB(x + 1, y - 1)
                                  + 2 * in.getRGB(x + 1, y)
                                  + in.getRGB(x + 1, y + 1)
                                  - in.getRGB(x - 1, y - 1)
                                  - 2 * in.getRGB(x - 1, y)
                                  - in.getRGB(x - 1, y + 1);
                          int gy =
                              in.getRGB(x - 1, y + 1)
                                  + 2 * in.getRGB(x, y + 1)
                                  + in.getRGB(x + 1, y + 1)
                                  - in.getRGB(x - 1, y - 1)
                                  - 2 * in.getRGB(x, y - 1)
                                  - in.getRGB(x + 1, y - 1);
                          out.setRGB(x, y, Math.min(255, (int) Math.hypot(gx, gy)));
                        }));
    return out;
  }

  static float[][] gaussian(int r) {
    float[][] k = new float[2 * r + 1][2 * r + 1];
    float total = 0;
    for (int y = -r; y <= r; y++) {
      for (int x = -r; x <= r; x++) {
        k[y + r][x + r] = (float) StrictMath.exp(-(x * x + y * y) / (double) (r * r));
        total += k[y + r][x + r];
      }
    }
    for (float[] row : k) {
      for (int x = 0; x < row.length; x++) {
        row[x] /= total;
      }
    }
    return k;
  }

  @Override
  public String run() {
    return Integer.toString(
        Arrays.hashCode(sobel(equalise(median(grey(convolve(source, gaussian(4)))))).data));
  }
}
