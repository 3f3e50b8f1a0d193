package dev.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.OtherAgent;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.sort.ComparatorSorts;
import java.lang.instrument.ClassDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.LinkedList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Under the agent, objects are sorted by their keys where that gives the JDK's order. */
class ComparatorSortTest extends AgentFixture {
  private static final String POOL = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3";
  private static final double[] PRICES = {Double.NaN, -0.0, 0.0, -1.5, 2, 1e300};
  private static final Comparator<Trade> BY_ACCOUNT = comparingInt(Trade::account);

  @SuppressWarnings("ArrayRecordComponent")
  private record Trade(long time, int account, double price, int[] legs) {}

  private static Trade[] trades(int count) {
    SplittableRandom random = new SplittableRandom(count);
    return Stream.generate(
            () ->
                new Trade(
                    random.nextLong() & 0xC000_0000_0000_00FFL,
                    random.nextInt(-50, 50),
                    PRICES[random.nextInt(PRICES.length)],
                    new int[] {random.nextInt()}))
        .limit(count)
        .toArray(Trade[]::new);
  }

  private static <T> T[] byJdk(T[] elements, Consumer<T[]> sort) {
    T[] sorted = elements.clone();
    Call.ofThisThread().inProgress = true; // Keeps the reference from the hook.
    try {
      sort.accept(sorted);
    } finally {
      Call.ofThisThread().inProgress = false;
    }
    return sorted;
  }

  private static void assertSameElements(Object[] expected, Object[] actual) {
    assertEquals(expected.length, actual.length);
    for (int i = 0; i < expected.length; i++) {
      assertSame(expected[i], actual[i]);
    }
  }

  /** Checks that the sort makes one decision, and leaves each object where the JDK does. */
  private static <T> void assertSorts(Reason reason, T[] elements, Consumer<T[]> sort) {
    T[] actual = elements.clone();
    Decided.run(reason, () -> sort.accept(actual));
    assertSameElements(byJdk(elements, sort), actual);
  }

  private static <T> void assertSortsBy(Reason reason, T[] elements, Comparator<? super T> order) {
    assertSorts(reason, elements, array -> Arrays.sort(array, order));
  }

  private static <T> BiConsumer<T[], Comparator<T>> asList(Function<List<T>, List<T>> copy) {
    return (array, order) -> {
      List<T> list = copy.apply(Arrays.asList(array));
      Collections.sort(list, order);
      list.toArray(array);
    };
  }

  @SuppressWarnings("JdkObsolete") // A LinkedList sorts as List itself does.
  private static <T> void sortInEveryWay(T[] elements, Comparator<T> order) {
    List<BiConsumer<T[], Comparator<T>>> ways =
        List.of(
            (array, by) -> Arrays.sort(array, by),
            (array, by) -> Arrays.sort(array, 7, array.length - 5, by),
            (array, by) -> Arrays.parallelSort(array, by),
            (array, by) -> Arrays.parallelSort(array, 7, array.length - 5, by),
            (array, by) -> Arrays.parallelSort(array, 7, 2000, by),
            asList(list -> list),
            asList(ArrayList::new),
            asList(LinkedList::new),
            asList(CopyOnWriteArrayList::new));
    for (BiConsumer<T[], Comparator<T>> way : ways) {
      assertSorts(Reason.ENFORCED, elements, array -> way.accept(array, order));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyWayToSortIsHookedAndTracedToItsCaller(Backend backend) throws Exception {
    String output =
        backend
            .jvm(AGENT, ENFORCE, POOL, traceOption(), "-Xverify:all", "-Xcheck:jni")
            .run(
                () -> {
                  Trade[] trades = trades(20_000);
                  sortInEveryWay(trades, BY_ACCOUNT);
                  sortInEveryWay(Stream.of(trades).map(Trade::price).toArray(Double[]::new), null);
                  for (boolean parallel : new boolean[] {false, true}) {
                    assertSorts(
                        Reason.ENFORCED,
                        trades,
                        array -> {
                          Stream<Trade> all = Stream.of(array.clone());
                          (parallel ? all.parallel() : all)
                              .sorted(BY_ACCOUNT)
                              .toList()
                              .toArray(array);
                        });
                  }
                  Decided.never(() -> Arrays.sort(trades, 0, 999, BY_ACCOUNT));
                });
    assertEquals("", output);
    List<String> lines = traced("op", "ran", "site");
    assertEquals(20, lines.size(), lines::toString);
    for (String line : lines) {
      assertTrue(line.startsWith("sort gpu dev.offload.ComparatorSortTest."), line);
    }
  }

  /** Their keys fill part of a word, one word, several words, and none. */
  private static List<Comparator<Trade>> orders() {
    return List.of(
        comparing(Trade::account).reversed().thenComparing(trade -> trade.legs[0]),
        comparingDouble(Trade::price).reversed(),
        comparing(Trade::price).thenComparing(BY_ACCOUNT).thenComparingLong(Trade::time),
        (a, b) -> a.account != b.account ? b.account - a.account : Long.compare(a.time, b.time),
        (a, b) -> a.legs.length - b.legs.length);
  }

  @ParameterizedTest
  @EnumSource
  void severalKeysKeepTiesInOrder(Backend backend) throws Exception {
    backend
        .jvm(AGENT, ENFORCE, POOL)
        .run(
            () -> {
              for (Comparator<Trade> order : orders()) {
                assertSortsBy(Reason.ENFORCED, trades(1000), order);
                assertSortsBy(Reason.ENFORCED, trades(70_000), order);
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void theFirstFewAreSelected(Backend backend) throws Exception {
    backend
        .jvm(ENFORCE, POOL)
        .run(
            () -> {
              Trade[] trades = trades(70_000);
              for (Comparator<Trade> order : orders()) {
                Trade[] sorted = byJdk(trades, array -> Arrays.sort(array, order));
                for (int k : new int[] {1, 4000}) {
                  assertSameElements(
                      Arrays.copyOf(sorted, k),
                      Decided.get(Reason.ENFORCED, () -> ComparatorSorts.first(trades, order, k)));
                  assertEquals("topK", Decided.last().operation());
                }
              }
              Decided.never(
                  () -> {
                    assertNull(ComparatorSorts.first(trades, BY_ACCOUNT, 30_000));
                    assertNull(ComparatorSorts.first(trades, comparing(Trade::toString), 5));
                    assertNull(ComparatorSorts.first(trades, null, 5));
                  });
            });
  }

  /** Checks that the JDK did the sort: with the same exception, at the same point. */
  private static <T> void assertThrowsAsTheJdk(Reason reason, T[] elements, Comparator<T> order) {
    List<Class<?>> thrown = new ArrayList<>();
    assertSorts(
        reason,
        elements,
        array ->
            thrown.add(
                assertThrows(RuntimeException.class, () -> Arrays.sort(array, order)).getClass()));
    assertEquals(thrown.get(1), thrown.get(0));
  }

  private static void sortWhatHasNoKeys() {
    Trade[] trades = trades(20_000);
    long[] calls = {0};
    Comparator<Trade> counting = comparingInt(trade -> trade.account + (int) (calls[0]++ >> 62));
    byJdk(trades, array -> Arrays.sort(array, counting));
    long callsOfJdk = calls[0];
    assertSortsBy(Reason.UNTRANSLATABLE, trades, counting);
    assertEquals(3 * callsOfJdk, calls[0]);

    assertSortsBy(Reason.UNTRANSLATABLE, trades, comparing(trade -> trade.account > 0 ? "a" : "b"));
    assertSortsBy(Reason.UNTRANSLATABLE, trades, (a, b) -> (a.account - b.account) / 1);
    Decided.assertDetailHas("a lambda in dev.offload.ComparatorSortTest", "than its sign");
    assertThrowsAsTheJdk(Reason.UNTRANSLATABLE, trades, (a, b) -> a.legs[0] - b.legs[0]);
    Decided.assertDetailHas("overflows");

    Object[] boxes = Stream.of(trades).map(Trade::account).toArray();
    for (Object odd : new Object[] {null, 1L}) {
      boxes[15_000] = odd;
      assertThrowsAsTheJdk(Reason.UNTRANSLATABLE, boxes, null);
    }

    // The JDK needs no second key of a trade that has no tie.
    trades[15_000] = new Trade(0, 1000, 0, new int[0]);
    assertSortsBy(Reason.TRAP, trades, BY_ACCOUNT.thenComparingInt(trade -> trade.legs[0]));
    assertThrowsAsTheJdk(Reason.TRAP, trades, comparingInt(trade -> trade.legs[0]));
    Decided.assertDetailHas("ArrayIndexOutOfBoundsException");
    // The JDK's parallelSort never returns if any task but the first throws.
    Collections.swap(Arrays.asList(trades), 0, 15_000);
    Decided.run(
        Reason.TRAP,
        () ->
            assertThrows(
                ArrayIndexOutOfBoundsException.class,
                () -> Arrays.parallelSort(trades.clone(), comparingInt(trade -> trade.legs[0]))));

    List<Trade> list = new ArrayList<>(List.of(trades));
    assertThrows(
        ConcurrentModificationException.class,
        () -> list.sort(comparingInt(trade -> list.add(list.remove(19_999)) ? 0 : 1)));
  }

  @Test
  void whatHasNoKeysIsTheJdksAlone() throws Exception {
    // With a trace, the JDK's sort runs inside the hook.
    for (String option : List.of("-Dnothing", traceOption())) {
      assertEquals(
          "",
          Backend.HOST
              .jvm(AGENT, ENFORCE, POOL, option)
              .run(ComparatorSortTest::sortWhatHasNoKeys));
    }
  }

  @Test
  void theLegacyMergeSortIsNotHooked() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, traceOption(), "-Djava.util.Arrays.useLegacyMergeSort=true")
        .run(
            () -> {
              Decided.never(() -> Arrays.sort(trades(5000), BY_ACCOUNT));
              AtomicLong calls = new AtomicLong();
              Comparator<Trade> erratic =
                  (a, b) -> a.account - b.account + (int) (calls.incrementAndGet() >> 62);
              byJdk(trades(5000), array -> Arrays.parallelSort(array, erratic));
              long callsOfJdk = calls.getAndSet(0);
              Decided.run(Reason.UNTRANSLATABLE, () -> Arrays.parallelSort(trades(5000), erratic));
              assertEquals(callsOfJdk, calls.get());
            });
  }

  @Test
  void aFaultOrAFullHeapLosesNothing() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, "-Xmx48m", "-XX:+UseSerialGC")
        .run(
            () -> {
              Trade[] few = trades(5000);
              assertSortsBy(Reason.ENFORCED, few, BY_ACCOUNT);
              TestDevice.failAtDownload(1);
              assertSortsBy(Reason.DEVICE_FAULT, few, BY_ACCOUNT);

              Trade[] many = new Trade[1_000_000];
              Arrays.setAll(many, i -> few[i % few.length]);
              Comparator<Trade> sixKeys = BY_ACCOUNT;
              for (int key = 1; key < 6; key++) {
                sixKeys = sixKeys.thenComparingLong(Trade::time);
              }
              assertSortsBy(Reason.HOST_MEMORY, many, sixKeys);
            });
  }

  private static final class ByRise implements Comparator<Trade> {
    @Override
    public int compare(Trade a, Trade b) {
      return a.account - b.account;
    }
  }

  private static final class ByFall implements Comparator<Trade> {
    @Override
    public int compare(Trade a, Trade b) {
      return b.account - a.account;
    }
  }

  @Test
  void aRedefinedComparatorIsReadAgain() throws Exception {
    Backend.HOST
        .jvm("-javaagent:" + jarOf(OtherAgent.class) + "=idle", AGENT, ENFORCE)
        .run(
            () -> {
              Trade[] trades = trades(2000);
              assertSortsBy(Reason.ENFORCED, trades, new ByRise());
              String other = new String(classFile(ByFall.class), ISO_8859_1);
              byte[] renamed = other.replace("ByFall", "ByRise").getBytes(ISO_8859_1);
              OtherAgent.instrumentation.redefineClasses(
                  new ClassDefinition(ByRise.class, renamed));
              assertSortsBy(Reason.ENFORCED, trades, new ByRise());
              Arrays.sort(trades, new ByRise());
              assertEquals(49, trades[0].account);
            });
  }

  /** Sorts until the reason is no longer {@code usual}. */
  private static void sortWhile(Reason usual, Trade[] trades, Comparator<Trade> order) {
    await(
        () -> {
          Arrays.sort(trades.clone(), order);
          return Decided.last().reason() != usual;
        });
  }

  @ParameterizedTest
  @EnumSource
  void theGpuStartsOnlyForAComparatorThatCanUseIt(Backend backend) throws Exception {
    backend
        .jvm(AGENT, "-Dgpu.enable=sort")
        .run(
            () -> {
              assertSortsBy(Reason.CPU_FASTER, trades(2000), BY_ACCOUNT);
              Trade[] trades = trades(20_000);
              assertSortsBy(Reason.WARMING_UP, trades, BY_ACCOUNT);
              Thread.sleep(300); // Longer than a background load waits.
              assertFalse(Engine.loaded());

              sortWhile(Reason.WARMING_UP, trades, comparing(t -> t.account > 0 ? "a" : "b"));
              assertEquals(Reason.UNTRANSLATABLE, Decided.last().reason());
              Thread.sleep(300);
              assertFalse(Engine.isWarm());

              Comparator<Trade> byTime = comparingLong(Trade::time);
              sortWhile(Reason.WARMING_UP, trades, byTime);
              assertTrue(Engine.isWarm());
              Trade[] actual = trades.clone();
              Arrays.sort(actual, byTime);
              Decided.assertDetailHas("; expected "); // The keys have reached the planner.
              Trade[] sorted = byJdk(trades, array -> Arrays.sort(array, byTime));
              assertSameElements(sorted, actual);
              assertSortsBy(Reason.PRESORTED, sorted, byTime);
            });
  }
}
