package dev.offload.internal.sort;

import dev.offload.internal.comparator.Key;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.stream.Blocks;
import java.util.ArrayList;
import java.util.List;

/** Takes the keys out of objects, and packs them into as few longs as their ranges allow. */
final class KeyWords {
  /** One key's codes. */
  private static final class Column {
    final Key key;
    final long[] codes;
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;

    Column(Key key, int count) {
      this.key = key;
      codes = new long[count];
    }

    void fill(Object[] elements, int offset, int from, int to) {
      long low = Long.MAX_VALUE;
      long high = Long.MIN_VALUE;
      for (int i = from; i < to; i++) {
        long code = key.codeOf(elements[offset + i]);
        codes[i] = code;
        low = Math.min(low, code);
        high = Math.max(high, code);
      }
      synchronized (this) {
        least = Math.min(least, low);
        greatest = Math.max(greatest, high);
      }
    }

    int bits() {
      return Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
    }
  }

  /** Racing callers may lose some, which does no harm. */
  private static volatile int takenAlone;

  private KeyWords() {}

  /**
   * Returns at least one array, with a word for each element. The first array gives the order, and
   * each further one breaks the ties that are left. Throws what a key throws.
   */
  static List<long[]> take(List<Key> keys, Object[] elements, int offset, int count) {
    List<Column> columns = new ArrayList<>();
    for (Key key : keys) {
      columns.add(new Column(key, count));
    }
    // All keys of a block together, while its objects are in the cache.
    Blocks.Range fill =
        (from, to) -> {
          for (Column column : columns) {
            column.fill(elements, offset, from, to);
          }
        };
    int before = takenAlone;
    int alone = Math.min(count, Tuning.KEYS_TAKEN_ALONE - before);
    takenAlone = before + alone;
    Blocks.forEach(count, alone, fill);
    List<long[]> words = new ArrayList<>();
    List<Column> group = new ArrayList<>();
    int bits = 0;
    for (Column column : columns) {
      column.key.checkSpread(column.greatest - column.least);
      if (bits + column.bits() > Long.SIZE) {
        words.add(pack(group, count));
        group = new ArrayList<>();
        bits = 0;
      }
      if (column.bits() > 0) {
        group.add(column);
        bits += column.bits();
      }
    }
    words.add(group.isEmpty() ? new long[count] : pack(group, count));
    return words;
  }

  /** Overwrites the first column. The keys fill a word from the top, as the JVM's argsort likes. */
  private static long[] pack(List<Column> group, int count) {
    long[] words = group.get(0).codes;
    if (group.size() > 1) {
      Blocks.forEach(
          count,
          (from, to) -> {
            int shift = Long.SIZE;
            for (Column column : group) {
              boolean isFirst = shift == Long.SIZE;
              shift -= column.bits();
              for (int i = from; i < to; i++) {
                long part = (column.codes[i] - column.least) << shift;
                words[i] = (isFirst ? Long.MIN_VALUE : words[i]) ^ part;
              }
            }
          });
    }
    return words;
  }
}
