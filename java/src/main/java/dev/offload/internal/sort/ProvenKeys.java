package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.comparator.NotByKeys;
import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.stream.Purity;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a comparator's keys, but only from objects on which it is proved to have no effects. */
final class ProvenKeys {
  private static final int SAMPLED_PAIRS = 128;

  static {
    // A proof fails at a class that is not initialised, and a program may never box a small number.
    Object[] unused = {0, 0L, (short) 0, (byte) 0, '0'};
  }

  private final Ordering ordering;
  private final @Nullable Comparator<?> comparator;

  ProvenKeys(Ordering ordering, @Nullable Comparator<?> comparator) {
    this.ordering = ordering;
    this.comparator = comparator;
  }

  /** Returns pairs of neighbours. Needs at least {@link Tuning#SMALLEST_CANDIDATE} elements. */
  static Object[] sampleOf(ComparatorSort sort) {
    Object[] sample = new Object[2 * SAMPLED_PAIRS];
    int stride = (sort.count / SAMPLED_PAIRS - 1) | 1; // Odd, as in Shape.
    for (int pair = 0; pair < SAMPLED_PAIRS; pair++) {
      System.arraycopy(sort.elements, sort.from + pair * stride, sample, 2 * pair, 2);
    }
    return sample;
  }

  /** Declines, at little cost, most sorts that would fail or that the JDK ends in a few passes. */
  void screen(Object[] sample) throws Declined {
    List<long[]> words = take(sample, 0, sample.length);
    int falls = 0;
    for (int pair = 0; pair < SAMPLED_PAIRS; pair++) {
      int sign = 0;
      for (int word = 0; sign == 0 && word < words.size(); word++) {
        sign = Long.compare(words.get(word)[2 * pair], words.get(word)[2 * pair + 1]);
      }
      falls += sign > 0 ? 1 : 0;
    }
    int breaks = Math.min(falls, SAMPLED_PAIRS - falls);
    if (breaks * Tuning.NEIGHBOURS_FOR_EACH_BREAK <= SAMPLED_PAIRS) {
      throw new Declined(Problem.of(Reason.PRESORTED));
    }
  }

  /** Returns {@link KeyWords}. */
  @SuppressWarnings("removal")
  List<long[]> take(Object[] elements, int from, int count) throws Declined {
    String obstacle = ordering.obstacle();
    if (obstacle == null && comparator != null && ordering.runsProgramsCode()) {
      obstacle = Purity.obstacle(elements, from, from + count, comparator);
    }
    if (obstacle != null) {
      throw new Declined(Reason.UNTRANSLATABLE, obstacle);
    }
    try {
      return KeyWords.take(ordering.keys(), elements, from, count);
    } catch (NotByKeys e) {
      throw new Declined(Reason.UNTRANSLATABLE, String.valueOf(e.getMessage()));
    } catch (OutOfMemoryError | ThreadDeath e) {
      throw e;
    } catch (Throwable e) {
      // The JDK may never need that key. If it does, it throws at its own point of the sort.
      throw new Declined(Reason.TRAP, "taking a key threw " + e.getClass().getName());
    }
  }
}
