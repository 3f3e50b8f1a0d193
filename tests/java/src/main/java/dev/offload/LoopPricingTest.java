package dev.offload;

import static dev.offload.SlowJvm.quickly;
import static dev.offload.SlowJvm.slowly;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What stays on the card where the cost model decides. */
class LoopPricingTest extends AgentFixture {
  private static final int CELLS = 1 << 21;
  private static final int STEPS = 20;

  /** Few cells are used, so that a call is short and its data is large. */
  private static final int STRIDE = 256;

  /** The second call of each step is far too short for a GPU by itself. */
  private static void simulate(int[] grid) {
    for (int step = 0; step < STEPS; step++) {
      IntStream.range(0, CELLS / STRIDE)
          .parallel()
          .forEach(i -> grid[i * STRIDE] = slowly(grid[i * STRIDE]));
      IntStream.range(0, 8).parallel().forEach(i -> grid[i * 1024] ^= i);
    }
  }

  private static int[] expectedAfter(int[] before) {
    int[] grid = before.clone();
    for (int step = 0; step < STEPS; step++) {
      IntStream.range(0, CELLS / STRIDE).forEach(i -> grid[i * STRIDE] = quickly(grid[i * STRIDE]));
      IntStream.range(0, 8).forEach(i -> grid[i * 1024] ^= i);
    }
    return grid;
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aLoopStaysWithItsShortCalls(Backend backend) throws Exception {
    SlowJvm.on(backend)
        .run(
            () -> {
              int[] grid = new int[CELLS];
              GpuMXBean metrics = Gpu.metrics();
              await(
                  () -> {
                    int[] expected = expectedAfter(grid);
                    long calls = metrics.getGpuCalls();
                    long bytes = metrics.getBytesDownloaded();
                    simulate(grid);
                    assertArrayEquals(expected, grid);
                    return metrics.getGpuCalls() - calls == 2 * STEPS
                        && metrics.getBytesDownloaded() - bytes < STEPS / 4 * 4L * CELLS;
                  });
              assertTrue(metrics.getBytesSaved() > STEPS * 4L * CELLS);
            });
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void inputsThatTheHostRewritesAreNotWatched(Backend backend) throws Exception {
    SlowJvm.on(backend)
        .run(
            () -> {
              int[] in = new int[1 << 16];
              int[] round = {0};
              await(
                  () -> {
                    round[0]++;
                    Arrays.setAll(in, i -> i + round[0]);
                    int sum = Arrays.stream(in).parallel().map(x -> slowly(x)).sum();
                    assertEquals(Arrays.stream(in).map(x -> quickly(x)).sum(), sum);
                    return Gpu.metrics().getGpuCalls() > STEPS;
                  });
              assertEquals(0, Gpu.metrics().getBytesSaved());
            });
  }
}
