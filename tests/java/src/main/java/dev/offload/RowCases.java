package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs code with one index for each row on both sides, and compares all arrays. */
abstract class RowCases {
  // Neither fills its last tile, and a lane has several iterations.
  static final int ROWS = 21;
  static final int WIDTH = 75;

  static final String SPREAD = " spread over ";
  static final String SHARED = " shared by ";

  /** Each new one has the same contents. */
  static final class Data {
    final SplittableRandom random = new SplittableRandom(1);
    final double[][] a = matrix(ROWS);
    final double[][] b = matrix(WIDTH);
    final double[][] out = matrix(ROWS);
    final int[] pixels = random.ints(4 * ROWS * WIDTH, 0, 256).toArray();
    final int[] image = random.ints(4 * ROWS * WIDTH, 0, 256).toArray();
    int width = WIDTH;
    short narrowWidth = WIDTH;
    int stride = 1;

    double[][] matrix(int rows) {
      double[][] matrix = new double[rows][];
      Arrays.setAll(matrix, row -> random.doubles(WIDTH, -1, 1).toArray());
      return matrix;
    }

    Object[] arrays() {
      return new Object[] {a, b, out, pixels, image};
    }
  }

  interface Body {
    void run(Data data, int row);
  }

  /** The decision's detail has these words, if any, and a place in the caller's file. */
  static void check(String detail, Body body) {
    check(detail, data -> {}, body);
  }

  static void check(String detail, Consumer<Data> change, Body body) {
    checkSharedOrNot(detail, change, body);
    assertEquals(detail.equals(SHARED), Decided.last().detail().contains(SHARED));
  }

  /** For a reduction beside a loop that is not spread: the card's size decides if it is shared. */
  static void checkSharedOrNot(String detail, Consumer<Data> change, Body body) {
    Data expected = new Data();
    Data actual = new Data();
    change.accept(expected);
    change.accept(actual);
    IntStream.range(0, ROWS).forEach(row -> body.run(expected, row));
    Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(ROWS, row -> body.run(actual, row)));
    assertArrayEquals(expected.arrays(), actual.arrays());
    Decided.assertDetailHas(detail.isEmpty() ? "" : " at " + fileOf(body), detail);
    assertEquals(detail.equals(SPREAD), Decided.last().detail().contains(SPREAD));
  }

  static void run(Backend backend, ChildJvm.Scenario scenario) throws Exception {
    assertEquals("", backend.jvm("-Dgpu.enforce=elementwise").run(scenario));
  }

  static void checkThrows(Class<? extends Throwable> type, Consumer<Data> change, Body body) {
    Data expected = new Data();
    Data actual = new Data();
    change.accept(expected);
    change.accept(actual);
    assertThrows(type, () -> body.run(expected, 9));
    IntConsumer action = row -> body.run(actual, row);
    Decided.run(Reason.TRAP, () -> assertThrows(type, () -> GpuArrays.forEach(9, 10, action)));
    assertArrayEquals(expected.arrays(), actual.arrays());
  }

  private static String fileOf(Body body) {
    return body.getClass().getNestHost().getSimpleName() + ".java:";
  }
}
