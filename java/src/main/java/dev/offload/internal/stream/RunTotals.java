package dev.offload.internal.stream;

import static dev.offload.internal.bridge.Operation.REDUCE_BY_KEY;

import java.util.Objects;
import java.util.function.LongBinaryOperator;

/**
 * Folds the values of each run of equal keys. So that no thread has a long run to itself, the
 * blocks that lie within one are folded first. Both sides run this code, and so group the terms
 * alike.
 */
public final class RunTotals {
  private final Column starts;
  private final Column values;
  private final LongBinaryOperator op;
  private final int block;
  private final long[] blockTotals;

  private RunTotals(Column starts, Column values, LongBinaryOperator op) {
    this.starts = starts;
    this.values = values;
    this.op = op;
    // About as many blocks as a run's two loose ends can have elements.
    block = Math.max(1, (int) Math.sqrt(values.length / 2.0));
    blockTotals = new long[values.length / block];
  }

  /** Checks the call's arguments, and returns the runs' first indices, as a {@link Compaction}. */
  public static Object findStarts(Column keys, Column values, Object f) {
    Objects.requireNonNull(f, "op");
    if (keys.length != values.length) {
      throw new IllegalArgumentException(
          "keys.length(" + keys.length + ") != values.length(" + values.length + ")");
    } else if (keys.isDeviceArray != values.isDeviceArray) {
      throw new IllegalArgumentException("keys is a DeviceArray, but values is on the heap");
    }
    return Compaction.startsOfRuns(REDUCE_BY_KEY, keys);
  }

  /** {@code op} works on raw bits, by calling the user's operator {@code f}. */
  public static void fold(
      Column starts, Column values, Column totals, Object f, LongBinaryOperator op) {
    RunTotals runs = new RunTotals(starts, values, op);
    Elementwise.loop(REDUCE_BY_KEY, 0, runs.blockTotals.length, f, runs::foldBlock);
    Elementwise.loop(REDUCE_BY_KEY, 0, totals.length, f, run -> totals.set(run, runs.total(run)));
  }

  private void foldBlock(int index) {
    int from = index * block;
    if (end(runAt(from)) - from >= block) {
      blockTotals[index] = fold(values.get(from), from + 1, from + block);
    }
  }

  private long total(int run) {
    int from = (int) starts.get(run);
    int to = end(run);
    long total = values.get(from);
    if (to - from <= 2 * block) {
      return fold(total, from + 1, to);
    }
    int first = from / block + 1;
    int last = to / block;
    total = fold(total, from + 1, first * block);
    for (int index = first; index < last; index++) {
      total = op.applyAsLong(total, blockTotals[index]);
    }
    return fold(total, last * block, to);
  }

  private long fold(long start, int from, int to) {
    long total = start;
    for (int i = from; i < to; i++) {
      total = op.applyAsLong(total, values.get(i));
    }
    return total;
  }

  private int end(int run) {
    return run + 1 < starts.length ? (int) starts.get(run + 1) : values.length;
  }

  private int runAt(int index) {
    int low = 0;
    for (int high = starts.length; high - low > 1; ) {
      int middle = (low + high) >>> 1;
      if (starts.get(middle) <= index) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
