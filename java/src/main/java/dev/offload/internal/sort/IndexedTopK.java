package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Finds the first keys of a stable sorted order and their indices, and leaves the array alone. */
public final class IndexedTopK extends Job {
  /** So that a small k does not sort its candidates at every other step. */
  private static final int SPARE_CANDIDATES = 256;

  private final Object selected;
  private final int[] indices;

  private IndexedTopK(Object keys, int[] indices, Order order) {
    super(Operation.TOP_K, ElementType.ofArray(keys), keys, 0, Array.getLength(keys), order);
    this.indices = indices;
    parts = indices.length;
    selected = type.newArray(parts);
    result = selected;
    values = indices;
    valueDescriptor = ElementType.INT.descriptor;
  }

  public static Object run(Object keys, int k, int[] indices, Order order) {
    int length = Array.getLength(keys);
    Arguments.checkK(k, length, length);
    Arguments.checkIndices(keys, k, indices);
    IndexedTopK job = new IndexedTopK(keys, indices, order);
    Router.run(job);
    return job.selected;
  }

  /** One pass keeps up to 2k candidates, and drops the worse half whenever they fill up. */
  @Override
  public void runOnJvm() {
    if (parts == 0) {
      return;
    }
    KeyCodes keyCodes = new KeyCodes(this);
    long[] codes = new long[(int) Math.min(count, 2L * parts + SPARE_CANDIDATES)];
    int[] candidates = new int[codes.length];
    long worst = Long.MAX_VALUE;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      long code = keyCodes.withNansEqual(i) ^ Long.MIN_VALUE;
      if (code < worst || kept < parts) {
        if (kept == codes.length) {
          worst = keepBest(codes, candidates, kept);
          kept = parts;
        }
        codes[kept] = code;
        candidates[kept++] = i;
      }
    }
    keepBest(codes, candidates, kept);
    long[] order = Argsort.sortedEntries(Argsort.ofKeys(Arrays.copyOf(codes, parts)));
    for (int part = 0; part < parts; part++) {
      indices[part] = candidates[(int) order[part]];
      Elements.set(selected, part, Elements.get(keys, indices[part]));
    }
  }

  /** Moves the best k candidates to the front, in their order, and returns the worst code. */
  private long keepBest(long[] codes, int[] candidates, int kept) {
    long[] sorted = Arrays.copyOf(codes, kept);
    Arrays.sort(sorted);
    long worst = sorted[parts - 1];
    int ties = 1;
    while (ties < parts && sorted[parts - 1 - ties] == worst) {
      ties++;
    }
    for (int i = 0, next = 0; next < parts; i++) {
      if (codes[i] < worst || (codes[i] == worst && ties-- > 0)) {
        codes[next] = codes[i];
        candidates[next++] = candidates[i];
      }
    }
    return worst;
  }
}
