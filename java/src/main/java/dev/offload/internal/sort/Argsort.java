package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Finds the indices of the keys in stable sorted order. */
public final class Argsort extends Job {
  private static final long HIGH_HALF = -1L << Integer.SIZE;

  private final int[] permutation;

  private Argsort(Operation operation, Object keys, int[] permutation, Order order) {
    super(operation, ElementType.ofArray(keys), keys, 0, Array.getLength(keys), order);
    Arguments.checkParallel(keys, count, "permutation", permutation, permutation.length);
    this.permutation = permutation;
    result = permutation;
  }

  public static int[] run(Object keys, int[] permutation, Order order) {
    Router.run(new Argsort(Operation.ARGSORT, keys, permutation, order));
    return permutation;
  }

  static int[] forObjects(Object keys, Order order) {
    Argsort job = new Argsort(Operation.SORT_BY, keys, new int[Array.getLength(keys)], order);
    Router.run(job);
    return job.permutation;
  }

  /** A job that its caller is to run. Its result is the permutation. */
  static Job ofKeys(long[] keys) {
    return new Argsort(Operation.SORT_BY, keys, new int[keys.length], Order.ASCENDING);
  }

  @Override
  public void runOnJvm() {
    long[] entries = sortedEntries(this);
    for (int i = 0; i < count; i++) {
      permutation[i] = (int) entries[i];
    }
  }

  /**
   * Returns longs whose low halves are the permutation. Half a code is packed above each index, so
   * that the JDK's own sort does the work; ties in that half are then sorted by the other.
   */
  static long[] sortedEntries(Job job) {
    KeyCodes codes = new KeyCodes(job);
    long[] entries = new long[job.count];
    for (int i = 0; i < entries.length; i++) {
      entries[i] = entry(codes.withNansEqual(i), i);
    }
    Arrays.sort(entries);
    for (int start = 0, end; job.type.bytes == Long.BYTES && start < entries.length; start = end) {
      end = start + 1;
      while (end < entries.length && ((entries[start] ^ entries[end]) & HIGH_HALF) == 0) {
        end++;
      }
      if (end - start > 1) {
        for (int i = start; i < end; i++) {
          int index = (int) entries[i];
          entries[i] = entry(codes.withNansEqual(index) << Integer.SIZE, index);
        }
        Arrays.sort(entries, start, end);
      }
    }
    return entries;
  }

  private static long entry(long code, int index) {
    return ((code & HIGH_HALF) | index) ^ Long.MIN_VALUE;
  }
}
