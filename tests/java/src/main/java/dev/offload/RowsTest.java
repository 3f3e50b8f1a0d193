package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The walk takes the rows of an array in batches, and must still know each one's identity. */
class RowsTest {
  /** Two batches, and a part of one. */
  private static final int ROWS = 8300;

  private interface Body {
    IntConsumer on(int[][] rows);
  }

  @ParameterizedTest
  @CsvSource({"HOST,-Xshare:auto", "HOST,-Xcheck:jni", "CUDA,-Xshare:auto", "CUDA,-Xcheck:jni"})
  void raggedNullAndSharedRows(Backend backend, String option) throws Exception {
    String output =
        backend
            .jvmWithFaults("-Dgpu.enforce=elementwise", option)
            .run(
                () -> {
                  raggedAndNullRows();
                  aSharedRowIsSentOnce();
                  aRowThatIsAlsoCapturedIsOneArray();
                  onlyTheColumnsInReachTravel();
                });
    assertEquals("", output);
  }

  private static void check(Supplier<int[][]> input, Body body) {
    int[][] expected = input.get();
    int[][] actual = input.get();
    IntStream.range(0, ROWS).forEach(body.on(expected));
    Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(ROWS, body.on(actual)));
    assertArrayEquals(expected, actual);
  }

  /** Empty rows, short ones and long ones. */
  private static int[][] ragged() {
    SplittableRandom random = new SplittableRandom(1);
    int[][] rows = new int[ROWS][];
    for (int i = 0; i < ROWS; i++) {
      rows[i] = random.ints(random.nextInt(i % 100 == 0 ? 3000 : 20)).toArray();
    }
    return rows;
  }

  private static int[][] withNulls(int from, int to) {
    int[][] rows = ragged();
    for (int i = from; i < to; i++) {
      rows[i] = null;
    }
    return rows;
  }

  private static void raggedAndNullRows() {
    Body raise =
        rows ->
            i -> {
              for (int j = 0; rows[i] != null && j < rows[i].length; j += 1 + i % 2) {
                rows[i][j] += i + j;
              }
            };
    check(RowsTest::ragged, raise);
    check(() -> withNulls(ROWS - 1, ROWS), raise);
    check(() -> withNulls(0, 5000), raise);
  }

  private static int[][] withASharedRow() {
    int[] row = IntStream.range(0, ROWS).toArray();
    return IntStream.range(0, ROWS)
        .mapToObj(i -> i % 4000 == 0 ? row : new int[0])
        .toArray(int[][]::new);
  }

  private static void aSharedRowIsSentOnce() {
    TestDevice.takeBytesUp();
    check(
        RowsTest::withASharedRow,
        rows ->
            i -> {
              rows[8000][i] += 1;
              rows[4000][i] *= rows[0][i];
            });
    // A reference takes 16 bytes, and so does an empty row.
    assertEquals((16.0 + 16 + 4) * ROWS, (double) TestDevice.takeBytesUp(), 4096);
  }

  private static void aRowThatIsAlsoCapturedIsOneArray() {
    check(
        RowsTest::withASharedRow,
        rows -> {
          int[] captured = rows[0];
          return i -> {
            captured[i] += 1;
            rows[4000][i] *= captured[i];
          };
        });
  }

  private static int[][] fewLongRows() {
    SplittableRandom random = new SplittableRandom(2);
    return IntStream.range(0, 20)
        .mapToObj(row -> random.ints(3 * ROWS).toArray())
        .toArray(int[][]::new);
  }

  private static void onlyTheColumnsInReachTravel() {
    TestDevice.takeBytesUp();
    check(
        RowsTest::fewLongRows,
        rows ->
            i -> {
              for (int[] row : rows) {
                row[ROWS + i] += i;
              }
            });
    assertEquals(20 * 4.0 * ROWS, (double) TestDevice.takeBytesUp(), 8192);
  }
}
