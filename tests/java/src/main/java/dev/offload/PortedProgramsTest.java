package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Small programs on the explicit API, each against its plain loops. Their sums are exact. */
class PortedProgramsTest {
  @Test
  void theyWorkWithTheGpuOff() {
    runAll(false);
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void theirArraysNeverLeaveTheCard(Backend backend) throws Exception {
    assertEquals("", backend.jvm("-Dgpu.enable=sort,elementwise").run(() -> runAll(true)));
  }

  private static void runAll(boolean onGpu) {
    kMeans(onGpu);
    nearestNeighbours(onGpu);
    tokenLoop(onGpu);
  }

  /** A call that the JVM had run would have left a mirror. */
  private static void assertStayed(boolean onGpu, DeviceArray... arrays) {
    assertEquals(onGpu, Decided.last().ranOnGpu(), Decided.last()::toString);
    for (DeviceArray array : arrays) {
      assertEquals(onGpu, !array.copies.isMirrored(), array::toString);
    }
  }

  private static int nearest(double x, double[] centres) {
    int best = 0;
    for (int c = 1; c < centres.length; c++) {
      best = Math.abs(x - centres[c]) < Math.abs(x - centres[best]) ? c : best;
    }
    return best;
  }

  private static void kMeans(boolean onGpu) {
    double[] xs = new SplittableRandom(1).ints(2000, 0, 1000).asDoubleStream().toArray();
    // The last never gets a point.
    double[] expected = {0, 10, 20, 30, 1e6};
    double[] centres = expected.clone();
    try (var points = DeviceArray.of(xs);
        var clusters = DeviceArray.ofInts(xs.length)) {
      for (int iteration = 0; iteration < 4; iteration++) {
        GpuArrays.setAll(clusters, i -> nearest(points.get(i), centres));
        int[] sizes = GpuReductions.histogram(clusters, centres.length);
        GpuArrays.sortPairs(clusters, points);
        try (var totals = GpuReductions.reduceByKey(clusters, points, Double::sum)) {
          double[] sums = totals.toArray();
          for (int c = 0, run = 0; c < centres.length; c++) {
            centres[c] = sizes[c] == 0 ? centres[c] : sums[run++] / sizes[c];
          }
        }
        double[] old = expected.clone();
        Arrays.setAll(
            expected,
            c -> Arrays.stream(xs).filter(x -> nearest(x, old) == c).average().orElse(old[c]));
        assertArrayEquals(expected, centres);
      }
      assertStayed(onGpu, points, clusters);
    }
  }

  private static void nearestNeighbours(boolean onGpu) {
    int count = 1500;
    int width = 8;
    short[] rows = (short[]) Keys.of(short.class, count * width, i -> (long) i * i % 1009 - 500);
    try (var table = DeviceArray.of(rows);
        var distances = DeviceArray.ofInts(count)) {
      for (int query : new int[] {3, 1499}) {
        GpuArrays.setAll(
            distances,
            row -> {
              int sum = 0;
              for (int d = 0; d < width; d++) {
                sum += Math.abs(table.get(row * width + d) - table.get(query * width + d));
              }
              return sum;
            });
        int[] neighbours = new int[10];
        int[] found = GpuArrays.topK(distances, 10, neighbours, Order.ASCENDING);

        int[] expected = new int[count];
        for (int at = 0; at < rows.length; at++) {
          expected[at / width] += Math.abs(rows[at] - rows[query * width + at % width]);
        }
        assertArrayEquals(Arrays.copyOf(Keys.jdkOrder(expected, Order.ASCENDING), 10), neighbours);
        assertArrayEquals(Keys.gathered(expected, neighbours), Keys.bits(found));
      }
      assertStayed(onGpu, table, distances);
    }
  }

  private static void tokenLoop(boolean onGpu) {
    int vocabulary = 1200;
    byte[] quantised = new byte[2 * vocabulary];
    new SplittableRandom(2).nextBytes(quantised);
    try (var weights = DeviceArray.ofBytes(quantised.length);
        var seen = DeviceArray.ofBytes(vocabulary);
        var logits = DeviceArray.ofFloats(vocabulary)) {
      weights.copyFrom(ByteBuffer.allocateDirect(quantised.length).put(0, quantised));
      int token = 0;
      for (int step = 0; step < 5; step++) {
        int previous = token;
        GpuArrays.forEach(
            vocabulary,
            t -> {
              logits.set(t, weights.get(t + previous) / 8f);
              if (t == previous) {
                seen.set(t, (byte) -1);
              }
            });
        int greedy = GpuReductions.argMax(logits);
        int[] candidates = new int[5];
        float[] best = GpuArrays.topK(logits, 5, candidates);
        token = candidates[step];

        int[] expected =
            IntStream.range(0, vocabulary)
                .boxed()
                .sorted(Comparator.comparingInt(t -> -quantised[t + previous]))
                .mapToInt(t -> t)
                .limit(5)
                .toArray();
        assertArrayEquals(expected, candidates);
        assertEquals(expected[0], greedy);
        assertEquals(quantised[greedy + previous] / 8f, best[0]);
        assertTrue(seen.toArray()[previous] == -1 && seen.toArray()[vocabulary - 1] == 0);
      }
      assertStayed(onGpu, weights, seen, logits);
    }
  }
}
