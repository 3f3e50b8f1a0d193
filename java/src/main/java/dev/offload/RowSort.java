package dev.offload;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Sorts each row of a two-dimensional array. */
final class RowSort extends Job {
  private RowSort(ElementType type, Object[] rows, int[] offsets) {
    super(Operation.SORT_ROWS, type, rows, 0, offsets[rows.length], Order.ASCENDING);
    setOffsets(offsets);
  }

  static void run(Object[] matrix) {
    // The native library relies on each row's length, so nobody may swap one for another.
    Object[] rows = matrix.clone();
    for (int row = 0; row < rows.length; row++) {
      if (rows[row] == null) {
        throw new NullPointerException("rows[" + row + "] is null");
      }
    }
    runInJobs(rows);
  }

  /** One job holds no more elements than an array could, so a larger matrix is halved. */
  private static void runInJobs(Object[] rows) {
    int[] offsets = new int[rows.length + 1];
    for (int row = 0; row < rows.length; row++) {
      offsets[row + 1] = offsets[row] + Array.getLength(rows[row]);
      if (offsets[row + 1] < 0) {
        runInJobs(Arrays.copyOf(rows, rows.length / 2));
        runInJobs(Arrays.copyOfRange(rows, rows.length / 2, rows.length));
        return;
      }
    }
    ElementType type = ElementType.of(rows.getClass().componentType().componentType());
    Router.run(new RowSort(type, rows, offsets));
  }

  @Override
  void runOnJvm() {
    for (Object row : (Object[]) keys) {
      sortOnJvm(row, 0, Array.getLength(row));
    }
  }

  @Override
  Shape sample(boolean withCare) {
    return Shape.RANDOM;
  }
}
