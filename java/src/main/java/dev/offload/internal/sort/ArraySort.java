package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Sorts a range of an array. */
public final class ArraySort extends Job {
  private static final int[] NO_KEYS = {};

  /**
   * Stays set if the JDK's own sort throws. That one must not be tried again: it may have left
   * elements in its buffer, or made -0.0 positive.
   */
  boolean insideJdk;

  ArraySort(ElementType type, Object array, int from, int count, Order order) {
    super(Operation.SORT, type, array, from, count, order);
  }

  /**
   * Reuses the thread's last ascending sort, since {@code Arrays.sort} works on a full heap too.
   */
  static ArraySort borrow(
      Call call, ElementType type, Object array, int from, int count, int parallelism) {
    ArraySort job = (ArraySort) call.spareSort;
    if (job == null) {
      job = new ArraySort(type, array, from, count, Order.ASCENDING);
    } else {
      call.spareSort = null;
      job.setKeys(type, array, from, count);
    }
    job.parallelism = parallelism;
    return job;
  }

  /** Returns whether the job was done. */
  boolean giveBack(Call call) {
    boolean wasDone = done;
    done = false;
    keys = NO_KEYS;
    call.spareSort = this;
    return wasDone;
  }

  public static void sortDescending(Object array, int from, int to) {
    Arguments.checkRange(Array.getLength(array), from, to);
    Router.run(new ArraySort(ElementType.ofArray(array), array, from, to - from, Order.DESCENDING));
  }

  @Override
  public void runOnJvm() {
    insideJdk = true;
    if (parallelism > 1) {
      parallelSort(keys, from, from + count);
    } else {
      sortOnJvm(this, keys, from, from + count);
    }
    insideJdk = false;
  }

  /** Sorts a range of an array of the job's type, in the job's order. */
  static void sortOnJvm(Job job, Object array, int from, int to) {
    sortAscending(array, from, to);
    if (job.descending) {
      Elements.reverse(array, from, to);
    }
  }

  private static void parallelSort(Object array, int from, int to) {
    if (array instanceof int[] a) {
      Arrays.parallelSort(a, from, to);
    } else if (array instanceof long[] a) {
      Arrays.parallelSort(a, from, to);
    } else if (array instanceof float[] a) {
      Arrays.parallelSort(a, from, to);
    } else {
      Arrays.parallelSort((double[]) array, from, to); // Narrower types are never split.
    }
  }

  private static void sortAscending(Object array, int from, int to) {
    if (array instanceof int[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof long[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof float[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof double[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof short[] a) {
      Arrays.sort(a, from, to);
    } else if (array instanceof char[] a) {
      Arrays.sort(a, from, to);
    } else {
      Arrays.sort((byte[]) array, from, to);
    }
  }
}
