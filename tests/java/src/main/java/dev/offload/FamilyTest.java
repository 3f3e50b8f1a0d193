package dev.offload;

import static dev.offload.Keys.gathered;
import static dev.offload.Keys.jdkOrder;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks each operation, for each type, against the JDK's stable sort of boxed indices. */
class FamilyTest {
  private record Item(long wide, int narrow, double real) {}

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void stableSortsGiveTheJdksPermutation(Route route) throws Exception {
    route.run(
        () -> {
          route.forEachInput(keys -> checkArgsort(route, keys));
          route.forEachInput(keys -> checkPairs(route, keys));
          route.forEachInput(keys -> checkTopIndices(route, keys));
          checkObjects(route);
        });
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void theOtherOperationsAgreeWithAnAscendingSort(Route route) throws Exception {
    route.run(
        () -> {
          route.forEachInput(keys -> checkDescending(route, keys));
          route.forEachInput(keys -> checkSegmentsAndRows(route, keys));
          route.forEachInput(keys -> checkSelections(route, keys));
        });
  }

  private static Object call(String name, Object... arguments) {
    return Keys.call(GpuArrays.class, name, arguments);
  }

  private static void checkTopIndices(Route route, Object keys) {
    int length = Array.getLength(keys);
    for (Order order : Order.values()) {
      int[] expected = jdkOrder(keys, order);
      for (int k : new int[] {1, length / 70 + 1, length}) {
        int[] indices = new int[k];
        Object top = call("topK", keys, k, indices, order);
        route.assertTaken("topK");
        assertArrayEquals(Arrays.copyOf(expected, k), indices);
        assertArrayEquals(gathered(keys, indices), Keys.bits(top));
      }
    }
  }

  private static void checkArgsort(Route route, Object keys) {
    long[] before = Keys.bits(keys);
    assertArrayEquals(jdkOrder(keys, Order.ASCENDING), (int[]) call("argsort", keys));
    int[] permutation = new int[before.length];
    assertSame(permutation, call("argsort", keys, permutation, Order.DESCENDING));
    route.assertTaken("argsort");
    assertArrayEquals(jdkOrder(keys, Order.DESCENDING), permutation);
    assertArrayEquals(before, Keys.bits(keys));
  }

  private static void checkPairs(Route route, Object source) {
    int count = Array.getLength(source);
    int[] ascending = jdkOrder(source, Order.ASCENDING);
    for (Class<?> type : Keys.TYPES) {
      Object keys = Keys.copy(source);
      Object values = Keys.random(type, count, new SplittableRandom(1));
      long[] expected = gathered(values, ascending);
      call("sortPairs", keys, values);
      route.assertTaken("sortPairs");
      assertArrayEquals(gathered(source, ascending), Keys.bits(keys));
      assertArrayEquals(expected, Keys.bits(values));
    }
    int[] descending = jdkOrder(source, Order.DESCENDING);
    Object keys = Keys.copy(source);
    Integer[] objects = IntStream.range(0, count).boxed().toArray(Integer[]::new);
    call("sortPairs", keys, objects, Order.DESCENDING);
    route.assertTaken("sortPairs");
    assertArrayEquals(gathered(source, descending), Keys.bits(keys));
    assertArrayEquals(descending, Arrays.stream(objects).mapToInt(i -> i).toArray());
  }

  private static void checkObjects(Route route) {
    SplittableRandom random = new SplittableRandom(1);
    List<Item> source =
        Arrays.stream((double[]) Keys.random(double.class, route.count(int.class), random))
            .mapToObj(
                real -> new Item(random.nextLong(-99, 99) << 31, random.nextInt(-99, 99), real))
            .toList();
    Comparator<Item> wide = Comparator.comparingLong(Item::wide);
    Comparator<Item> narrow = Comparator.comparingInt(Item::narrow);
    Comparator<Item> real = Comparator.comparingDouble(Item::real);
    Order down = Order.DESCENDING;
    checkObjects(
        route,
        source,
        wide,
        a -> GpuArrays.sortBy(a, Item::wide),
        l -> GpuArrays.sortBy(l, item -> item.wide));
    checkObjects(
        route,
        source,
        narrow,
        a -> GpuArrays.sortByInt(a, Item::narrow),
        l -> GpuArrays.sortByInt(l, Item::narrow));
    checkObjects(
        route,
        source,
        real,
        a -> GpuArrays.sortByDouble(a, Item::real),
        l -> GpuArrays.sortByDouble(l, Item::real));
    checkObjects(
        route,
        source,
        real.reversed(),
        a -> GpuArrays.sortByDouble(a, Item::real, down),
        l -> GpuArrays.sortByDouble(l, Item::real, down));
  }

  @SuppressWarnings("JdkObsolete") // A list with no random access is the point.
  private static void checkObjects(
      Route route,
      List<Item> source,
      Comparator<Item> order,
      Consumer<Item[]> sortArray,
      Consumer<List<Item>> sortList) {
    List<Item> expected = source.stream().sorted(order).toList();
    Item[] array = source.toArray(Item[]::new);
    sortArray.accept(array);
    route.assertTaken("sortBy");
    assertEquals(expected, List.of(array));
    for (List<Item> list :
        List.of(
            new ArrayList<>(source),
            new LinkedList<>(source),
            new CopyOnWriteArrayList<>(source),
            Arrays.asList(source.toArray(Item[]::new)))) {
      sortList.accept(list);
      route.assertTaken("sortBy");
      assertEquals(expected, list);
    }
  }

  private static void checkDescending(Route route, Object source) {
    int length = Array.getLength(source);
    for (int margin : new int[] {0, length / 50}) {
      Object expected = Keys.copy(source);
      Keys.sort(Arrays.class, expected, margin, length - margin);
      Object keys = Keys.copy(source);
      if (margin == 0) {
        call("sortDescending", keys);
      } else {
        call("sortDescending", keys, margin, length - margin);
      }
      route.assertTaken("sort");
      Object reversed =
          Keys.of(
              source.getClass().componentType(),
              length,
              i -> Keys.getBits(keys, i < margin || i >= length - margin ? i : length - 1 - i));
      assertArrayEquals(
          Keys.canonicalBits(expected, margin, length - margin),
          Keys.canonicalBits(reversed, margin, length - margin));
    }
  }

  private static Object slice(Object array, int from, int to) {
    return Keys.of(array.getClass().componentType(), to - from, i -> Keys.getBits(array, from + i));
  }

  private static void assertSorted(Object before, Object after) {
    Object expected = Keys.copy(before);
    Keys.sort(Arrays.class, expected);
    int length = Array.getLength(expected);
    assertArrayEquals(
        Keys.canonicalBits(expected, 0, length), Keys.canonicalBits(after, 0, length));
  }

  private static void checkSegmentsAndRows(Route route, Object source) {
    int length = Array.getLength(source);
    int first = length / 20;
    int last = length - length / 30;
    for (int segments : new int[] {2, 200, length / 10 + 2}) {
      int[] offsets =
          IntStream.concat(
                  IntStream.of(first, last, last),
                  new SplittableRandom(1).ints(segments - 2, first, last))
              .sorted()
              .toArray();
      IntFunction<Object> before = i -> slice(source, offsets[i], offsets[i + 1]);
      Object keys = Keys.copy(source);
      call("sortSegments", keys, offsets);
      route.assertTaken("sortSegments");
      Object[] rows = (Object[]) Array.newInstance(source.getClass(), segments);
      Arrays.setAll(rows, before);
      call("sortRows", (Object) rows);
      route.assertTaken("sortRows");
      for (int i = 0; i < segments; i++) {
        assertSorted(before.apply(i), slice(keys, offsets[i], offsets[i + 1]));
        assertSorted(before.apply(i), rows[i]);
      }
      assertArrayEquals(Keys.bits(slice(source, 0, first)), Keys.bits(slice(keys, 0, first)));
      assertArrayEquals(
          Keys.bits(slice(source, last, length)), Keys.bits(slice(keys, last, length)));
    }
  }

  /** Compared as boxed values, to which all NaNs are equal. */
  private static List<Object> boxed(Object array, IntStream indices) {
    return indices.mapToObj(i -> Array.get(array, i)).toList();
  }

  private static void checkSelections(Route route, Object keys) {
    long[] before = Keys.bits(keys);
    int last = before.length - 1;
    Object sorted = Keys.copy(keys);
    Keys.sort(Arrays.class, sorted);
    for (int k : new int[] {1, last / 70 + 1, last + 1}) {
      Object largest = call("topK", keys, k);
      route.assertTaken("topK");
      assertEquals(k, Array.getLength(largest));
      assertEquals(
          boxed(sorted, IntStream.range(0, k).map(i -> last - i)),
          boxed(largest, IntStream.range(0, k)));
      assertEquals(
          boxed(sorted, IntStream.range(0, k)),
          boxed(call("topK", keys, k, Order.ASCENDING), IntStream.range(0, k)));
    }
    int[] ranks = IntStream.rangeClosed(0, 10).map(tenth -> last - last * tenth / 10).toArray();
    Object together = call("select", keys, ranks);
    route.assertTaken("select");
    assertEquals(
        boxed(sorted, IntStream.of(ranks)), boxed(together, IntStream.range(0, ranks.length)));
    for (int rank : ranks) {
      assertEquals(Array.get(sorted, rank), call("select", keys, rank));
      route.assertTaken("select");
    }
    assertArrayEquals(before, Keys.bits(keys));
  }
}
