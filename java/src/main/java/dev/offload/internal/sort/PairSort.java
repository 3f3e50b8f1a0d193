package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.stream.Blocks;
import java.lang.reflect.Array;
import java.util.Objects;

/** A stable sort of keys, in which a parallel array of values moves with them. */
public final class PairSort extends Job {
  private PairSort(Object keys, Object values, Order order) {
    super(Operation.SORT_PAIRS, ElementType.ofArray(keys), keys, 0, Array.getLength(keys), order);
    this.values = values;
    valueDescriptor = ElementType.ofArray(values).descriptor;
  }

  public static void run(Object keys, Object values, Order order) {
    if (!values.getClass().isArray()) {
      throw new IllegalArgumentException(
          "values is a " + values.getClass().getName() + ", not an array");
    }
    int count = Array.getLength(keys);
    Arguments.checkParallel(keys, count, "values", values, Array.getLength(values));
    if (values instanceof Object[] objects) {
      // References cannot leave the heap, so their indices travel in their stead.
      Object[] before = objects.clone();
      int[] indices = new int[count];
      Blocks.forEachIndex(count, i -> indices[i] = i);
      try {
        Router.run(new PairSort(keys, indices, order));
      } finally {
        // gpu.require throws once the keys have moved.
        ObjectSorts.gather(before, indices, objects);
      }
    } else {
      Router.run(new PairSort(keys, values, order));
    }
  }

  @Override
  public void runOnJvm() {
    // All the memory first, so that a lack of it cannot part the keys from their values.
    long[] moved = new long[count];
    long[] entries = Argsort.sortedEntries(this);
    for (Object column : new Object[] {keys, Objects.requireNonNull(values)}) {
      for (int i = 0; i < count; i++) {
        moved[i] = Elements.get(column, (int) entries[i]);
      }
      for (int i = 0; i < count; i++) {
        Elements.set(column, i, moved[i]);
      }
    }
  }
}
