package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Finds the first keys of a sorted order, or those at some ranks, and leaves the array alone. */
public final class Selection extends Job {
  private static final int DIGIT_BITS = 11;

  /** So few keys are sorted sooner than a digit's counts are cleared and added up. */
  private static final int FEW_KEYS = 256;

  // Beyond these, and for keys that the JDK sorts by counting, it is quicker to sort a copy.
  private static final int FEW_RANKS = 3;
  private static final int SMALL_SHARE = 64;

  private final Object selected;

  private Selection(Operation operation, Object keys, int parts, Order order) {
    super(operation, ElementType.ofArray(keys), keys, 0, Array.getLength(keys), order);
    this.parts = parts;
    selected = type.newArray(parts);
    result = selected;
  }

  public static Object topK(Object keys, int k, Order order) {
    int length = Array.getLength(keys);
    Arguments.checkK(k, length, length);
    Selection job = new Selection(Operation.TOP_K, keys, k, order);
    Router.run(job);
    return job.selected;
  }

  public static Object select(Object keys, int... ks) {
    Arguments.checkRanks(ks, Array.getLength(keys));
    Selection job = ofRanks(keys, ks);
    Router.run(job);
    return job.selected;
  }

  /** A job that its caller is to run, for ranks that are in range. */
  static Selection ofRanks(Object keys, int... ranks) {
    Selection job = new Selection(Operation.SELECT, keys, ranks.length, Order.ASCENDING);
    job.positions = ranks;
    return job;
  }

  @Override
  public void runOnJvm() {
    int[] ranks = positions;
    KeyCodes codes = new KeyCodes(this);
    if (parts == 0) {
      return;
    } else if (type.sortedByCounting()
        || parts > (ranks == null ? count / SMALL_SHARE : FEW_RANKS)) {
      Object sorted = type.newArray(count);
      System.arraycopy(keys, 0, sorted, 0, count);
      ArraySort.sortOnJvm(this, sorted, 0, count);
      fill(part -> Elements.get(sorted, ranks == null ? part : ranks[part]));
    } else if (ranks == null) {
      long[] first = firstCodes(codes);
      fill(part -> codes.decode(first[part] ^ Long.MIN_VALUE));
    } else {
      fill(part -> codes.decode(codeAt(codes, ranks[part])));
    }
  }

  private void fill(IntToLongFunction bits) {
    for (int part = 0; part < parts; part++) {
      Elements.set(selected, part, bits.applyAsLong(part));
    }
  }

  /**
   * Like {@link #sortedCodes}, but right only for the first {@link #parts}. One pass keeps up to
   * twice that many candidates, and drops the worse half whenever they fill up.
   */
  private long[] firstCodes(KeyCodes codes) {
    long[] best = new long[(int) Math.min(count, 2L * parts + FEW_KEYS)];
    long worst = Long.MAX_VALUE;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      long code = codes.at(i) ^ Long.MIN_VALUE;
      if (code < worst || kept < parts) {
        if (kept == best.length) {
          Arrays.sort(best);
          kept = parts;
          worst = best[parts - 1];
        }
        best[kept++] = code;
      }
    }
    Arrays.sort(best, 0, kept);
    return best;
  }

  /** Counts one digit at a time, from the top, until few keys share the digits found so far. */
  private long codeAt(KeyCodes codes, int rank) {
    long prefix = 0;
    long mask = 0;
    int matches = count;
    for (int shift = Long.SIZE;
        matches > Math.max(FEW_KEYS, count / SMALL_SHARE);
        mask = -1L << shift) {
      if (Long.SIZE - shift >= Byte.SIZE * type.bytes) {
        return prefix;
      }
      shift = Math.max(0, shift - DIGIT_BITS);
      int[] counts = countDigits(codes, mask, prefix, shift);
      int digit = 0;
      for (; rank >= counts[digit]; digit++) {
        rank -= counts[digit];
      }
      prefix |= (long) digit << shift;
      matches = counts[digit];
    }
    return sortedCodes(codes, mask, prefix, matches)[rank] ^ Long.MIN_VALUE;
  }

  private int[] countDigits(KeyCodes codes, long mask, long prefix, int shift) {
    int[] counts = new int[1 << DIGIT_BITS];
    for (int i = 0; i < count; i++) {
      long code = codes.at(i);
      if ((code & mask) == prefix) {
        counts[(int) ((code ^ prefix) >>> shift)]++;
      }
    }
    return counts;
  }

  /** The codes that start with the prefix, in order. Each has its top bit flipped, to be signed. */
  private long[] sortedCodes(KeyCodes codes, long mask, long prefix, int matches) {
    long[] sorted = new long[matches];
    for (int i = 0, found = 0; found < matches; i++) {
      long code = codes.at(i);
      if ((code & mask) == prefix) {
        sorted[found++] = code ^ Long.MIN_VALUE;
      }
    }
    Arrays.sort(sorted);
    return sorted;
  }
}
