package dev.offload;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Temporary arrays: one for each lane where that is right, and interleaved in a warp's arenas. */
class ScratchArraysTest extends RowCases {
  private static final String LEFT_BEHIND = "may read what another left in a temporary object";

  @ParameterizedTest
  @EnumSource
  void eachLaneGetsItsOwnIfIterationsOverwriteIt(Backend backend) throws Exception {
    run(
        backend,
        () -> {
          overwritten();
          carried();
          interleaved();
        });
  }

  private static void overwritten() {
    check(
        SPREAD,
        d -> d.stride = 5,
        (d, y) -> {
          int[] window = new int[d.stride];
          for (int x = 0; x < d.width; x++) {
            for (int k = 0; k < window.length; k++) {
              window[k] = d.pixels[y * d.width + x + k];
            }
            Arrays.sort(window);
            d.image[y * d.width + x] = window[window.length / 2];
          }
        });
    check(
        SPREAD,
        (d, y) -> {
          int[] window = new int[9];
          for (int x = 1; x < d.width - 1; x++) {
            int filled = 0;
            for (int dy = -1; dy <= 1; dy++) {
              for (int dx = -1; dx <= 1; dx++) {
                window[filled++] = d.pixels[(y + 1 + dy) * d.width + x + dx];
              }
            }
            Arrays.sort(window);
            d.image[y * d.width + x] = window[4];
          }
        });
    check(
        SPREAD,
        (d, i) -> {
          double[] pair = new double[2];
          for (int j = 0; j < d.width; j++) {
            pair[0] = d.a[i][j];
            pair[1] = d.b[i][j];
            d.out[i][j] = pair[d.pixels[j] & 1];
          }
        });
  }

  private static void carried() {
    // The lines overlap, so the last element keeps what a sort put there.
    check(
        LEFT_BEHIND,
        (d, y) -> {
          int[] window = new int[8];
          for (int x = 0; x < d.width; x++) {
            for (int dy = 0; dy < 3; dy++) {
              for (int dx = 0; dx < 3; dx++) {
                window[2 * dy + dx] = d.pixels[(y + dy) * d.width + x + dx];
              }
            }
            Arrays.sort(window);
            d.image[y * d.width + x] = window[6];
          }
        });
    check(
        LEFT_BEHIND,
        (d, i) -> {
          double[] last = new double[2];
          for (int j = 0; j < d.width; j++) {
            d.out[i][j] = last[i & 1];
            last[i & 1] = d.a[i][j];
          }
        });
    check(
        LEFT_BEHIND,
        (d, i) -> {
          double[] window = new double[4];
          for (int j = 0; j < d.width; j++) {
            for (int k = 0; k <= j % 4; k++) {
              window[k] = d.a[i][j];
            }
            d.out[i][j] = window[2];
          }
        });
  }

  /** Elements of every width, rows, copies and references, in lengths that differ in a warp. */
  private static void interleaved() {
    check(
        "",
        (d, i) -> {
          byte[] bytes = new byte[i + 1];
          short[][] table = new short[3][i + 2];
          double[] reals = new double[2 * i + 3];
          for (int k = 0; k < d.width; k++) {
            bytes[k % bytes.length] += (byte) d.pixels[k];
            table[k % 3][k % (i + 2)] += (short) (k * bytes[k / 2 % bytes.length]);
            reals[k % reals.length] += d.a[i][k] * table[k / 3 % 3][k % (i + 1)];
          }
          double[][] both = {reals, Arrays.copyOf(reals, i + 5)};
          Arrays.sort(both[1]);
          d.out[i][0] = both[i & 1][i + 1] + both[1][2];
        });
  }
}
