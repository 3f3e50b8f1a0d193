package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/**
 * Counts indices into bins: with atomics in a kernel, and on the JVM in a table for each thread.
 */
public final class Histogram {
  /** A card's threads queue at a counter, so few bins are repeated up to this many counters. */
  private static final int COUNTERS = 8192;

  /**
   * With fewer indices for each bin, clearing and adding up the threads' tables would not repay.
   */
  private static final int LEAST_FOR_TABLES = 32;

  private Histogram() {}

  public static int[] count(int count, int bins, IntUnaryOperator binOf) {
    Elementwise.checkNotNegative("count", count);
    Elementwise.checkNotNegative("bins", bins);
    int wanted = Math.min(COUNTERS, count / LEAST_FOR_TABLES) / Math.max(1, bins);
    int copies = Integer.highestOneBit(Math.max(1, wanted));
    AtomicIntegerArray counters = new AtomicIntegerArray(bins * copies);
    IntConsumer body =
        i -> {
          int bin = binOf.applyAsInt(i);
          if (bin >= 0 && bin < bins) {
            counters.incrementAndGet(bin * copies + (i & (copies - 1)));
          }
        };
    Queue<int[]> tables = new ConcurrentLinkedQueue<>();
    Blocks.Range onJvm =
        count / LEAST_FOR_TABLES < bins
            ? Blocks.each(body)
            : (from, to) -> {
              int[] idle = tables.poll();
              tables.add(tally(binOf, from, to, idle != null ? idle : new int[bins]));
            };
    Elementwise.loop(Operation.HISTOGRAM, 0, count, binOf, body, onJvm);

    int[] counts = new int[bins];
    for (int bin = 0; bin < bins; bin++) {
      for (int copy = 0; copy < copies; copy++) {
        counts[bin] += counters.getPlain(bin * copies + copy);
      }
    }
    for (int[] table : tables) {
      for (int bin = 0; bin < bins; bin++) {
        counts[bin] += table[bin];
      }
    }
    return counts;
  }

  private static int[] tally(IntUnaryOperator binOf, int from, int to, int[] table) {
    for (int i = from; i < to; i++) {
      int bin = binOf.applyAsInt(i);
      if (bin >= 0 && bin < table.length) {
        table[bin]++;
      }
    }
    return table;
  }
}
