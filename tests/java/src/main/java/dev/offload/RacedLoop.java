package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Keeping.Kind;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** A loop whose bound and source another thread changes without synchronising, as a slider may. */
final class RacedLoop {
  private static final int CELLS = 40_000;
  private static final int STEPS = 20;
  private static final int ROUNDS = 30;

  private final int[] grid = new int[CELLS];
  private final int[] source = {0, 0};
  private int bound = STEPS;

  static void check(Keeping keeping) throws InterruptedException {
    RacedLoop loop = new RacedLoop();
    keeping.assertStays(Kind.RESULT, "with no other thread", loop::downloadsLittle);
    loop.race(keeping, turn -> loop.bound = turn % 4 == 0 ? STEPS / 2 : STEPS);
    loop.race(keeping, turn -> loop.source[0] = turn % CELLS);
  }

  private void race(Keeping keeping, IntConsumer change) throws InterruptedException {
    AtomicBoolean done = new AtomicBoolean();
    Thread slider =
        new Thread(
            () -> {
              for (int turn = 0; !done.get(); turn++) {
                change.accept(turn);
                LockSupport.parkNanos(1);
              }
            });
    slider.setDaemon(true);
    slider.start();
    boolean hasSaidWhy = false;
    for (int round = 0; round < ROUNDS; round++) {
      downloadsLittle();
      hasSaidWhy |= Decided.last().detail().contains("beside other threads");
    }
    assertTrue(hasSaidWhy || !keeping.keeps(Kind.RESULT));
    done.set(true);
    slider.join();
  }

  private boolean downloadsLittle() {
    int[] expected = grid.clone();
    int[] sources = new int[STEPS];
    long calls = Gpu.callCount(Reason.ENFORCED);
    long bytes = Gpu.metrics().getBytesDownloaded();
    int step = 0;
    for (; step < bound; step++) {
      IntStream.range(0, CELLS).parallel().forEach(i -> grid[i] = 3 * grid[i] + i);
      int at = source[0];
      grid[at]++;
      sources[step] = at;
    }
    for (int again = 0; again < step; again++) {
      IntStream.range(0, CELLS).forEach(i -> expected[i] = 3 * expected[i] + i);
      expected[sources[again]]++;
    }
    assertArrayEquals(expected, grid);
    assertEquals(step, Gpu.callCount(Reason.ENFORCED) - calls);
    return Gpu.metrics().getBytesDownloaded() - bytes < step * 4L * CELLS / 2;
  }
}
