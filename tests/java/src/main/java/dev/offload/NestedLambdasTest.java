package dev.offload;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What javac writes as an invokedynamic. NewerJavaTest has the switches on patterns. */
@SuppressWarnings("serial") // Only ChildJvm reads the scenarios.
class NestedLambdasTest {
  private record Key(int number, String name, double weight, boolean flag) {}

  private record Pair(Key key, long other) {}

  private interface Marker {}

  private interface Measure extends ToLongFunction<String> {
    @Override
    long applyAsLong(String text);
  }

  private static int twice(IntUnaryOperator function, int value) {
    return function.applyAsInt(function.applyAsInt(value));
  }

  private static long widened(long value) {
    return value << 33;
  }

  private static Pair pair(int i) {
    return new Pair(
        new Key(i % 3, i % 2 == 0 ? "even" : null, i % 5 == 0 ? Double.NaN : -0.0, i > 50), i / 7);
  }

  @ParameterizedTest
  @EnumSource
  void lambdasAndMethodReferencesAdaptTheirTypes(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Integer> numbers = List.of(4, 5, 6);
          Translated.same(
              i -> twice(x -> x * 3 + i, i) + twice(Math::abs, -i),
              i -> {
                Function<Integer, Long> widens = NestedLambdasTest::widened;
                IntToDoubleFunction unboxes = numbers::get;
                BiFunction<Key, Long, Pair> makes = Pair::new;
                IntFunction<int[]> array = int[]::new;
                Consumer<StringBuilder> drops = StringBuilder::reverse;
                StringBuilder text = new StringBuilder("ab");
                drops.accept(text);
                return widens.apply(i)
                    + (long) unboxes.applyAsDouble(i % 3)
                    + makes.apply(null, 7L * i).other
                    + array.apply(i).length
                    + text.charAt(0);
              },
              i -> {
                ToLongFunction<String> bridged =
                    (Measure & Marker & Serializable) text -> text.length() + i;
                return bridged.applyAsLong("four")
                    + (bridged instanceof Marker ? 100 : 0)
                    + (bridged instanceof Serializable ? 1000 : 0);
              },
              i -> {
                Function<Integer, Integer> step = x -> x + i;
                return step.andThen(x -> x * 2).andThen(step).compose(step).apply(1);
              },
              i -> Optional.of(i).filter(x -> x % 2 == 0).map(x -> x + 1).orElseGet(() -> -i),
              i -> {
                long[] sum = {0};
                numbers.forEach(x -> sum[0] = sum[0] * 31 + x * i);
                return sum[0];
              });
          Object[] mixed = {1, "two"};
          Translated.throwing(
              ClassCastException.class,
              i -> {
                @SuppressWarnings("unchecked")
                ToLongFunction<Object> polluted =
                    (ToLongFunction<Object>) (Object) (ToLongFunction<Integer>) Integer::longValue;
                return polluted.applyAsLong(mixed[i / 99]);
              });
        });
  }

  @ParameterizedTest
  @EnumSource
  void recordsCompareAndHashTheirComponents(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Pair[] pairs =
              IntStream.range(0, 40).mapToObj(NestedLambdasTest::pair).toArray(Pair[]::new);
          Translated.same(
              i -> pair(i).hashCode() + pairs[i % 40].hashCode(),
              i ->
                  (pair(i).equals(pairs[i % 40]) ? 1 : 0)
                      + (pair(i).key.equals(pair(i + 30).key) ? 2 : 0)
                      + (pair(i).equals(null) ? 4 : 0));
          Translated.refused(
              i -> pair(i).toString().length(), "a record's toString", "from its components");
        });
  }
}
