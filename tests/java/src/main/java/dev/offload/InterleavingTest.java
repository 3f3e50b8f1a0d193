package dev.offload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JDK takes each element through all steps before its thread takes the next. */
class InterleavingTest extends AgentFixture {
  private static final int COUNT = 20_000;
  private static final ThreadLocal<StringBuilder> TEXT =
      ThreadLocal.withInitial(StringBuilder::new);

  private static Stream<StringBuilder> inOneBuffer(IntStream numbers) {
    return numbers.mapToObj(i -> TEXT.get().replace(0, Integer.MAX_VALUE, Integer.toString(i)));
  }

  private static IntStream indices() {
    return IntStream.range(0, COUNT).parallel();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dgpu.enable=all", "-Dgpu.enforce=all"})
  void theJvmsWorkersKeepNoElementWaiting(String setting) throws Exception {
    Backend.HOST
        .jvm(AGENT, setting, "-Xmx100m", "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3")
        .run(
            () -> {
              String all = inOneBuffer(indices().sequential()).collect(joining(","));
              Semaphore permits = new Semaphore(8);
              for (int call = 0; call < 12; call++) {
                assertEquals(all, inOneBuffer(indices()).collect(joining(",")));
                assertEquals(
                    all.length() - COUNT + 1,
                    inOneBuffer(indices()).mapToInt(CharSequence::length).sum());
                indices()
                    .peek(i -> permits.acquireUninterruptibly())
                    .forEach(i -> permits.release());
              }
              assertEquals(
                  0,
                  IntStream.range(0, 4000)
                      .parallel()
                      .flatMap(i -> IntStream.range(0, 10_000))
                      .reduce(0, (a, b) -> a ^ b));
            });
  }

  private static Stream<int[]> thriceInOneArray() {
    return indices()
        .mapToObj(i -> new int[] {i})
        .flatMap(
            box ->
                IntStream.range(0, 3)
                    .mapToObj(
                        j -> {
                          box[0] = j;
                          return box;
                        }));
  }

  private static final class Digit implements CharSequence {
    char value;

    @Override
    public int length() {
      return 1;
    }

    @Override
    public char charAt(int index) {
      return value;
    }

    @Override
    public CharSequence subSequence(int from, int to) {
      return toString().substring(from, to);
    }

    @Override
    public String toString() {
      return String.valueOf(value);
    }
  }

  /** Keeps only the values. */
  private static final class Digits extends AbstractCollection<CharSequence> {
    private final StringBuilder text = new StringBuilder();

    @Override
    public boolean add(CharSequence digits) {
      return !text.append(digits).isEmpty();
    }

    @Override
    public Iterator<CharSequence> iterator() {
      return List.<CharSequence>of(text).iterator();
    }

    @Override
    public int size() {
      return 1;
    }

    @Override
    public String toString() {
      return text.toString();
    }
  }

  private static Stream<Digit> thriceInOneDigit() {
    return indices()
        .mapToObj(i -> new Digit())
        .flatMap(
            digit ->
                IntStream.range(0, 3)
                    .mapToObj(
                        j -> {
                          digit.value = (char) ('0' + j);
                          return digit;
                        }));
  }

  private static Stream<StringBuilder> growing(int first) {
    StringBuilder text = new StringBuilder().append(first);
    return IntStream.range(0, 3).mapToObj(text::append);
  }

  @ParameterizedTest
  @EnumSource
  void aFlatMapNeverRunsAheadOfAFunctionThatLooksAtItsObjects(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Map<Integer, Long> even = Map.of(0, (long) COUNT, 1, (long) COUNT, 2, (long) COUNT);
          Map<Integer, Long> seen = new ConcurrentHashMap<>();
          Decided.run(
              Reason.ENFORCED,
              () -> thriceInOneArray().forEach(box -> seen.merge(box[0], 1L, Long::sum)));
          Decided.assertDetailHas("from flatMap on");
          assertEquals(even, seen);
          assertEquals(
              even,
              Decided.get(
                  Reason.ENFORCED,
                  () -> thriceInOneArray().collect(groupingBy(box -> box[0], counting()))));
          Decided.assertDetailHas("from collect on");
          assertEquals(
              indices().sequential().boxed().flatMap(InterleavingTest::growing).collect(joining()),
              indices().boxed().flatMap(InterleavingTest::growing).collect(joining()));

          String digits = "012".repeat(COUNT);
          assertEquals(digits, thriceInOneDigit().collect(joining()));
          assertEquals(digits, thriceInOneDigit().collect(toCollection(Digits::new)).toString());
          assertEquals(
              digits, thriceInOneDigit().collect(groupingBy(digit -> 0, joining(""))).get(0));
          assertEquals(
              digits,
              thriceInOneDigit()
                  .collect(groupingBy(digit -> 0, toCollection(Digits::new)))
                  .get(0)
                  .toString());
        });
  }

  private static final class Key {
    int value;

    Key with(int next) {
      value = next;
      return this;
    }

    @Override
    public int hashCode() {
      return value;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && key.value == value;
    }
  }

  private record Holder(Object content) {}

  private static Stream<Key> thrice(Key key, int first) {
    return IntStream.range(3 * first, 3 * first + 3).mapToObj(key::with);
  }

  private static Stream<Key> thriceInOneKey() {
    return indices().boxed().flatMap(i -> thrice(new Key(), i));
  }

  private static Stream<List<Integer>> growingList(int first) {
    List<Integer> list = new ArrayList<>();
    return IntStream.range(0, 3).mapToObj(j -> list.add(first) ? list : null);
  }

  /** Has no reference to what it stands for. */
  private static final class View {
    static final int[] CELL = new int[1];

    @Override
    public int hashCode() {
      return CELL[0];
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof View;
    }
  }

  private static Stream<View> thriceInOneCell() {
    return IntStream.range(0, 3).peek(j -> View.CELL[0] = j).mapToObj(j -> new View());
  }

  /** The last three are one array, which holds 0, 1 and then 2. */
  private static Stream<int[]> fourRows() {
    int[] reused = {0};
    return IntStream.range(-1, 3)
        .peek(j -> reused[0] = j)
        .mapToObj(j -> j < 0 ? new int[] {0} : reused);
  }

  /** One leaf has all, since a set's merge would hash the keys again. */
  private static <T> Stream<T> alone(IntFunction<Stream<T>> function) {
    return IntStream.range(0, 1).parallel().boxed().flatMap(function::apply);
  }

  @ParameterizedTest
  @EnumSource
  void aFlatMapNeverChangesAKeyBeforeTheJdkHasHashedIt(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          assertEquals(3, alone(i -> thrice(new Key(), i)).collect(toSet()).size());
          assertEquals(3, alone(i -> thrice(new Key(), i)).distinct().toList().size());
          assertEquals(3, alone(i -> thrice(new Key(), i)).unordered().distinct().count());
          assertEquals(3, alone(i -> thrice(new Key(), i).map(Holder::new)).distinct().count());
          assertEquals(3, alone(i -> thrice(new Key(), i).map(List::of)).distinct().count());
          assertEquals(3, alone(InterleavingTest::growingList).collect(toSet()).size());
          assertEquals(3, alone(i -> thrice(new Key(), i)).collect(groupingBy(Holder::new)).size());
          Key older = new Key();
          assertEquals(3, alone(i -> thrice(older, i)).collect(toSet()).size());
          assertEquals(0, View.CELL[0]); // A kernel would wait for the class's initialiser.
          assertEquals(3, alone(i -> thriceInOneCell()).distinct().count());
          Supplier<Map<int[], Long>> byContent = () -> new TreeMap<>(Arrays::compare);
          assertEquals(
              List.of(2L, 2L),
              List.copyOf(
                  alone(i -> fourRows())
                      .collect(groupingBy(row -> row, byContent, counting()))
                      .values()));
          assertEquals(
              3,
              alone(i -> thrice(new Key(), i))
                  .collect(partitioningBy(key -> true, toSet()))
                  .get(true)
                  .size());
          Key four = new Key().with(4);
          assertEquals(1, thriceInOneKey().filter(Predicate.isEqual(four)).limit(9).count());
        });
  }

  @ParameterizedTest
  @EnumSource
  void aFlatMapRunsAheadOfTheJdkWhereNoKeyCanChange(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Supplier<Stream<Holder>> values =
              () ->
                  indices()
                      .boxed()
                      .flatMap(i -> Stream.of(List.of(i, 1, 2), "#" + i % 7, (double) (i % 5)))
                      .map(Holder::new);
          assertEquals(
              COUNT + 12, Decided.get(Reason.ENFORCED, () -> values.get().distinct().count()));
          Decided.assertDetailHas("from distinct on");
          assertEquals(
              COUNT + 12, Decided.get(Reason.ENFORCED, () -> values.get().collect(toSet())).size());
          Decided.assertDetailHas("from collect on");

          assertEquals(
              Map.of(0, 3L * COUNT / 2, 1, 3L * COUNT / 2),
              Decided.get(
                  Reason.ENFORCED,
                  () -> thriceInOneKey().collect(groupingBy(key -> key.value % 2, counting()))));
          Decided.assertDetailHas("from collect on");
          List<Key> keys = Decided.get(Reason.ENFORCED, () -> thriceInOneKey().collect(toList()));
          Decided.assertDetailHas("from collect on");
          assertEquals(thriceInOneKey().sequential().toList(), keys);
        });
  }
}
