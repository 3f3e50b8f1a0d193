package dev.offload.internal.substitutes;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Tim Peters's sort, with the JDK's sequence of comparisons. That decides the result of a
 * comparator that is not quite an order, such as {@code (int) (a - b)}. A kernel has a copy of the
 * comparator for each place that calls it: five here, and dozens in the JDK's code.
 */
final class StableSort {
  private static final int LEAST_TO_MERGE = 32;
  private static final int WINS_TO_GALLOP = 7;
  private static final int MOST_RUNS = 49;

  private final @Nullable Object[] array;
  private final @Nullable Comparator<@Nullable Object> order;
  private int winsToGallop = WINS_TO_GALLOP;

  StableSort(@Nullable Object[] array, @Nullable Comparator<@Nullable Object> order) {
    this.array = array;
    this.order = order;
  }

  void sort(int from, int to) {
    int leastRun = to - from;
    for (int roundedDown = leastRun; roundedDown >= LEAST_TO_MERGE; roundedDown /= 2) {
      leastRun = (leastRun + 1) / 2;
    }
    // Where each run that awaits its merge starts, and where the last ends.
    int[] starts = new int[to - from < LEAST_TO_MERGE ? 2 : MOST_RUNS + 1];
    starts[0] = from;
    int runs = 0;
    boolean mergesAll = false;
    while (starts[runs] < to || runs > 1) {
      int top = length(starts, runs - 1);
      int second = length(starts, runs - 2);
      int third = length(starts, runs - 3);
      boolean isSkewed = third <= second + top || length(starts, runs - 4) <= third + second;
      if (runs < 2 || !(mergesAll || (runs > 2 && isSkewed) || second <= top)) {
        mergesAll = starts[runs] == to;
        if (!mergesAll) {
          starts[runs + 1] = endOfRun(starts[runs], to, leastRun);
          runs++;
        }
        continue;
      }
      int middle = (mergesAll || isSkewed) && third < top ? runs - 2 : runs - 1;
      trimAndMerge(starts[middle - 1], starts[middle], starts[middle + 1]);
      for (runs--; middle <= runs; middle++) {
        starts[middle] = starts[middle + 1];
      }
    }
  }

  /** One below the first is longer than any. */
  private static int length(int[] starts, int run) {
    return run < 0 ? Integer.MAX_VALUE / 2 : starts[run + 1] - starts[run];
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // As in the JDK, a bad element throws.
  private int compare(@Nullable Object one, @Nullable Object other) {
    return order == null ? ((Comparable<Object>) one).compareTo(other) : order.compare(one, other);
  }

  /** Takes the elements that ascend or strictly descend, and inserts more if they are too few. */
  private int endOfRun(int start, int to, int leastRun) {
    int end = start + 1;
    boolean descends = false;
    for (; end < to; end++) {
      boolean isLess = compare(array[end], array[end - 1]) < 0;
      if (end > start + 1 && isLess != descends) {
        break;
      }
      descends = isLess;
    }
    for (int left = start, right = end - 1; descends && left < right; left++, right--) {
      @Nullable Object element = array[left];
      array[left] = array[right];
      array[right] = element;
    }
    for (; end < Math.min(to, start + leastRun); end++) {
      @Nullable Object element = array[end];
      int place = placeOf(element, true, array, start, end, 0);
      for (int at = end; at > place; at--) {
        array[at] = array[at - 1];
      }
      array[place] = element;
    }
    return end;
  }

  /** Gallops from the front or the back, if the direction is not 0, and then bisects. */
  private int placeOf(
      @Nullable Object key,
      boolean followsEquals,
      @Nullable Object[] run,
      int from,
      int to,
      int direction) {
    int low = from;
    int high = to;
    boolean gallops = direction != 0;
    for (int leap = 0; low < high; leap = 2 * leap + 1) {
      gallops &= leap < to - from;
      int probe = !gallops ? (low + high) >>> 1 : direction > 0 ? from + leap : to - 1 - leap;
      boolean follows = compare(key, run[probe]) >= (followsEquals ? 0 : 1);
      low = follows ? probe + 1 : low;
      high = follows ? high : probe;
      gallops &= follows == direction > 0;
    }
    return low;
  }

  private void trimAndMerge(int from, int middle, int to) {
    int[] ends = {from, to};
    for (int side = 0; side < 2; side++) {
      boolean isFirst = side == 0;
      ends[side] =
          placeOf(
              array[middle - side],
              isFirst,
              array,
              isFirst ? from : middle,
              isFirst ? middle : to,
              isFirst ? 1 : -1);
      if (ends[side] == middle) {
        return;
      }
    }
    new Merge(ends[0], middle, ends[1]).run();
  }

  /**
   * Of two runs, 0 and 1. It starts at the shorter one's end, whose last element is placed last.
   */
  private final class Merge {
    private final @Nullable Object[] copy;
    private final int shorter;
    private final int direction;
    private final int[] next;
    private final int[] left;
    private int place;

    Merge(int from, int middle, int to) {
      copy = new Object[to - from];
      System.arraycopy(array, from, copy, 0, copy.length);
      left = new int[] {middle - from, to - middle};
      shorter = left[0] <= left[1] ? 0 : 1;
      direction = 1 - 2 * shorter;
      next = new int[] {shorter * (left[0] - 1), left[0] + shorter * (left[1] - 1)};
      place = shorter == 0 ? from : to - 1;
    }

    void run() {
      boolean goesOn = take(1 - shorter, 1);
      while (goesOn) {
        goesOn = oneByOne() && gallop();
      }
      winsToGallop = Math.max(winsToGallop, 1);
      if (left[shorter] == 0) {
        throw new IllegalArgumentException();
      }
      take(1 - shorter, left[1 - shorter]);
      take(shorter, left[shorter]);
    }

    /** This and the next two return whether the order of the rest is still open. */
    private boolean take(int run, int count) {
      for (int taken = 0; taken < count; taken++) {
        array[place] = copy[next[run]];
        place += direction;
        next[run] += direction;
      }
      left[run] -= count;
      return left[shorter] > 1 && left[1 - shorter] > 0;
    }

    private boolean oneByOne() {
      for (int wins = 0, leader = 0; wins < winsToGallop; ) {
        int run = compare(copy[next[1]], copy[next[0]]) < 0 ? 1 - shorter : shorter;
        wins = run == leader ? wins + 1 : 1;
        leader = run;
        if (!take(run, 1)) {
          return false;
        }
      }
      return true;
    }

    private boolean gallop() {
      int longest = 0;
      for (int run = 0; ; run = 1 - run) {
        int from = direction > 0 ? next[run] : next[run] + 1 - left[run];
        int to = from + left[run];
        int found = placeOf(copy[next[1 - run]], run == 0, copy, from, to, direction);
        int count = direction > 0 ? found - from : to - found;
        if (!take(run, count) || !take(1 - run, 1)) {
          return false;
        }
        longest = run == 0 ? count : Math.max(longest, count);
        winsToGallop -= run;
        if (run == 1 && longest < WINS_TO_GALLOP) {
          winsToGallop = Math.max(winsToGallop, 0) + 2;
          return true;
        }
      }
    }
  }
}
