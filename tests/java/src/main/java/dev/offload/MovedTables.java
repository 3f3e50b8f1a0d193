package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Ways in which a collector leaves a kept table, or its references, looking as they were. */
final class MovedTables {
  private static final int COUNT = 60_000;

  private interface Cell {
    int weight();
  }

  private record Dead() implements Cell {
    @Override
    public int weight() {
      return 0;
    }
  }

  private record Live() implements Cell {
    @Override
    public int weight() {
      return 1;
    }
  }

  private record Valued(int weight) implements Cell {}

  /** Of the next collection. Negative while none is wanted. */
  private static volatile long delayNanos = -1;

  // Unlike locals, these are sure to die when they are cleared.
  private static Cell[] cells;
  private static Cell spare;

  private MovedTables() {}

  private static void assertFresh() {
    Cell[] all = cells;
    Supplier<LongStream> terms =
        () -> IntStream.range(0, COUNT).mapToLong(i -> (long) i * all[i].weight());
    long actual = Decided.get(Reason.ENFORCED, () -> terms.get().parallel().sum());
    assertEquals(terms.get().sum(), actual);
  }

  /** A full collection slides an element to the address of the one that it has replaced. */
  static void anElementTakesAnothersAddress() {
    for (int round = 0; round < 4; round++) {
      System.gc();
      cells = new Cell[COUNT];
      Arrays.setAll(cells, i -> i % 3 == 0 ? new Live() : new Dead());
      cells[COUNT / 2] = new Dead();
      spare = new Live();
      cells = cells.clone();
      for (int settling = 0; settling < 5; settling++) {
        System.gc();
      }
      for (int call = 0; call < 5; call++) {
        assertFresh();
      }
      cells[COUNT / 2] = spare;
      spare = null;
      System.gc();
      assertFresh();
    }
  }

  private static void collectYoung() {
    GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
    for (long count = young.getCollectionCount(); young.getCollectionCount() == count; ) {
      LeftRow.garbage = new byte[300_000];
    }
  }

  private static void spin(long nanos) {
    for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
      Thread.onSpinWait();
    }
  }

  private static void collectOnRequest() {
    while (true) {
      if (delayNanos >= 0) {
        spin(delayNanos);
        collectYoung();
        delayNanos = -1;
      }
    }
  }

  /** Serial's survivor spaces take turns, so a collection during the call moves the table back. */
  static void aTableReturnsDuringItsReview(Keeping keeping) {
    SplittableRandom random = new SplittableRandom(1);
    Cell[] old = random.ints(COUNT).mapToObj(Valued::new).toArray(Cell[]::new);
    System.gc();
    Thread collector = new Thread(MovedTables::collectOnRequest);
    collector.setDaemon(true);
    collector.start();
    for (int round = 0; round < 150; round++) {
      cells = old.clone();
      collectYoung();
      for (int call = 0; call < 3; call++) {
        assertFresh();
      }
      for (int call = 0; call < 6; call++) {
        collectYoung();
        Collections.swap(Arrays.asList(cells), COUNT / 2, COUNT / 2 + 1 + random.nextInt(200));
        delayNanos = random.nextInt(100_000);
        spin(random.nextInt(200_000));
        assertFresh();
        AgentFixture.await(() -> delayNanos < 0);
      }
    }
    assertTrue(!keeping.keeps(Keeping.Kind.GRAPH) || Gpu.metrics().getBytesSaved() > 0);
  }
}
