package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/** Counts indices into bins: with atomics in a kernel, and on the JVM in plain tables. */
public final class Histogram {
  /** A card's threads queue at a counter, so few bins are repeated up to this many counters. */
  private static final int COUNTERS = 8192;

  /**
   * With fewer indices for each bin, clearing and adding up the threads' tables would not repay.
   */
  private static final int LEAST_FOR_TABLES = 32;

  private static final int BATCH = 4096;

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
    int[] counts = new int[bins];
    Blocks.Range onJvm =
        count / LEAST_FOR_TABLES < bins
            ? (from, to) -> tallyInShared(binOf, from, to, counts)
            : (from, to) -> {
              int[] idle = tables.poll();
              tables.add(tally(binOf, from, to, idle != null ? idle : new int[bins]));
            };
    Elementwise.loop(Operation.HISTOGRAM, 0, count, binOf, body, onJvm);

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

  /** An atomic for each index would take ten times as long as a lock for each batch. */
  private static void tallyInShared(IntUnaryOperator binOf, int from, int to, int[] table) {
    int[] batch = new int[Math.min(BATCH, to - from)];
    for (int start = from, length; start < to; start += length) {
      length = Math.min(batch.length, to - start);
      for (int i = 0; i < length; i++) {
        batch[i] = binOf.applyAsInt(start + i);
      }
      synchronized (table) {
        for (int i = 0; i < length; i++) {
          add(batch[i], table);
        }
      }
    }
  }

  private static int[] tally(IntUnaryOperator binOf, int from, int to, int[] table) {
    for (int i = from; i < to; i++) {
      add(binOf.applyAsInt(i), table);
    }
    return table;
  }

  private static void add(int bin, int[] table) {
    if (bin >= 0 && bin < table.length) {
      table[bin]++;
    }
  }
}
