package dev.offload.internal.sort;

import dev.offload.internal.sort.RangeRanks.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;

/**
 * Turns a stable order into that of {@code Arrays.parallelSort}, which despite its contract is not
 * stable. It cuts a long merge at the middle of the longer run. If that is the right one, the ties
 * before its middle overtake the left run's. The cuts depend only on the keys and the pool's size.
 */
public final class ParallelSortTies {
  /** The JDK cuts no run of this length, whatever the pool. */
  static final int LEAST_GRAIN = 1 << 13;

  static final int TASKS_FOR_EACH_THREAD = 4;

  /** Of two neighbouring ranges of indices. */
  private record Merge(int from, int middle, int to) {}

  /** Positions in the order. */
  private record Ties(int start, int end) {}

  /** So many of each run's elements come before it. */
  private record Cut(Ties ties, int left, int right) {}

  /** From this position stand some ties of a left run and then those of a right one. */
  private record Shuffle(int start, int lefts, List<Cut> cuts) {}

  private final int[] order;
  private final List<long[]> words;
  private final int grain;

  /** Each follows those that make its runs. */
  private final List<Merge> merges = new ArrayList<>();

  private final IntStream.Builder bounds = IntStream.builder().add(0);

  private ParallelSortTies(int[] order, List<long[]> words) {
    int threads = ForkJoinPool.getCommonPoolParallelism();
    this.order = order;
    this.words = words;
    grain = Math.max(LEAST_GRAIN, order.length / (TASKS_FOR_EACH_THREAD * threads));
  }

  /** The order is that of the {@link KeyWords}. The hook must be letting sorts through. */
  public static void arrange(int[] order, List<long[]> words) {
    boolean isCut = order.length > LEAST_GRAIN && ForkJoinPool.getCommonPoolParallelism() > 1;
    if (isCut && !ThisJdk.IS_STABLE) {
      new ParallelSortTies(order, words).arrange();
    }
  }

  /** An update may mend it. */
  private static final class ThisJdk {
    static final boolean IS_STABLE = keepsTies();

    private static boolean keepsTies() {
      String[] ties = new String[2 * LEAST_GRAIN + 1];
      Arrays.fill(ties, "a");
      ties[0] = "A";
      Arrays.parallelSort(ties, String.CASE_INSENSITIVE_ORDER);
      return ties[0].equals("A");
    }
  }

  private void arrange() {
    divide(0, order.length);
    RangeRanks ranks = new RangeRanks(order, bounds.build().toArray());
    List<Shuffle> shuffles = new ArrayList<>();
    for (Merge merge : merges) {
      new Cutting(ranks, merge).addShuffles(shuffles);
    }
    for (Shuffle shuffle : shuffles) {
      apply(shuffle);
    }
  }

  private void divide(int from, int to) {
    if (to - from <= grain) {
      bounds.add(to);
      return;
    }
    int half = (to - from) >>> 1;
    int quarter = half >>> 1;
    int[] starts = {from, from + quarter, from + half, from + half + quarter, to};
    for (int part = 0; part < 4; part++) {
      divide(starts[part], starts[part + 1]);
    }
    merges.add(new Merge(from, starts[1], starts[2]));
    merges.add(new Merge(starts[2], starts[3], to));
    merges.add(new Merge(from, starts[2], to));
  }

  /** Cuts one merge as the JDK does. */
  private final class Cutting {
    private final Range earlier;
    private final Range left;
    private final Range right;

    /** In the order of the elements, and only those among ties. */
    private final List<Cut> cuts = new ArrayList<>();

    Cutting(RangeRanks ranks, Merge merge) {
      earlier = ranks.new Range(0, merge.from);
      left = ranks.new Range(merge.from, merge.middle);
      right = ranks.new Range(merge.middle, merge.to);
      cut(0, merge.middle - merge.from, 0, merge.to - merge.middle);
    }

    private void cut(int leftFrom, int leftTo, int rightFrom, int rightTo) {
      if (Math.max(leftTo - leftFrom, rightTo - rightFrom) <= grain) {
        return;
      }
      int inLeft = (leftFrom + leftTo) >>> 1;
      int inRight = (rightFrom + rightTo) >>> 1;
      Ties ties;
      if (leftTo - leftFrom >= rightTo - rightFrom) {
        ties = tiesAround(left.select(inLeft));
        inRight = Math.max(rightFrom, right.rank(ties.start));
        inRight = Math.min(inRight, rightTo);
      } else {
        ties = tiesAround(right.select(inRight));
        inLeft = Math.max(leftFrom, left.rank(ties.start));
        inLeft = Math.min(inLeft, leftTo);
      }
      cut(leftFrom, inLeft, rightFrom, inRight);
      if (ties.end - ties.start > 1) {
        cuts.add(new Cut(ties, inLeft, inRight));
      }
      cut(inLeft, leftTo, inRight, rightTo);
    }

    void addShuffles(List<Shuffle> shuffles) {
      for (int next = 0; next < cuts.size(); ) {
        Ties ties = cuts.get(next).ties;
        int lessInLeft = left.rank(ties.start);
        int lessInRight = right.rank(ties.start);
        List<Cut> own = new ArrayList<>();
        for (; next < cuts.size() && cuts.get(next).ties.start == ties.start; next++) {
          Cut cut = cuts.get(next);
          own.add(new Cut(ties, cut.left - lessInLeft, cut.right - lessInRight));
        }
        int start = ties.start + earlier.rank(ties.end) - earlier.rank(ties.start);
        shuffles.add(new Shuffle(start, left.rank(ties.end) - lessInLeft, own));
      }
    }
  }

  /** Between two cuts, the left run's ties come first. */
  private void apply(Shuffle shuffle) {
    Cut last = shuffle.cuts.get(shuffle.cuts.size() - 1);
    if (last.right == 0) {
      return;
    }
    int[] lefts = Arrays.copyOfRange(order, shuffle.start, shuffle.start + shuffle.lefts);
    int left = 0;
    int right = 0;
    for (Cut cut : shuffle.cuts) {
      System.arraycopy(lefts, left, order, shuffle.start + left + right, cut.left - left);
      left = cut.left;
      int rights = shuffle.start + lefts.length + right;
      System.arraycopy(order, rights, order, shuffle.start + left + right, cut.right - right);
      right = cut.right;
    }
    System.arraycopy(lefts, left, order, shuffle.start + left + right, lefts.length - left);
  }

  private Ties tiesAround(int position) {
    return new Ties(position - tiesBeside(position, -1), position + tiesBeside(position, 1) + 1);
  }

  /** By galloping, since there are mostly none. */
  private int tiesBeside(int position, int direction) {
    long tied = 0;
    long step = 1;
    for (; areTied(position, position + direction * (tied + step)); step *= 2) {
      tied += step;
    }
    while ((step /= 2) > 0) {
      tied += areTied(position, position + direction * (tied + step)) ? step : 0;
    }
    return (int) tied;
  }

  private boolean areTied(int position, long other) {
    boolean tied = other >= 0 && other < order.length;
    for (int word = 0; tied && word < words.size(); word++) {
      tied = words.get(word)[order[position]] == words.get(word)[order[(int) other]];
    }
    return tied;
  }
}
