package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Stencils on a flat array and on rows, with host code that lets their results stay on the card. A
 * step that is lost, applied twice or run on stale data changes all later ones.
 */
final class Simulation {
  private static final int LENGTH = 34_000;
  private static final int HEIGHT = 130;
  private static final int WIDTH = 260;

  /** Somewhat less than each of a step's two stencils writes. */
  static final long STENCIL_BYTES = 256 << 10;

  private final boolean parallel;
  private long[] rod = new long[LENGTH];
  private long[] nextRod = new long[LENGTH];
  private double[][] plate = new double[HEIGHT][WIDTH];
  private double[][] nextPlate = new double[HEIGHT][WIDTH];
  private int gain = 3;
  private long probes;
  private int calls;
  int steps;

  Simulation(boolean parallel) {
    this.parallel = parallel;
    Arrays.setAll(rod, i -> i);
  }

  /** Returns the sequential outcome of a loop. */
  static Simulation after(Consumer<Simulation> loop) {
    Simulation expected = new Simulation(false);
    loop.accept(expected);
    return expected;
  }

  private IntStream inner(int length) {
    IntStream indices = IntStream.range(1, length - 1);
    return parallel ? indices.parallel() : indices;
  }

  void run(int count) {
    for (int step = 0; step < count; step++) {
      step();
    }
  }

  void step() {
    inner(LENGTH).forEach(i -> nextRod[i] += rod[i - 1] * gain + rod[i + 1]);
    long[] oldRod = rod;
    rod = nextRod;
    nextRod = oldRod;
    rod[steps % 30 * 1031] += steps;
    probes = 31 * probes + rod[LENGTH / 2];
    gain = 1 + (int) (probes >>> 8 & 0xff);

    double[][] from = plate;
    double[][] to = nextPlate;
    inner(HEIGHT)
        .forEach(
            i -> {
              for (int j = 0; j < WIDTH; j++) {
                to[i][j] = (long) (to[i][j] + from[i - 1][j] * gain + from[i + 1][j] + j) & 0xfffff;
              }
            });
    plate = to;
    nextPlate = from;
    plate[steps % HEIGHT][7] += gain;
    probes += (long) plate[HEIGHT / 2][steps % WIDTH];
    calls += 2;
    steps++;
  }

  /** The element with the given index throws, if there is one. */
  long residual(int victim) {
    long sum = inner(LENGTH).mapToLong(i -> (rod[i] - nextRod[i]) / (i == victim ? 0 : 3)).sum();
    calls++;
    return sum;
  }

  int hash() {
    return Arrays.deepHashCode(new Object[] {rod, nextRod, plate, nextPlate, probes, steps});
  }

  void assertSameAs(Simulation expected, String when) {
    assertEquals(expected.steps, steps, when);
    assertArrayEquals(expected.rod, rod, when);
    assertArrayEquals(expected.nextRod, nextRod, when);
    assertArrayEquals(expected.plate, plate, when);
    assertArrayEquals(expected.nextPlate, nextPlate, when);
    assertEquals(expected.probes, probes, when);
  }

  /** Checks that a loop's calls ran on the GPU, and says whether under half came down. */
  static boolean downloadsLittle(Consumer<Simulation> loop, Simulation expected, String what) {
    Simulation actual = new Simulation(true);
    long calls = Gpu.callCount(Reason.ENFORCED);
    long bytes = Gpu.metrics().getBytesDownloaded();
    loop.accept(actual);
    actual.assertSameAs(expected, what);
    assertEquals(expected.calls, Gpu.callCount(Reason.ENFORCED) - calls, "calls on the GPU");
    return Gpu.metrics().getBytesDownloaded() - bytes < expected.steps * STENCIL_BYTES;
  }
}
