package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** A loop whose settings another thread changes without synchronising, as a slider may. */
final class RacedLoop {
  private static final int CELLS = 40_000;
  private static final int STEPS = 20;
  private static final IntSupplier[] PLACES = {() -> 11, () -> 22_222};

  private final int[] grid = new int[CELLS];
  private final int[] source = {0, 0};
  private final IntSupplier[] table = PLACES.clone();
  private final List<IntSupplier> list = new ArrayList<>(List.of(PLACES));
  private IntSupplier strategy = PLACES[0];
  private int bound = STEPS;
  private boolean isLeft;

  /** How the loop finds a cell to poke, and what a thread does to that in each of its turns. */
  record Race(IntSupplier place, IntConsumer change) {}

  List<Race> races() {
    return List.of(
        new Race(() -> bound, turn -> bound = turn % CELLS),
        new Race(() -> isLeft ? 11 : 22_222, turn -> isLeft = turn % 2 == 0),
        new Race(() -> source[0], turn -> source[0] = turn % CELLS),
        new Race(() -> strategy.getAsInt(), turn -> strategy = PLACES[turn % 2]),
        new Race(() -> table[0].getAsInt(), turn -> table[0] = PLACES[turn % 2]),
        new Race(() -> list.get(0).getAsInt(), turn -> list.set(0, PLACES[turn % 2])));
  }

  /** Checks a run, and that it was on the GPU. */
  boolean downloadsLittle(IntSupplier place) {
    int[] expected = grid.clone();
    int[] poked = new int[STEPS];
    long calls = Gpu.callCount(Reason.ENFORCED);
    long bytes = Gpu.metrics().getBytesDownloaded();
    for (int step = 0; step < STEPS; step++) {
      IntStream.range(0, CELLS).parallel().forEach(i -> grid[i] = 3 * grid[i] + i);
      int at = place.getAsInt();
      grid[at]++;
      poked[step] = at;
    }
    for (int at : poked) {
      IntStream.range(0, CELLS).forEach(i -> expected[i] = 3 * expected[i] + i);
      expected[at]++;
    }
    assertArrayEquals(expected, grid);
    assertEquals(STEPS, Gpu.callCount(Reason.ENFORCED) - calls);
    return Gpu.metrics().getBytesDownloaded() - bytes < STEPS * 4L * CELLS / 2;
  }
}
