package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Streams inside a lambda. */
class NestedStreamsTest {
  private record Item(String name, int price) {}

  private static long hash(IntStream numbers) {
    return numbers.asLongStream().reduce(1, (all, x) -> 31 * all + x);
  }

  /** A hash of the order in which the steps inside and after {@code around} are called. */
  private static long traced(long seed, UnaryOperator<IntStream> around, boolean mayStop) {
    long[] trace = {seed};
    IntStream flat =
        IntStream.range(0, 2).flatMap(k -> IntStream.range(0, 3).peek(x -> trace[0] *= 31));
    IntStream all = around.apply(flat);
    (mayStop ? all.limit(100) : all).forEach(x -> trace[0] += x + 1);
    return trace[0];
  }

  private static List<Item> items() {
    return new ArrayList<>(
        IntStream.range(0, 23).mapToObj(i -> new Item("n" + i % 7, i * 37 % 11)).toList());
  }

  @ParameterizedTest
  @EnumSource
  void ofPrimitives(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          double[] wild =
              new Random(1)
                  .doubles(100)
                  .map(x -> Math.scalb(x - 0.5, (int) (x * 1e4) % 60))
                  .toArray();
          int[] ints = new Random(2).ints(100, -9, 9).toArray();
          Translated.same(
              i ->
                  Translated.bits(Arrays.stream(wild, 0, i).sum())
                      ^ Translated.bits(
                          Arrays.stream(wild).limit(i).map(x -> x / 3).average().orElse(-1)),
              i ->
                  (IntStream.rangeClosed(2, (int) Math.sqrt(i)).noneMatch(d -> i % d == 0) ? 1 : 0)
                      + IntStream.rangeClosed(i, Integer.MAX_VALUE)
                              .filter(x -> x % 7 == 3)
                              .findFirst()
                              .orElseThrow()
                          * 2L,
              i -> hash(Arrays.stream(ints).skip(i % 9).limit(i).distinct().sorted()),
              i ->
                  hash(
                      IntStream.range(0, i % 6)
                          .flatMap(x -> IntStream.iterate(x, y -> y + 2).limit(x))
                          .dropWhile(x -> x < 2)
                          .takeWhile(x -> x != i % 9)),
              i ->
                  hash(
                          IntStream.concat(
                              IntStream.of(i),
                              IntStream.of(1, 2, 3)
                                  .map(x -> x * i)
                                  .map(x -> x + 1)
                                  .map(x -> x ^ i)))
                      + Arrays.hashCode(Arrays.stream(ints).filter(x -> x > i % 5).toArray()),
              i ->
                  LongStream.rangeClosed(1, i).filter(x -> x % 3 == 0).max().orElse(-1)
                      + LongStream.iterate(i + 1, x -> x != 1, x -> x % 2 == 0 ? x / 2 : 3 * x + 1)
                              .count()
                          * 1000,
              i ->
                  Arrays.stream(ints, i / 2, i).summaryStatistics().getMin()
                      + (long)
                          IntStream.range(0, i).mapToDouble(k -> wild[k]).parallel().min().orElse(0)
                      + IntStream.range(0, i).reduce((a, b) -> a * 3 + b).orElse(7));
        });
  }

  @ParameterizedTest
  @EnumSource
  void runJustTheFunctionsThatTheJdkRuns(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Translated.same(
              i -> {
                int[] calls = new int[5];
                long sized = IntStream.range(0, i).peek(x -> calls[0]++).skip(2).count();
                long limited = IntStream.generate(() -> calls[1]++).limit(i % 4).sum();
                boolean found =
                    IntStream.iterate(0, x -> x + 1 + 0 * calls[2]++).anyMatch(x -> x == i);
                long flat =
                    IntStream.range(0, 5)
                        .flatMap(x -> IntStream.range(0, 4).peek(y -> calls[3]++))
                        .limit(i % 22)
                        .count();
                int first =
                    IntStream.range(0, 9).peek(x -> calls[4]++).sorted().findFirst().orElseThrow();
                return Arrays.hashCode(calls)
                    + 7 * sized
                    + 11 * limited
                    + 13 * flat
                    + first
                    + (found ? 1 : 0);
              });
          int[] ints = new int[50];
          Translated.throwing(
              ArrayIndexOutOfBoundsException.class, i -> Arrays.stream(ints, 0, i).sum());
          Translated.throwing(
              IllegalStateException.class,
              i -> {
                IntStream once = IntStream.range(0, i);
                return (long) once.sum() + (i == 70 ? once.sum() : 0);
              });
          Translated.refused(
              i -> IntStream.range(0, i + 1).iterator().nextInt(),
              "java.util.stream.IntStream.iterator",
              "NestedStreamsTest.java:");
        });
  }

  @ParameterizedTest
  @EnumSource
  void ofObjects(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Item> items = items();
          Set<Integer> set = new TreeSet<>(List.of(5, 3, 8, 1));
          Map<String, Integer> map = new HashMap<>(Map.of("a", 1, "b", 2, "c", 3));
          Translated.same(
              i ->
                  items.stream().filter(item -> item.price > i % 11).mapToInt(Item::price).sum()
                      + items.stream()
                          .min(Comparator.comparingInt(item -> Math.abs(item.price - i % 11)))
                          .orElseThrow()
                          .name
                          .hashCode(),
              i ->
                  items.stream()
                      .sorted(
                          Comparator.comparing(Item::name)
                              .thenComparingInt(item -> item.price * i % 5)
                              .reversed())
                      .limit(5)
                      .map(Item::price)
                      .toList()
                      .hashCode(),
              i ->
                  set.stream().map(x -> x * i).reduce(0, Integer::sum)
                      + map.entrySet().stream()
                          .mapToLong(entry -> entry.getKey().charAt(0) * entry.getValue())
                          .sum(),
              i -> IntStream.range(0, i).boxed().collect(Collectors.toList()).hashCode(),
              i ->
                  items.stream()
                      .skip(i % 20)
                      .collect(Collectors.groupingBy(Item::name, Collectors.counting()))
                      .hashCode(),
              i ->
                  Stream.of("x", "y", "x")
                      .distinct()
                      .map(text -> text + i)
                      .collect(Collectors.joining(", ", "[", "]"))
                      .hashCode(),
              i ->
                  Stream.of(Optional.of(i), Optional.<Integer>empty())
                      .flatMap(Optional::stream)
                      .toArray(Integer[]::new)[0]);
        });
  }

  @ParameterizedTest
  @EnumSource
  void areLoopsThatLanesShare(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          int[][] grid = new int[40][3000];
          Translated.forEach(
              grid.length, y -> IntStream.range(0, 3000).forEach(x -> grid[y][x] = x ^ y));
          Decided.assertDetailHas("inner loop at NestedStreamsTest.java:", "spread over");
          assertEquals(2999 ^ 39, grid[39][2999]);
          int[] row = grid[7];
          Translated.same(i -> IntStream.range(0, row.length).map(x -> row[x] * i).sum());
          Decided.assertDetailHas("reduction at NestedStreamsTest.java:", "shared by");
        });
  }

  @SuppressWarnings("EqualsHashCode") // The JDK calls no hashCode on sorted elements.
  private record Rank(int value, int noise) implements Comparable<Rank> {
    @Override
    public boolean equals(Object other) {
      return other instanceof Rank rank && rank.value == value;
    }

    @Override
    public int compareTo(Rank other) {
      return Integer.compare(value, other.value);
    }
  }

  @SuppressWarnings("serial")
  private static final class OneBased extends ArrayList<Integer> {
    @Override
    public Integer get(int index) {
      return super.get(Math.max(index - 1, 0));
    }
  }

  private static IntStream descending(IntStream numbers) {
    return numbers.boxed().sorted(Comparator.reverseOrder()).mapToInt(x -> x);
  }

  /** How many elements of a range the steps look at. */
  private static long looks(ToLongFunction<IntStream> steps) {
    int[] count = {0};
    return steps.applyAsLong(IntStream.range(0, 9).peek(x -> count[0]++)) + 100L * count[0];
  }

  @ParameterizedTest
  @EnumSource
  void justTheStepsRunThatTheJdkRuns(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Translated.same(
              i ->
                  looks(all -> all.distinct().count())
                      + 1000 * looks(all -> all.asLongStream().sorted().findFirst().orElseThrow())
                      + 1_000_000 * looks(all -> all.distinct().sorted().findFirst().orElseThrow()),
              i ->
                  IntStream.range(0, i)
                      .mapToObj(k -> new Rank(k % 7, k))
                      .sorted()
                      .distinct()
                      .count(),
              i ->
                  IntStream.range(0, 3 * i)
                      .map(k -> k * k * 7919 % 101)
                      .boxed()
                      .sorted((a, b) -> a / 10 - b / 10)
                      .reduce(1, (all, x) -> 31 * all + x));
          // A stream that may stop buffers such inner streams, even if it then runs to its end.
          Translated.same(i -> traced(i, flat -> IntStream.concat(flat, IntStream.of(1)), false));
          Translated.run(
              Reason.TRAP, i -> traced(i, flat -> IntStream.concat(flat, IntStream.of(1)), true));
          Translated.run(
              Runtime.version().feature() < 24 ? Reason.TRAP : Reason.ENFORCED,
              i -> traced(i, flat -> IntStream.of(1).flatMap(one -> flat), true));
          Translated.run(Reason.TRAP, i -> looks(all -> descending(all).limit(i).sum()));
          Translated.run(
              Reason.TRAP,
              i ->
                  looks(
                      all ->
                          IntStream.concat(descending(all), IntStream.of(1)).limit(i + 1).sum()));
          Translated.run(
              Reason.TRAP,
              i -> {
                List<Integer> list = new ArrayList<>();
                Stream<Integer> stream = list.stream();
                if (i == 9) {
                  list.add(i);
                }
                return stream.count();
              });
          List<Integer> shifted = new OneBased();
          shifted.addAll(List.of(1, 2, 3));
          Translated.refused(i -> shifted.stream().mapToInt(x -> x * i).sum(), "use a for loop");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aFewLongSearchesAmongShortOnesAreEachRunOnce(Backend backend) throws Exception {
    int limit = backend == Backend.HOST ? 1_000_000 : 30_000_000;
    Translated.in(
        backend,
        () -> {
          BitSet composite = new BitSet();
          for (int d = 2; d * d <= limit; d++) {
            for (int n = d * d; n <= limit; n += d) {
              composite.set(n);
            }
          }
          IntSummaryStatistics expected =
              IntStream.rangeClosed(2, limit).filter(n -> !composite.get(n)).summaryStatistics();
          IntStream primes =
              IntStream.rangeClosed(2, limit)
                  .parallel()
                  .filter(
                      n -> IntStream.rangeClosed(2, (int) Math.sqrt(n)).noneMatch(d -> n % d == 0));
          Decided.run(
              Reason.ENFORCED,
              () -> assertEquals(expected.toString(), primes.summaryStatistics().toString()));
        });
  }

  @ParameterizedTest
  @EnumSource
  void rowsOfAnyLengthMayBeNullOrRepeated(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          int[][] rows = new int[5000][];
          Arrays.setAll(
              rows,
              i -> i % 11 == 0 ? null : new Random(i).ints(i % 7 == 0 ? i % 300 : i % 5).toArray());
          rows[2] = rows[1];
          Translated.same(
              i ->
                  Arrays.stream(rows)
                      .skip(i)
                      .filter(Objects::nonNull)
                      .mapToLong(row -> hash(Arrays.stream(row)))
                      .sum(),
              i -> Arrays.stream(rows).filter(row -> row == rows[i]).count());
          int[][] many = new int[700_000][];
          Arrays.setAll(many, i -> rows[i % rows.length]);
          Translated.same(i -> Arrays.hashCode(many[many.length - 1 - i * i * 70]));
          // Under two names, of which each reaches its own part, or only some of each row.
          int[][] alias = rows;
          Translated.same(
              i -> (long) Arrays.hashCode(rows[i]) + Arrays.hashCode(alias[i + 4500]),
              i ->
                  Arrays.hashCode(rows[i * 7])
                      + (alias[i] == null || i >= alias[i].length ? 0L : alias[i][i]));
        });
  }

  @ParameterizedTest
  @EnumSource
  void aResultIsSortedAfterItsKernel(Backend backend) throws Exception {
    assertEquals(
        "",
        backend
            .jvm(AgentFixture.AGENT, "-Dgpu.enforce=streams")
            .run(
                () -> {
                  IntToDoubleFunction value =
                      i ->
                          i % 9 == 0 ? Double.NaN : IntStream.range(0, i % 5).sum() * (i % 3 - 1.0);
                  double[] expected =
                      IntStream.range(0, 5000).mapToDouble(value).sorted().toArray();
                  DoubleStream sorted =
                      IntStream.range(0, 5000).parallel().mapToDouble(value).sorted();
                  Decided.run(Reason.ENFORCED, () -> assertArrayEquals(expected, sorted.toArray()));
                }));
  }
}
