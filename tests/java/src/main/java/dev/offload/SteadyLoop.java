package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.IntStream;

/** A loop whose path hangs only on locals and final fields, which no other thread can change. */
final class SteadyLoop {
  private static final int HEIGHT = 100;
  private static final int WIDTH = 400;
  private static final int CELLS = HEIGHT * WIDTH;
  private static final int STEPS = 20;

  /** What one step writes. */
  static final long STEP_BYTES = 2L * Integer.BYTES * CELLS;

  final int[] flat = new int[CELLS];
  private final int[][] rows = new int[HEIGHT][WIDTH];
  private final boolean parallel;

  SteadyLoop(boolean parallel) {
    this.parallel = parallel;
  }

  private IntStream upTo(int end) {
    return parallel ? IntStream.range(0, end).parallel() : IntStream.range(0, end);
  }

  void sweep() {
    upTo(CELLS).forEach(i -> flat[i] = 3 * flat[i] + i + 1);
    upTo(HEIGHT)
        .forEach(
            i -> {
              for (int j = 0; j < WIDTH; j++) {
                rows[i][j] = 5 * rows[i][j] + flat[i * WIDTH + j];
              }
            });
  }

  void poke(int step) {
    flat[step % CELLS] = step;
    flat[CELLS / 2] += flat[CELLS - 1];
  }

  void run(int steps) {
    for (int step = 0; step < steps; step++) {
      sweep();
      poke(step);
    }
  }

  void assertSameAs(SteadyLoop expected) {
    assertArrayEquals(expected.flat, flat);
    assertArrayEquals(expected.rows, rows);
  }

  /** Checks a run, and that it was on the GPU. */
  static boolean downloadsLittle() {
    SteadyLoop expected = new SteadyLoop(false);
    expected.run(STEPS);
    SteadyLoop actual = new SteadyLoop(true);
    long calls = Gpu.callCount(Reason.ENFORCED);
    long bytes = Gpu.metrics().getBytesDownloaded();
    actual.run(STEPS);
    actual.assertSameAs(expected);
    assertEquals(2 * STEPS, Gpu.callCount(Reason.ENFORCED) - calls);
    return Gpu.metrics().getBytesDownloaded() - bytes < STEPS * STEP_BYTES / 2;
  }
}
