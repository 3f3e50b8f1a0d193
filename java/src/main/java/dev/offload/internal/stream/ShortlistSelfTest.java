package dev.offload.internal.stream;

import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntPredicate;

/**
 * Shows that a parallel stream's sort keeps the order of as many leading ties as a shortlist has.
 */
final class ShortlistSelfTest extends SelfTest {
  static final SelfTest ONLY = new ShortlistSelfTest();

  /**
   * The JDK sorts so few elements on one thread, stably. They need no worker, which this test would
   * wait for.
   */
  static final int NEVER_CUT = 2 * Ordering.ALWAYS_STABLE;

  private static final int TIES = Ordering.ALWAYS_STABLE;
  private static final int COUNT = 5 * TIES;

  private ShortlistSelfTest() {
    super("a shortlist for sorted().limit()");
  }

  @Override
  protected void run() throws UnknownJdkException {
    // In the second, all but one lie in the longest run, which is cut at its middle.
    require(
        keepsOrder(index -> index % 5 == 1)
            && keepsOrder(index -> index == 0 || index > COUNT + 1 - TIES),
        "ties are in another order");
  }

  private static boolean keepsOrder(IntPredicate leads) {
    Integer[] indices = new Integer[COUNT + 1];
    Arrays.setAll(indices, index -> index);
    Comparator<Integer> order = (one, other) -> Boolean.compare(leads.test(other), leads.test(one));
    Object[] first = Arrays.stream(indices).parallel().sorted(order).limit(TIES).toArray();
    Object[] expected = Arrays.stream(indices).filter(leads::test).limit(TIES).toArray();
    return Arrays.equals(expected, first);
  }
}
