package dev.offload;

import static dev.offload.ComparatorSortTest.POOL;
import static dev.offload.SortedLimitTest.withNoHook;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** For {@code sorted().limit()}, a kernel gives only a few of the objects that it makes. */
class ShortlistTest extends AgentFixture {
  /** No multiple of a stretch's length. */
  private static final int COUNT = 70_001;

  private static final Comparator<Match> BY_SCORE = comparingDouble(Match::score);

  private static volatile int bonus = 1;

  /** Equal only to itself. */
  private static final class Document {
    final int weight;

    Document(int weight) {
      this.weight = weight;
    }
  }

  private record Match(Document document, int id, double score) {}

  /** Its order is not transitive. */
  private record Rough(double value) implements Comparable<Rough> {
    @Override
    public int compareTo(Rough other) {
      return (int) (value - other.value);
    }
  }

  private static ChildJvm jvm(Backend backend, String... options) {
    return backend.jvm(AGENT, "-Dgpu.enforce=streams", POOL).with(options);
  }

  private static List<Document> corpus() {
    return new SplittableRandom(1).ints(COUNT, 0, 1 << 30).mapToObj(Document::new).toList();
  }

  private static Match match(Document document, int scores) {
    return new Match(document, document.weight, document.weight % scores);
  }

  private static Match numbered(long id) {
    return new Match(null, (int) id, id * 2_654_435_761L % 50_021);
  }

  private static void assertAsJdk(boolean isShortlisted, Supplier<Stream<?>> stream) {
    assertEquals(
        withNoHook(() -> stream.get().toList()),
        Decided.get(Reason.ENFORCED, () -> stream.get().toList()));
    assertEquals(
        isShortlisted,
        Decided.last().detail().contains("for a shortlist"),
        Decided.last()::toString);
  }

  @ParameterizedTest
  @EnumSource
  void itHasTheJdksFirstObjects(Backend backend) throws Exception {
    jvm(backend).run(ShortlistTest::selectFromEachSource);
  }

  private static void selectFromEachSource() {
    List<Document> corpus = corpus();
    for (int scores : new int[] {1 << 30, 3000}) {
      for (int[] slice : new int[][] {{0, 1}, {0, 10}, {7, 30}, {0, 256}}) {
        assertAsJdk(
            true,
            () ->
                corpus.parallelStream()
                    .map(document -> match(document, scores))
                    .sorted(BY_SCORE.reversed())
                    .skip(slice[0])
                    .limit(slice[1]));
      }
    }
    for (int oneIn : new int[] {2, 1000, 20_000, 1 << 30}) {
      assertAsJdk(
          true,
          () ->
              corpus.parallelStream()
                  .filter(document -> document.weight % oneIn == 1)
                  .sorted((one, other) -> Integer.compare(other.weight, one.weight))
                  .limit(10));
    }
    Set<Document> copied = new HashSet<>(corpus);
    assertAsJdk(
        true,
        () -> copied.parallelStream().map(one -> match(one, 1 << 30)).sorted(BY_SCORE).limit(5));
    assertAsJdk(
        true,
        () ->
            LongStream.range(-9, COUNT)
                .parallel()
                .skip(1000)
                .mapToObj(ShortlistTest::numbered)
                .sorted(comparing(Match::score).thenComparing(Match::id, Comparator.reverseOrder()))
                .limit(20)
                .map(Match::id));
    // The best come last.
    double[] rising = IntStream.range(0, COUNT).asDoubleStream().toArray();
    assertAsJdk(
        true,
        () ->
            Arrays.stream(rising, 5, COUNT)
                .parallel()
                .mapToObj(score -> new Match(null, 0, -score))
                .sorted(BY_SCORE)
                .limit(250));
  }

  @ParameterizedTest
  @EnumSource
  void manyTiesStandWhereTheJdkPutsThem(Backend backend) throws Exception {
    jvm(backend)
        .run(
            () -> {
              List<Document> corpus = corpus();
              for (boolean isFirst : new boolean[] {true, false}) {
                assertAsJdk(
                    isFirst,
                    () ->
                        corpus.parallelStream()
                            .map(one -> match(one, 1))
                            .sorted(BY_SCORE)
                            .limit(9));
              }
              Decided.assertDetailHas("too many objects tie");
            });
  }

  @ParameterizedTest
  @EnumSource
  void keysWithNoSureOrderAreTheJdksToSort(Backend backend) throws Exception {
    jvm(backend).run(ShortlistTest::selectByOddKeys);
  }

  private static void selectByOddKeys() {
    for (boolean isFirst : new boolean[] {true, false}) {
      assertAsJdk(
          isFirst,
          () ->
              IntStream.range(0, COUNT)
                  .parallel()
                  .mapToObj(ShortlistTest::numbered)
                  .sorted(comparing(match -> new Rough(match.score() / 50)))
                  .limit(5));
    }
    // The JDK never compares a lone element.
    assertAsJdk(
        true,
        () ->
            IntStream.range(0, COUNT)
                .parallel()
                .filter(i -> i == 777)
                .mapToObj(ShortlistTest::numbered)
                .sorted(comparingInt(match -> 1 / (match.id() - 777)))
                .limit(1));
  }

  @ParameterizedTest
  @EnumSource
  void codeThatCannotRunTwiceRunsOnce(Backend backend) throws Exception {
    jvm(backend).run(ShortlistTest::selectWithEffects);
  }

  private static Stream<Match> firstOf(Stream<Match> matches) {
    return matches.parallel().sorted(BY_SCORE).limit(10);
  }

  private static void selectWithEffects() {
    int[] visits = new int[COUNT];
    assertAsJdk(
        false,
        () -> firstOf(IntStream.range(0, COUNT).mapToObj(i -> numbered(i + 0L * visits[i]++))));
    Decided.assertDetailHas("would run some code twice, but it writes");
    assertArrayEquals(IntStream.generate(() -> 2).limit(COUNT).toArray(), visits);

    assertAsJdk(false, () -> firstOf(IntStream.range(0, COUNT).mapToObj(i -> numbered(i + bonus))));
    Decided.assertDetailHas("volatile");

    List<Match> drawn =
        firstOf(
                IntStream.range(0, COUNT)
                    .mapToObj(i -> new Match(null, i, ThreadLocalRandom.current().nextDouble())))
            .toList();
    assertEquals(Reason.ENFORCED, Decided.last().reason());
    Decided.assertDetailHas("random");
    assertTrue(drawn.get(9).score() < 0.001);

    // Its differences overflow, so that it is no order.
    assertAsJdk(
        false,
        () ->
            IntStream.range(0, COUNT)
                .parallel()
                .mapToObj(i -> new Match(null, i % 2 == 0 ? i : Integer.MIN_VALUE + i, 0))
                .sorted((one, other) -> one.id() - other.id())
                .limit(10));
  }

  @ParameterizedTest
  @EnumSource
  void shardsAndTheJvmsWorkersMakeOneTogether(Backend backend) throws Exception {
    jvm(backend, "-Dgpu.memory=4m")
        .run(
            () -> {
              assertAsJdk(
                  true,
                  () -> firstOf(IntStream.range(0, 4 * COUNT).mapToObj(ShortlistTest::numbered)));
              Decided.assertDetailHas("shards");
              assertAsJdk(
                  true,
                  () ->
                      IntStream.range(0, 4 * COUNT)
                          .parallel()
                          .mapToObj(i -> new Match(null, SlowJvm.slowlyBut(i, COUNT), 0))
                          .sorted(comparingInt(Match::id))
                          .limit(50));
              Decided.assertDetailHas("to the JVM");
              assertThrows(
                  ArithmeticException.class,
                  () ->
                      firstOf(IntStream.range(0, COUNT).mapToObj(i -> numbered(7 / (i - 999))))
                          .toList());
            });
  }
}
