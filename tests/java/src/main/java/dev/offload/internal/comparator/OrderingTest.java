package dev.offload.internal.comparator;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.reverseOrder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A comparator's keys have exactly its order, and a comparator of any other form has none. */
class OrderingTest {
  private static final double[] DOUBLES = {
    Double.NaN, Double.longBitsToDouble(-1), -0.0, 0.0, -2.5, 1e-320, 7, Double.NEGATIVE_INFINITY
  };
  private static final long[] LONGS = {Long.MIN_VALUE, -1, 0, 1, 1L << 40, Long.MAX_VALUE};
  private static final int[] WEIGHTS = {5, -3, 0, 9};

  @SuppressWarnings("ArrayRecordComponent")
  private record Item(int small, long wide, double real, boolean flag, char letter, int[] row) {
    Integer box() {
      return small;
    }

    String name() {
      return "item " + small;
    }
  }

  private static final List<Item> ITEMS = items();

  private static List<Item> items() {
    SplittableRandom random = new SplittableRandom(1);
    return Stream.generate(
            () ->
                new Item(
                    random.nextInt(4),
                    LONGS[random.nextInt(LONGS.length)],
                    DOUBLES[random.nextInt(DOUBLES.length)],
                    random.nextBoolean(),
                    (char) (random.nextInt(3) * 30_000),
                    random.ints(1 + random.nextInt(2), -2, 2).toArray()))
        .limit(80)
        .toList();
  }

  @BeforeAll
  static void loadLibrary() {
    assertTrue(Engine.load());
  }

  private static <T> void assertSameOrder(List<T> elements, Comparator<? super T> comparator) {
    Ordering ordering = Ordering.of(comparator);
    assertNull(ordering.obstacle());
    for (T a : elements) {
      for (T b : elements) {
        int sign = 0;
        for (Key key : ordering.keys()) {
          sign = sign != 0 ? sign : Long.compare(key.codeOf(a), key.codeOf(b));
        }
        assertEquals(Integer.signum(comparator.compare(a, b)), sign, () -> a + " and " + b);
      }
    }
  }

  private static void assertSameOrder(Comparator<Item> comparator) {
    assertSameOrder(ITEMS, comparator);
    assertSameOrder(ITEMS, comparator.reversed());
  }

  private static void assertRefused(String why, Comparator<Item> comparator) {
    String obstacle = Ordering.of(comparator).obstacle();
    assertTrue(obstacle != null && obstacle.contains(why), obstacle);
    assertEquals(
        obstacle, Ordering.of(comparingInt(Item::small).thenComparing(comparator)).obstacle());
  }

  private static Key onlyKeyOf(Comparator<Item> comparator) {
    List<Key> keys = Ordering.of(comparator).keys();
    assertEquals(1, keys.size());
    return keys.get(0);
  }

  @Test
  void theJdksCombinators() {
    assertSameOrder(comparingInt(Item::small));
    assertSameOrder(comparingLong(Item::wide));
    assertSameOrder(comparingDouble(Item::real));
    assertSameOrder(comparing(Item::real));
    assertSameOrder(comparing(item -> (float) item.real));
    assertSameOrder(comparing(Item::flag).thenComparing(Item::letter).thenComparing(Item::wide));
    assertSameOrder(comparing(Item::box, reverseOrder()).thenComparingDouble(Item::real));
    assertSameOrder(comparing(Item::small).reversed().thenComparing(Item::wide, Long::compare));
    assertSameOrder(
        comparing(Item::row, comparing(row -> (byte) row[0], Comparator.<Byte>naturalOrder())));
    assertSameOrder(List.of(3L, -1L, 3L, Long.MIN_VALUE), Collections.reverseOrder());
    assertSameOrder(
        List.of(Map.entry("a", 2), Map.entry("b", -1), Map.entry("c", 2)),
        Map.Entry.comparingByValue());
  }

  private static double distance(Item item, double origin) {
    return item.small > 1 ? Math.abs(item.real - origin) : origin;
  }

  @Test
  void lambdasThatCompareOneKey() {
    double origin = DOUBLES[6];
    long scale = LONGS[4];
    float[] scores = {0.5f, Float.NaN, -0f, 0f};
    assertSameOrder((a, b) -> Long.compare(a.wide(), b.wide()));
    assertSameOrder((a, b) -> Float.compare(scores[b.small], scores[a.small]));
    assertSameOrder((a, b) -> a.box().compareTo(b.box()));
    assertSameOrder((a, b) -> Double.compare(distance(a, origin), distance(b, origin)));
    assertSameOrder((a, b) -> -Boolean.compare(a.flag, b.flag));
    assertSameOrder((a, b) -> -1 * Character.compare(a.letter, b.letter));
    assertSameOrder((a, b) -> WEIGHTS[a.small] - WEIGHTS[b.small]);
    assertSameOrder((a, b) -> a.row[a.row.length - 1] - b.row[b.row.length - 1]);
    assertSameOrder((a, b) -> Long.compare(a.wide / scale + 70_000, b.wide / scale + 70_000));
    assertSameOrder((a, b) -> Double.compare(-a.small * 1.5f + 1.0, -b.small * 1.5f + 1.0));
    assertSameOrder((a, b) -> Long.compare(a.wide >>> 3 ^ 1L << 50, b.wide >>> 3 ^ 1L << 50));
    assertSameOrder((a, b) -> a.name().indexOf("2") - b.name().indexOf("2"));
    assertSameOrder(List.of(3, -1, Integer.MIN_VALUE), Integer::compareUnsigned);
  }

  @Test
  void lambdasWithBranches() {
    assertSameOrder((a, b) -> a.wide < b.wide ? -1 : a.wide > b.wide ? 1 : 0);
    assertSameOrder(
        (a, b) -> a.small != b.small ? b.small - a.small : Double.compare(a.real, b.real));
    assertSameOrder(
        (a, b) -> {
          int first = Integer.compare(a.small, b.small);
          int second = Long.compare(b.wide, a.wide);
          if (first != 0) {
            return first;
          }
          double x = a.real;
          double y = b.real;
          return second == 0 ? Double.compare(x, y) : second;
        });
    assertSameOrder(
        (a, b) -> {
          long difference = (long) a.small - (long) b.small;
          return difference == 0 ? 0 : difference > 0 ? -7 : 300;
        });
  }

  private static class ByWeight implements Comparator<Item> {
    private final int[] weights;
    private final Comparator<Item> next;

    ByWeight(int[] weights, Comparator<Item> next) {
      this.weights = weights;
      this.next = next;
    }

    @Override
    public int compare(Item a, Item b) {
      int order = byWeight(a, b);
      return order != 0 ? order : next.compare(b, a);
    }

    int byWeight(Item a, Item b) {
      return Integer.compare(weights[a.small], weights[b.small]);
    }
  }

  private static final class ByLetter extends ByWeight {
    ByLetter() {
      super(WEIGHTS, comparing(Item::flag));
    }

    @Override
    int byWeight(Item a, Item b) {
      return a.letter - b.letter;
    }
  }

  @Test
  void eachObjectOfAClassHasItsOwnState() {
    assertSameOrder(new ByWeight(WEIGHTS, comparing(Item::wide)));
    assertSameOrder(new ByWeight(new int[] {1, 1, 0, 0}, comparing(Item::real)));
    assertSameOrder(new ByLetter());
    assertRefused("lacks the one that it calls", new ByWeight(WEIGHTS, null));
  }

  private static Comparator<Item> byWeightOf(ByWeight helper) {
    return (a, b) -> helper.byWeight(a, b);
  }

  @Test
  void aHelpersMethodCountsOnlyForItsOwnClass() {
    assertSameOrder(byWeightOf(new ByWeight(WEIGHTS, null)));
    assertRefused("may override", byWeightOf(new ByLetter()));
    assertRefused("lacks an object", byWeightOf(null));
  }

  @Test
  @SuppressWarnings({"ComparisonContractViolated", "UnusedVariable"})
  void otherFormsAreRefused() {
    int[] calls = {0};
    assertRefused("the same key of both", (a, b) -> Long.compare(a.small, b.wide));
    assertRefused("the same key of both", (a, b) -> (a.small + 1) - (b.small + 2));
    assertRefused("the same key of both", (a, b) -> a.small > 1 ? 1 : -1);
    assertRefused("0 for equal keys", (a, b) -> a.small < b.small ? -1 : 1);
    assertRefused("opposite signs", (a, b) -> a.small == b.small ? 0 : 1);
    assertRefused("a further key", (a, b) -> a.small < b.small ? Long.compare(a.wide, b.wide) : 0);
    assertRefused("from both objects", (a, b) -> (int) (a.real - b.real));
    assertRefused("than its sign", (a, b) -> (a.small - b.small) / 2);
    assertRefused("java.lang.String.compareTo", (a, b) -> a.name().compareTo(b.name()));
    assertRefused("does more than", (a, b) -> a.small - b.small + 0 * calls[0]++);
    assertRefused("does more than", Comparator.nullsFirst(comparingInt(Item::small)));
    assertRefused(
        "other than a comparison",
        (a, b) -> a.small < b.small ? Integer.MIN_VALUE : a.small > b.small ? 1 : 0);
    assertRefused(
        "no part of a key",
        (a, b) -> {
          int mayThrow = a.row[1];
          return a.small - b.small;
        });
  }

  @Test
  void aDifferenceMustNotOverflow() {
    for (Key key :
        List.of(
            onlyKeyOf((a, b) -> a.small - b.small),
            onlyKeyOf((a, b) -> a.small == b.small ? 0 : a.small - b.small),
            onlyKeyOf((a, b) -> (int) (a.wide - b.wide)))) {
      key.checkSpread(Integer.MAX_VALUE);
      assertThrows(NotByKeys.class, () -> key.checkSpread(1L << 31));
    }
    Key ofLongs = onlyKeyOf((a, b) -> a.wide - b.wide < 0 ? -1 : a.wide == b.wide ? 0 : 1);
    ofLongs.checkSpread(Long.MAX_VALUE);
    assertThrows(NotByKeys.class, () -> ofLongs.checkSpread(Long.MIN_VALUE));
    onlyKeyOf(comparingLong(Item::wide)).checkSpread(-1);
  }

  @Test
  void operatorsOrderNeitherNanNorTheZeros() {
    Comparator<Item> byOperators = (a, b) -> a.real > b.real ? 1 : a.real < b.real ? -1 : 0;
    List<Item> ordinary =
        ITEMS.stream().filter(item -> item.real != 0 && !Double.isNaN(item.real)).toList();
    assertSameOrder(ordinary, byOperators);
    for (double odd : new double[] {Double.NaN, -0.0}) {
      Item item = new Item(0, 0, odd, false, 'a', WEIGHTS);
      assertThrows(NotByKeys.class, () -> onlyKeyOf(byOperators).codeOf(item));
    }
  }

  @Test
  void naturalKeysAreBoxesOfOneClass() {
    Key key = Ordering.of(null).keys().get(0);
    assertTrue(key.codeOf(1) < key.codeOf(2));
    for (Object other : new Object[] {null, 1L, "1"}) {
      assertThrows(NotByKeys.class, () -> key.codeOf(other));
    }
  }

  @Test
  void onlyTheJdksNaturalOrdersNeedNoProof() {
    assertFalse(Ordering.of(null).runsProgramsCode());
    assertFalse(
        Ordering.of(Comparator.<Long>reverseOrder().thenComparing(reverseOrder()))
            .runsProgramsCode());
    assertTrue(Ordering.of(comparingInt(Objects::hashCode).reversed()).runsProgramsCode());
    assertTrue(Ordering.of(Map.Entry.comparingByKey()).runsProgramsCode());
  }
}
