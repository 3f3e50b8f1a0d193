package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.stream.Blocks;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Many sorts in one: the ranges of an array between offsets, or the rows of a matrix. */
public final class SegmentSort extends Job {
  private static final int SAMPLED_SEGMENTS = 5;

  private final int[] offsets;

  private SegmentSort(Operation operation, ElementType type, Object keys, int[] offsets) {
    super(
        operation,
        type,
        keys,
        offsets[0],
        offsets[offsets.length - 1] - offsets[0],
        Order.ASCENDING);
    this.offsets = offsets;
    positions = offsets;
    parts = offsets.length - 1;
    for (int part = 0; part < parts; part++) {
      longestSegment = Math.max(longestSegment, length(part));
    }
  }

  public static void sortSegments(Object keys, int[] offsets) {
    if (offsets.length == 0) {
      throw new IllegalArgumentException("offsets.length(0): n segments take n + 1 offsets");
    } else if (offsets == keys) {
      throw new IllegalArgumentException("keys and offsets are the same array");
    }
    for (int i = 1; i < offsets.length; i++) {
      if (offsets[i - 1] > offsets[i]) {
        throw new IllegalArgumentException(
            "offsets[%s](%s) > offsets[%s](%s)".formatted(i - 1, offsets[i - 1], i, offsets[i]));
      }
    }
    Arguments.checkRange(Array.getLength(keys), offsets[0], offsets[offsets.length - 1]);
    Router.run(new SegmentSort(Operation.SORT_SEGMENTS, ElementType.ofArray(keys), keys, offsets));
  }

  public static void sortRows(Object[] matrix) {
    // The native library relies on each row's length, so nobody may swap one for another.
    sortOwnRows(matrix.clone());
  }

  /** One job holds no more elements than an array could, so a larger matrix is halved. */
  private static void sortOwnRows(Object[] rows) {
    int[] offsets = new int[rows.length + 1];
    Blocks.forEachIndex(
        rows.length,
        row -> {
          if (rows[row] == null) {
            throw new NullPointerException("rows[" + row + "] is null");
          }
          offsets[row + 1] = Array.getLength(rows[row]);
        });
    for (int row = 0; row < rows.length; row++) {
      offsets[row + 1] += offsets[row];
      if (offsets[row + 1] < 0) {
        sortOwnRows(Arrays.copyOf(rows, rows.length / 2));
        sortOwnRows(Arrays.copyOfRange(rows, rows.length / 2, rows.length));
        return;
      }
    }
    ElementType type = ElementType.of(rows.getClass().componentType().componentType());
    Router.run(new SegmentSort(Operation.SORT_ROWS, type, rows, offsets));
  }

  @Override
  public void runOnJvm() {
    for (int part = 0; part < parts; part++) {
      ArraySort.sortOnJvm(this, array(part), start(part), start(part) + length(part));
    }
  }

  /**
   * The middle one of the shapes of a few segments, with long segments the likelier to be asked.
   */
  Shape sample() {
    Shape[] shapes = new Shape[SAMPLED_SEGMENTS];
    for (int i = 0; i < shapes.length; i++) {
      int found = Arrays.binarySearch(offsets, from + count / (shapes.length + 1) * (i + 1));
      int part = found >= 0 ? found : -found - 2;
      shapes[i] = Shape.ofAnyLength(array(part), start(part), length(part));
    }
    Arrays.sort(shapes);
    return shapes[shapes.length / 2];
  }

  private Object array(int part) {
    return keys instanceof Object[] rows ? rows[part] : keys;
  }

  private int start(int part) {
    return keys instanceof Object[] ? 0 : offsets[part];
  }

  private int length(int part) {
    return offsets[part + 1] - offsets[part];
  }
}
