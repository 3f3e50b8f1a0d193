package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** Shows that {@link ParallelSortTies} puts equal elements where this JDK does. */
final class TiesSelfTest extends SelfTest {
  private static final SelfTest SHORT = new TiesSelfTest(false);
  private static final SelfTest LONG = new TiesSelfTest(true);
  private static final int KEYS = 3;

  /** Whether the pool's size sets the length of the runs. */
  private final boolean isLong;

  private TiesSelfTest(boolean isLong) {
    super(isLong ? "the ties of a long Arrays.parallelSort" : "the ties of Arrays.parallelSort");
    this.isLong = isLong;
  }

  /** For a parallel sort of so many objects. */
  static @Nullable Problem problemFor(int count) {
    if (count <= ParallelSortTies.LEAST_GRAIN) {
      return null;
    }
    String failure = SHORT.failure();
    if (failure == null && count > longestWithLeastGrain()) {
      failure = LONG.failure();
    }
    return failure == null ? null : new Problem(Reason.UNTRANSLATABLE, failure);
  }

  private static int longestWithLeastGrain() {
    int tasks = ParallelSortTies.TASKS_FOR_EACH_THREAD * ForkJoinPool.getCommonPoolParallelism();
    return ParallelSortTies.LEAST_GRAIN * tasks;
  }

  @Override
  protected void run() throws UnknownJdkException {
    int grain = ParallelSortTies.LEAST_GRAIN;
    if (isLong) {
      check(longestWithLeastGrain() / 2 * 3);
    } else {
      check(grain);
      check(4 * grain + 7);
    }
  }

  private static void check(int count) throws UnknownJdkException {
    long[] keys = new long[count];
    Integer[] byJdk = new Integer[count];
    int[] order = new int[count];
    int next = 0;
    for (int key = 0; key < KEYS; key++) {
      for (int index = key; index < count; index += KEYS) {
        keys[index] = key;
        byJdk[index] = index;
        order[next++] = index;
      }
    }
    Arrays.parallelSort(byJdk, new ByKey());
    ParallelSortTies.arrange(order, List.of(keys));
    for (int place = 0; place < count; place++) {
      require(byJdk[place] == order[place], "they are in another order");
    }
  }

  private static final class ByKey implements Comparator<Integer> {
    @Override
    public int compare(Integer one, Integer other) {
      return one % KEYS - other % KEYS;
    }
  }
}
