package dev.offload.internal.sort;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.config.UnknownJdkException;
import java.util.Arrays;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Shows that a stream gives the hook all that it is to sort, that the slices are read rightly, and
 * that the stream looks at no element beyond them.
 */
final class TopKSelfTest extends SelfTest {
  private static final int COUNT = Tuning.SMALLEST_CANDIDATE;
  private static final int TIES = 4;

  private final Slices slices;
  private final boolean parallel;

  TopKSelfTest(Slices slices, boolean parallel) {
    super(parallel ? "sorted().limit() of a parallel stream" : "sorted().limit()");
    this.slices = slices;
    this.parallel = parallel;
  }

  Slices slices() {
    return slices;
  }

  @Override
  protected void run() throws UnknownJdkException {
    Keyed[] input = new Keyed[COUNT];
    Keyed[] inOrder = new Keyed[COUNT];
    for (int i = 0; i < COUNT; i++) {
      input[i] = new Keyed(i / TIES);
      inOrder[COUNT - TIES - i / TIES * TIES + i % TIES] = input[i];
    }
    List<Keyed> all = List.of(inOrder);
    for (boolean sized : new boolean[] {true, false}) {
      Probe probe = new Probe(input, inOrder);
      probe.check(probe.sorted(sized).limit(7), 7, all.subList(0, 7));
      probe.check(probe.sorted(sized).skip(3).skip(2).limit(6).limit(9), 11, all.subList(5, 11));
      probe.check(probe.sorted(sized).limit(9).skip(2), 9, all.subList(2, 9));
      probe.check(probe.sorted(sized).skip(3), 0, all.subList(3, COUNT));
    }
  }

  /** The hook knows a test's stream by this comparator. */
  final class Probe extends Keyed.Descending {
    private final Keyed[] input;
    private final Keyed[] inOrder;
    private int wanted;

    private Probe(Keyed[] input, Keyed[] inOrder) {
      this.input = input;
      this.inOrder = inOrder;
    }

    private Stream<Keyed> sorted(boolean sized) {
      Spliterator<Keyed> source =
          sized
              ? Arrays.spliterator(input)
              : Spliterators.spliteratorUnknownSize(List.of(input).iterator(), Spliterator.ORDERED);
      return StreamSupport.stream(source, parallel).sorted(this);
    }

    private void check(Stream<Keyed> stream, int expectedWanted, List<Keyed> expected)
        throws UnknownJdkException {
      wanted = -1;
      Object[] result = stream.toArray();
      require(wanted == expectedWanted, "the hook is given other elements or slices");
      require(expected.equals(Arrays.asList(result)), "it gives other elements");
    }

    /** Answers as the hook does, but leaves nothing of use beyond the slices. */
    @SuppressWarnings("unchecked")
    @Nullable Object take(Object sorter, Object gathered, int count) {
      List<Object> elements =
          gathered instanceof List<?> list
              ? (List<Object>) list
              : Arrays.asList((Object[]) gathered);
      if (count != COUNT || !elements.subList(0, count).equals(List.of(input))) {
        return null;
      }
      wanted = slices.wantedOf(sorter, COUNT / 2);
      for (int i = 0; wanted > 0 && i < count; i++) {
        elements.set(i, inOrder[i < wanted ? i : 0]);
      }
      return wanted > 0 ? true : null;
    }
  }
}
