package dev.offload;

import java.lang.reflect.Array;

/** Sorts each range of an array from one offset up to the next. */
final class SegmentSort extends Job {
  private final int[] offsets;

  private SegmentSort(Object keys, int[] offsets) {
    super(
        Operation.SORT_SEGMENTS,
        ElementType.ofArray(keys),
        keys,
        offsets[0],
        offsets[offsets.length - 1] - offsets[0],
        Order.ASCENDING);
    this.offsets = offsets;
    setOffsets(offsets);
  }

  static void run(Object keys, int[] offsets) {
    if (offsets.length == 0) {
      throw new IllegalArgumentException("offsets.length(0): n segments take n + 1 offsets");
    } else if (offsets == keys) {
      throw new IllegalArgumentException("keys and offsets are the same array");
    }
    for (int i = 1; i < offsets.length; i++) {
      if (offsets[i - 1] > offsets[i]) {
        throw new IllegalArgumentException(
            "offsets["
                + (i - 1)
                + "]("
                + offsets[i - 1]
                + ") > offsets["
                + i
                + "]("
                + offsets[i]
                + ")");
      }
    }
    Arguments.checkRange(Array.getLength(keys), offsets[0], offsets[offsets.length - 1]);
    Router.run(new SegmentSort(keys, offsets));
  }

  @Override
  void runOnJvm() {
    for (int part = 0; part < parts; part++) {
      sortOnJvm(keys, offsets[part], offsets[part + 1]);
    }
  }
}
