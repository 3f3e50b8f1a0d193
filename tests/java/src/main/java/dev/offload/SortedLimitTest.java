package dev.offload;

import static dev.offload.ComparatorSortTest.BY_ACCOUNT;
import static dev.offload.ComparatorSortTest.POOL;
import static dev.offload.ComparatorSortTest.assertSameElements;
import static dev.offload.ComparatorSortTest.byJdk;
import static dev.offload.ComparatorSortTest.orders;
import static dev.offload.ComparatorSortTest.trades;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.ComparatorSortTest.Trade;
import dev.offload.internal.agent.BridgeNames;
import dev.offload.internal.bridge.Engine;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Under the agent, a stream's {@code sorted} with a {@code limit} behind it is a top-k. */
class SortedLimitTest extends AgentFixture {
  /** One for each place in which the JDK sorts a stream. */
  private enum Way {
    SIZED,
    UNSIZED,
    PARALLEL;

    <T> Stream<T> open(T[] elements) {
      Stream<T> all = Arrays.stream(elements);
      return this == SIZED ? all : this == UNSIZED ? all.filter(any -> true) : all.parallel();
    }
  }

  static <R> R withNoHook(Supplier<R> call) {
    List<R> result = new ArrayList<>();
    byJdk(new Object[0], unused -> result.add(call.get()));
    return result.get(0);
  }

  /** Checks that in each way the stream makes one decision, and gives the JDK's very objects. */
  private static <T> void assertRuns(
      String operation, Reason reason, T[] elements, UnaryOperator<Stream<T>> steps) {
    for (Way way : Way.values()) {
      Supplier<Object[]> run = () -> steps.apply(way.open(elements)).toArray();
      assertSameElements(withNoHook(run), Decided.get(reason, run));
      assertEquals(operation, Decided.last().operation(), way::name);
      assertEquals(elements.length, Decided.last().elements());
    }
  }

  private static <T> void assertSelects(T[] elements, UnaryOperator<Stream<T>> steps) {
    assertRuns("topK", Reason.ENFORCED, elements, steps);
  }

  @ParameterizedTest
  @EnumSource
  void theFirstFewAreSelectedAndTracedToTheirCaller(Backend backend) throws Exception {
    String output =
        backend
            .jvm(AGENT, ENFORCE, POOL, traceOption(), "-Xverify:all")
            .run(
                () -> {
                  Trade[] trades = trades(70_000);
                  for (Comparator<Trade> order : orders()) {
                    assertSelects(trades, all -> all.sorted(order).limit(1));
                    assertSelects(trades, all -> all.sorted(order).limit(4000));
                  }
                  Double[] prices = Stream.of(trades).map(Trade::price).toArray(Double[]::new);
                  assertSelects(prices, all -> all.sorted().limit(100));
                });
    assertEquals("", output);
    List<String> lines = traced("op", "ran", "site");
    assertEquals(33, lines.size(), lines::toString);
    for (String line : lines) {
      assertTrue(line.startsWith("topK gpu dev.offload.SortedLimitTest."), line);
    }
  }

  @Test
  void onlySlicesThatFollowDirectlyAndLeaveFewCount() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, POOL)
        .run(
            () -> {
              Trade[] trades = trades(16_000);
              long most = Long.MAX_VALUE;
              List<UnaryOperator<Stream<Trade>>> few =
                  List.of(
                      sorted -> sorted.limit(1000),
                      sorted -> sorted.skip(990).limit(10),
                      sorted -> sorted.skip(5).skip(7).limit(10).skip(2),
                      sorted -> sorted.limit(most).skip(3).limit(10),
                      sorted -> sorted.limit(10).limit(5000),
                      sorted -> sorted.limit(500).filter(trade -> trade.price() > 0).limit(20));
              for (UnaryOperator<Stream<Trade>> rest : few) {
                assertSelects(trades, all -> rest.apply(all.sorted(BY_ACCOUNT)));
              }
              List<UnaryOperator<Stream<Trade>>> many =
                  List.of(
                      sorted -> sorted.limit(1001),
                      sorted -> sorted.limit(0),
                      sorted -> sorted.skip(10),
                      sorted -> sorted.skip(991).limit(10),
                      sorted -> sorted.skip(most).limit(most),
                      sorted -> sorted.skip(10).limit(most),
                      sorted -> sorted.filter(trade -> trade.account() > 40).limit(10));
              for (UnaryOperator<Stream<Trade>> rest : many) {
                assertRuns(
                    "sort", Reason.ENFORCED, trades, all -> rest.apply(all.sorted(BY_ACCOUNT)));
              }
              for (Way way : Way.values()) {
                Stream<Trade> first = way.open(trades(999)).sorted(BY_ACCOUNT).limit(5);
                Decided.never(() -> assertEquals(5, first.toArray().length));
              }
            });
  }

  @Test
  void everyTerminalSeesTheJdksElements() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, POOL)
        .run(
            () -> {
              Trade[] trades = trades(20_000);
              List<Function<Stream<Trade>, Object>> terminals =
                  List.of(
                      Stream::toList,
                      Stream::findFirst,
                      first -> first.iterator().next(),
                      first -> List.of(first.toArray(Trade[]::new)),
                      first -> first.unordered().mapToLong(trade -> trade.legs()[0]).sum(),
                      // Shows where a parallel stream was split.
                      first -> first.reduce("", (s, t) -> s + t.account(), (a, b) -> a + "|" + b));
              for (Way way : Way.values()) {
                for (Function<Stream<Trade>, Object> terminal : terminals) {
                  Supplier<Object> run =
                      () -> terminal.apply(way.open(trades).sorted(BY_ACCOUNT).skip(9).limit(1200));
                  assertEquals(withNoHook(run), Decided.get(Reason.ENFORCED, run));
                  assertEquals("topK", Decided.last().operation());
                }
              }
            });
  }

  @Test
  void withStreamsHookedTooTheSortIsOneCallOfItsOwn() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, "-Dgpu.enable=all", POOL, traceOption())
        .run(
            () -> {
              Trade[] trades = trades(20_000);
              for (Way way : Way.values()) {
                Supplier<Object[]> run =
                    () -> way.open(trades).sorted(BY_ACCOUNT).skip(3).limit(10).toArray();
                assertSameElements(withNoHook(run), run.get());
              }
            });
    List<String> sorts = new ArrayList<>(traced("op", "ran"));
    sorts.removeIf(line -> line.startsWith("toArray"));
    assertEquals(Collections.nCopies(3, "topK gpu"), sorts);
  }

  private static void leaveToTheJdk() {
    Trade[] trades = trades(20_000);
    AtomicLong calls = new AtomicLong();
    Comparator<Trade> counting =
        (a, b) -> a.account() - b.account() + (int) (calls.incrementAndGet() >> 62);
    for (Way way : Way.values()) {
      Supplier<Object[]> run = () -> way.open(trades).sorted(counting).limit(5).toArray();
      calls.set(0);
      Object[] expected = withNoHook(run);
      long callsOfJdk = calls.getAndSet(0);
      assertSameElements(expected, Decided.get(Reason.UNTRANSLATABLE, run));
      assertEquals(callsOfJdk, calls.get());
    }

    // The JDK needs no second key of a trade that has no tie.
    trades[0] = new Trade(0, 1000, 0, new int[0]);
    Comparator<Trade> byLeg = comparingInt(trade -> trade.legs()[0]);
    assertRuns(
        "topK", Reason.TRAP, trades, all -> all.sorted(BY_ACCOUNT.thenComparing(byLeg)).limit(5));
    for (Way way : Way.values()) {
      Stream<Trade> trapping = way.open(trades).sorted(byLeg).limit(5);
      Decided.run(
          Reason.TRAP, () -> assertThrows(ArrayIndexOutOfBoundsException.class, trapping::toArray));
    }
    for (Way way : List.of(Way.SIZED, Way.UNSIZED)) {
      Stream<Trade> incomparable = way.open(trades).sorted().limit(5);
      Decided.run(
          Reason.UNTRANSLATABLE,
          () -> assertThrows(ClassCastException.class, incomparable::toArray));
    }
  }

  @Test
  void whatHasNoKeysIsTheJdksAlone() throws Exception {
    assertEquals("", Backend.HOST.jvm(AGENT, ENFORCE, POOL).run(SortedLimitTest::leaveToTheJdk));
  }

  @Test
  void aFaultLosesNothing() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE)
        .run(
            () -> {
              Trade[] trades = trades(5000);
              Supplier<Object[]> run =
                  () -> Stream.of(trades).sorted(BY_ACCOUNT).limit(70).toArray();
              Object[] expected = Decided.get(Reason.ENFORCED, run);
              TestDevice.failAtDownload(1);
              assertArrayEquals(expected, Decided.get(Reason.DEVICE_FAULT, run));
            });
  }

  private static int dearKey(Trade trade) {
    int key = trade.legs()[0];
    for (int round = 0; round < 2000; round++) {
      key = key * key + round;
    }
    return key;
  }

  private static void selectWhile(Reason usual, Trade[] trades, Comparator<Trade> order) {
    await(
        () -> {
          Object[] unused = Stream.of(trades).sorted(order).limit(5).toArray();
          assertEquals("topK", Decided.last().operation());
          return Decided.last().reason() != usual;
        });
  }

  @Test
  void byDefaultItLearnsAndBacksOffAsASortDoes() throws Exception {
    Backend.HOST
        .jvm(AGENT, "-Dgpu.enable=sort", POOL)
        .run(
            () -> {
              assertRuns(
                  "sort", Reason.CPU_FASTER, trades(2000), all -> all.sorted(BY_ACCOUNT).limit(5));
              Trade[] trades = trades(20_000);
              selectWhile(
                  Reason.WARMING_UP, trades, comparing(trade -> trade.account() > 0 ? "a" : "b"));
              assertEquals(Reason.UNTRANSLATABLE, Decided.last().reason());
              assertFalse(Engine.isWarm());

              Comparator<Trade> byTime = comparingLong(Trade::time);
              selectWhile(Reason.WARMING_UP, trades, byTime);
              assertTrue(Engine.isWarm());
              Trade[] sorted = byJdk(trades, array -> Arrays.sort(array, byTime));
              assertSameElements(
                  Arrays.copyOf(sorted, 5), Stream.of(trades).sorted(byTime).limit(5).toArray());
              assertRuns("topK", Reason.PRESORTED, sorted, all -> all.sorted(byTime).limit(5));

              // The time lost on keys that the JDK seldom needs keeps good input from them too.
              Comparator<Trade> dear =
                  comparingInt(Trade::account)
                      .thenComparingLong(Trade::time)
                      .thenComparingDouble(Trade::price)
                      .thenComparingInt(SortedLimitTest::dearKey);
              Trade[] trapping = trades.clone();
              trapping[19_999] = new Trade(0, 1000, 0, new int[0]);
              selectWhile(Reason.MEASURING, trapping, dear);
              assertEquals(Reason.TRAP, Decided.last().reason());
              Decided.get(Reason.TRAP, () -> Stream.of(trades).sorted(dear).limit(5).toArray());
            });
  }

  /** The first lacks the call to patch, and the second a field that is read later. */
  @ParameterizedTest
  @CsvSource({
    "java.util.stream.SortedOps$SizedRefSortingSink, java/util/Arrays, call of sort",
    "java.util.stream.SliceOps$1, val$limit, val$limit"
  })
  void anUnknownJdkStillSortsWithOneMessage(String className, String name, String missing)
      throws Exception {
    Class<?> type = Class.forName(className);
    String otherName = name.substring(0, name.length() - 1) + "_";
    Path file = folder.resolve("patch").resolve(fileName(type));
    Files.createDirectories(file.getParent());
    Files.writeString(
        file, new String(classFile(type), ISO_8859_1).replace(name, otherName), ISO_8859_1);
    String output =
        Backend.HOST
            .jvm("--patch-module=java.base=" + folder.resolve("patch"), AGENT, ENFORCE, POOL)
            .run(
                () -> {
                  for (int call = 0; call < 2; call++) {
                    Stream<Trade> first =
                        Way.PARALLEL.open(trades(5000)).sorted(BY_ACCOUNT).limit(5);
                    Decided.run(Reason.ENFORCED, () -> first.iterator().next());
                    assertEquals("sort", Decided.last().operation());
                  }
                });
    assertEquals(1, messages(output).size(), output);
    assertTrue(output.contains("sorted().limit() is not hooked: "), output);
    assertTrue(output.contains(missing), output);
  }

  @Test
  void theApplicationGainsNoAccess() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE)
        .run(
            () -> {
              assertSelects(trades(2000), all -> all.sorted(BY_ACCOUNT).limit(5));
              assertThrows(
                  IllegalAccessException.class,
                  () -> MethodHandles.privateLookupIn(Stream.class, MethodHandles.lookup()));
              Class<?> bridge = Class.forName(BridgeNames.TOP_K);
              assertFalse(bridge.getDeclaredField(BridgeNames.HOOK).trySetAccessible());
            });
  }
}
