package dev.offload;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Spliterator;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Parallel streams on the GPU give what sequential ones give on the JVM. */
class StreamsTest extends AgentFixture {
  private static final int COUNT = 70_001;

  private static final List<Function<IntStream, Object>> INT_TERMINALS =
      List.of(
          IntStream::toArray,
          IntStream::sum,
          IntStream::count,
          IntStream::min,
          IntStream::max,
          IntStream::average,
          IntStream::summaryStatistics,
          s -> s.reduce(-1, (a, b) -> a & b),
          s -> s.reduce((a, b) -> b));
  private static final List<Function<LongStream, Object>> LONG_TERMINALS =
      List.of(
          LongStream::toArray,
          LongStream::sum,
          LongStream::count,
          LongStream::min,
          LongStream::max,
          LongStream::average,
          LongStream::summaryStatistics,
          s -> s.reduce(Affine.IDENTITY, Affine::then),
          s -> s.reduce(Affine::then));
  private static final List<Function<DoubleStream, Object>> DOUBLE_TERMINALS =
      List.of(
          DoubleStream::toArray,
          DoubleStream::sum,
          DoubleStream::count,
          DoubleStream::min,
          DoubleStream::max,
          DoubleStream::average,
          DoubleStream::summaryStatistics,
          s -> s.reduce(NEGATIVE_INFINITY, Math::max),
          s -> s.reduce((a, b) -> a));

  @ParameterizedTest
  @EnumSource
  void everySourceStepAndTerminal(Backend backend) throws Exception {
    String output =
        backend
            .jvm(AGENT, "-Dgpu.enforce=streams")
            .run(
                () -> {
                  checkTerminals();
                  checkSpecialDoubles();
                  checkCompensation();
                  checkSources();
                  checkSteps();
                  checkSetAll();
                  checkConsumption();
                  checkReplay();
                });
    assertEquals("", output);
  }

  private static <S extends BaseStream<?, S>> void check(
      Supplier<S> stream, Function<S, Object> terminal) {
    Object expected = terminal.apply(stream.get());
    Object actual = Decided.get(Reason.ENFORCED, () -> terminal.apply(stream.get().parallel()));
    assertArrayEquals(comparable(expected), comparable(actual), Decided.last()::toString);
  }

  private static Object[] comparable(Object result) {
    if (result instanceof DoubleSummaryStatistics s) {
      return new Object[] {s.getCount(), s.getSum(), s.getMin(), s.getMax()};
    }
    boolean lacksEquals = result.getClass().getName().endsWith("Statistics");
    return new Object[] {lacksEquals ? result.toString() : result};
  }

  /** The filters pass most elements, one, and none. */
  private static void checkTerminals() {
    int[] ints = new SplittableRandom(1).ints(COUNT).toArray();
    long[] longs = new SplittableRandom(2).longs(COUNT).map(x -> x | Affine.IDENTITY).toArray();
    int greatestInt = IntStream.of(ints).max().orElseThrow();
    long greatestLong = LongStream.of(longs).max().orElseThrow();
    for (long least : new long[] {-1 << 30, greatestInt, greatestInt + 1L}) {
      INT_TERMINALS.forEach(t -> check(() -> IntStream.of(ints).filter(x -> x >= least), t));
    }
    for (long least : new long[] {-1L << 62, greatestLong, greatestLong + 1}) {
      LONG_TERMINALS.forEach(t -> check(() -> LongStream.of(longs).filter(x -> x >= least), t));
    }
    // Their sums are exact in any order.
    double[] doubles = IntStream.of(ints).mapToDouble(x -> x / 4.0).toArray();
    for (double least : new double[] {-1e8, greatestInt / 4.0, 1e10}) {
      checkDoubles(doubles, least);
    }
  }

  private static void checkDoubles(double[] values, double least) {
    DOUBLE_TERMINALS.forEach(t -> check(() -> Arrays.stream(values).filter(x -> !(x < least)), t));
  }

  private static void checkSpecialDoubles() {
    double[][] cases = {
      {-0.0},
      {-0.0, -0.0},
      {0.0, -0.0},
      {1, NaN, 2},
      {1, POSITIVE_INFINITY, 2},
      {NEGATIVE_INFINITY, NEGATIVE_INFINITY, 2},
      {POSITIVE_INFINITY, NEGATIVE_INFINITY},
      {Double.MAX_VALUE, Double.MAX_VALUE, 1}
    };
    for (double[] values : cases) {
      checkDoubles(values, NEGATIVE_INFINITY);
    }
  }

  /** A plain sum, as a loop or as a tree, adds each small term to the 1 alone, and loses it. */
  private static void checkCompensation() {
    double[] values = new double[1 << 20];
    values[0] = 1;
    for (int i = 1; i < values.length; i *= 2) {
      values[i] = 0x1p-53;
    }
    double sum = Decided.get(Reason.ENFORCED, Arrays.stream(values).parallel()::sum);
    assertEquals(1 + 20 * 0x1p-53, sum, Math.ulp(1.0));
  }

  private static void checkSources() {
    int most = Integer.MAX_VALUE;
    check(() -> IntStream.range(-5000, 3000), IntStream::toArray);
    check(() -> IntStream.rangeClosed(most - 3000, most), IntStream::toArray);
    check(() -> IntStream.rangeClosed(7, 7), IntStream::toArray);
    check(() -> LongStream.range(Long.MIN_VALUE, Long.MIN_VALUE + 3000), LongStream::toArray);
    check(() -> LongStream.rangeClosed(Long.MAX_VALUE - 3000, Long.MAX_VALUE), LongStream::toArray);
    check(() -> Arrays.stream(randomInts(), 17, 2900), IntStream::toArray);
    long[] longs = new SplittableRandom(3).longs(3000).toArray();
    check(() -> Arrays.stream(longs, 17, 2900), LongStream::toArray);
    double[] doubles = new SplittableRandom(4).doubles(3000).toArray();
    check(() -> Arrays.stream(doubles, 17, 2900), DoubleStream::toArray);
  }

  private static void checkSteps() {
    check(
        () ->
            IntStream.range(0, COUNT)
                .map(i -> i * 3)
                .mapToLong(i -> (long) i << 20)
                .map(x -> x + 1)
                .mapToDouble(x -> (double) x / 3)
                .map(x -> x - 0.5)
                .mapToLong(x -> (long) x)
                .asDoubleStream()
                .mapToInt(x -> (int) (x / 1000))
                .asLongStream()
                .mapToInt(x -> (int) (x ^ 5))
                .mapToDouble(x -> x * 0.25)
                .mapToInt(x -> (int) x)
                .asDoubleStream(),
        DoubleStream::toArray);

    int[] seen = new int[COUNT];
    Decided.run(
        Reason.ENFORCED,
        () ->
            IntStream.range(0, COUNT)
                .parallel()
                .unordered()
                .peek(i -> seen[i]++)
                .filter(i -> i % 2 == 0)
                .asLongStream()
                .unordered()
                .peek(i -> seen[(int) i] += 2)
                .asDoubleStream()
                .peek(i -> seen[(int) i] += 4)
                .forEach(i -> seen[(int) i] += 8));
    Decided.run(
        Reason.ENFORCED, () -> LongStream.range(0, COUNT).parallel().forEach(i -> seen[(int) i]++));
    assertArrayEquals(IntStream.range(0, COUNT).map(i -> i % 2 == 0 ? 16 : 2).toArray(), seen);
  }

  private static void checkSetAll() {
    double[] roots = new double[COUNT];
    Decided.run(Reason.ENFORCED, () -> Arrays.parallelSetAll(roots, Math::sqrt));
    assertEquals("parallelSetAll", Decided.last().operation());
    assertArrayEquals(IntStream.range(0, COUNT).mapToDouble(Math::sqrt).toArray(), roots);
  }

  private static void checkConsumption() {
    for (Spliterator.OfInt source :
        List.of(IntStream.rangeClosed(0, 3000).spliterator(), Arrays.spliterator(randomInts()))) {
      int rest = (int) source.estimateSize() - 1;
      source.tryAdvance((int first) -> {});
      IntStream stream = StreamSupport.intStream(source, true);
      assertEquals(rest, Decided.get(Reason.ENFORCED, stream::toArray).length);
      assertFalse(source.tryAdvance((int more) -> {}));
      Decided.never(() -> assertThrows(IllegalStateException.class, stream::toArray));
      assertThrows(IllegalStateException.class, () -> stream.map(i -> i));
    }
  }

  private static void checkReplay() {
    IntStream stream = IntStream.range(0, COUNT).parallel().map(i -> 1 / (i - 5000));
    Decided.run(Reason.TRAP, () -> assertThrows(ArithmeticException.class, stream::sum));
    assertThrows(IllegalStateException.class, stream::sum);
  }
}
