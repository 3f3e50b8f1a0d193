package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.offload.Keeping.Kind;
import java.lang.ref.WeakReference;
import java.util.stream.IntStream;

/** A row leaves a kept graph, moves with no watched page to show it, and is then written. */
final class LeftRow {
  private static final int ROWS = 300;
  private static final int WIDTH = 512;
  private static final int STEPS = 6;
  private static final long FIRST_ELEMENT = 16;

  static Object garbage;

  private LeftRow() {}

  static void check(Keeping keeping) throws ReflectiveOperationException {
    int[][] rows = new int[ROWS][WIDTH];
    raiseAndRead(new int[ROWS][WIDTH], new int[WIDTH]);
    uploadsLittle(new int[ROWS][WIDTH]);
    System.gc();
    int[] left = rowWithItsHeaderOnAnotherPage();
    rows[0] = left;
    keeping.assertStays(Kind.GRAPH, "rows", () -> uploadsLittle(rows));
    rows[0] = rows[1];
    uploadsLittle(rows);
    for (var young = new WeakReference<>(new Object()); !young.refersTo(null); ) {
      garbage = new int[WIDTH];
    }
    left[5] = 42;
    assertEquals(STEPS * 42, raiseAndRead(rows, left));
    assertEquals(42, left[5]);
    assertEquals(STEPS, rows[2][5]);
  }

  /** A collector writes only to the header of an object that it moves. */
  private static int[] rowWithItsHeaderOnAnotherPage() throws ReflectiveOperationException {
    for (int padding = 0; ; padding++) {
      garbage = new byte[padding % 7 * 8];
      Object[] holder = {new int[WIDTH]};
      garbage = new int[8 * WIDTH];
      int address = (int) HostWrite.unsafe("getIntVolatile", holder, FIRST_ELEMENT);
      if ((address + FIRST_ELEMENT) % 4096 == 0) {
        return (int[]) holder[0];
      }
    }
  }

  private static boolean uploadsLittle(int[][] rows) {
    long before = Gpu.metrics().getBytesUploaded();
    assertEquals(0, IntStream.range(2, ROWS).parallel().map(i -> sum(rows[i])).sum());
    return Gpu.metrics().getBytesUploaded() - before < ROWS * WIDTH;
  }

  private static int sum(int[] row) {
    int sum = 0;
    for (int value : row) {
      sum += value;
    }
    return sum;
  }

  private static long raiseAndRead(int[][] rows, int[] probe) {
    long seen = 0;
    for (int step = 0; step < STEPS; step++) {
      IntStream.range(2, ROWS)
          .parallel()
          .forEach(
              i -> {
                for (int j = 0; j < WIDTH; j++) {
                  rows[i][j]++;
                }
              });
      seen += probe[5];
    }
    return seen;
  }
}
