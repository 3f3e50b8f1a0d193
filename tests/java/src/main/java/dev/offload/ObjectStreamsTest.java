package dev.offload;

import static dev.offload.Piped.check;
import static dev.offload.Piped.same;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.averagingInt;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.filtering;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.groupingByConcurrent;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.maxBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.summingDouble;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.AbstractCollection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collector;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The sources, steps and terminals of streams of objects. */
@SuppressWarnings({"ArrayRecordComponent", "JdkObsolete", "ModifySourceCollectionInStream"})
class ObjectStreamsTest {
  private static final int COUNT = 5003;

  enum Region {
    NORTH,
    SOUTH,
    WEST
  }

  record Order(int id, int customer, Region region, String kind, double price, int[] parts) {}

  record Priced(Order order, double total) {}

  private static List<Order> orders() {
    List<Order> orders = new ArrayList<>();
    String[] kinds = {"books", "games", new String("books"), "tools"};
    for (int i = 0; i < COUNT; i++) {
      int[] parts = IntStream.range(i, i + i % 5).toArray();
      Region region = Region.values()[i % 3];
      orders.add(new Order(i, i * 7919 % 211, region, kinds[i % 4], i * 31 % 97 / 4.0, parts));
    }
    return orders;
  }

  private static Collection<Order> iterating(List<Order> orders) {
    return new AbstractCollection<>() {
      @Override
      public Iterator<Order> iterator() {
        return orders.iterator();
      }

      @Override
      public int size() {
        return orders.size();
      }
    };
  }

  private static long hashOfIds(Stream<Order> orders) {
    return Arrays.hashCode(orders.mapToInt(Order::id).toArray());
  }

  @ParameterizedTest
  @EnumSource
  void anyCollectionIsASource(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          Set<Order> byId = new TreeSet<>(comparingInt(order -> -order.id()));
          byId.addAll(orders);
          Map<Integer, Order> concurrent = new ConcurrentHashMap<>();
          orders.forEach(order -> concurrent.put(order.id(), order));
          for (Collection<Order> source :
              List.of(
                  orders,
                  List.copyOf(orders),
                  List.copyOf(orders).subList(7, 4000),
                  orders.subList(100, 3000),
                  Arrays.asList(orders.toArray(Order[]::new)),
                  Collections.unmodifiableList(orders),
                  new CopyOnWriteArrayList<>(orders),
                  new LinkedList<>(orders),
                  new Vector<>(orders),
                  new ArrayDeque<>(orders),
                  new HashSet<>(orders),
                  new LinkedHashSet<>(orders),
                  byId,
                  iterating(orders))) {
            same(source, ObjectStreamsTest::hashOfIds);
          }
          same(concurrent.values(), s -> s.mapToInt(Order::id).sum());
          Map<Integer, Order> sorted = new TreeMap<>(concurrent);
          same(sorted.entrySet(), s -> s.mapToLong(e -> e.getKey() * e.getValue().id()).sum());
          Order[] array = orders.toArray(Order[]::new);
          check(Reason.ENFORCED, () -> Arrays.stream(array, 9, 900), ObjectStreamsTest::hashOfIds);
          for (String text : List.of("café ".repeat(500), "€uro ".repeat(500))) {
            check(Reason.ENFORCED, text::chars, s -> s.map(c -> c * 3).toArray());
          }
          // Its copy would draw the numbers.
          check(
              Reason.UNTRANSLATABLE, () -> new Random(1).ints(50, 5, 6), s -> s.map(i -> -i).sum());
          Decided.assertDetailHas("copy it into a list");
        });
  }

  @ParameterizedTest
  @EnumSource
  void stepsAndTerminalsGiveTheJdksResults(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          same(orders, s -> s.filter(o -> o.kind().equals("books")).count());
          List<Order> cheap = same(orders, s -> s.filter(o -> o.price() < 3).toList());
          assertSame(orders.get(0), cheap.get(0));
          same(orders, s -> s.map(o -> o.id() % 9 == 0 ? null : o.kind()).toArray(String[]::new));
          same(orders, s -> s.map(o -> new Priced(o, o.price() * 2)).toArray());
          same(orders, s -> s.mapToDouble(Order::price).boxed().toList());
          same(COUNT, s -> s.mapToObj(i -> "n" + i).toList());
          same(COUNT, s -> s.boxed().filter(i -> i % 3 == 1).mapToLong(i -> i).sum());
          // Many have the same price.
          assertSame(
              orders.stream().max(comparingDouble(Order::price)).get(),
              same(orders, s -> s.max(comparingDouble(Order::price))).get());
          same(orders, s -> s.filter(o -> o.id() > 9).min(comparing(Order::kind)));
          same(orders, s -> s.filter(o -> o.id() < 0).min(comparingInt(Order::id)));
          same(orders, s -> s.map(o -> (long) o.id()).reduce(0L, (a, b) -> a + b));
          same(orders, s -> s.reduce(0, (sum, o) -> sum + o.parts().length, Integer::sum));
          same(orders, s -> s.reduce((a, b) -> b));
          assertNull(same(orders, s -> s.reduce(null, (a, b) -> null)));
          List<Exception> errors = Collections.nCopies(500, new Exception("a value"));
          same(new ArrayList<>(errors), s -> s.reduce(null, (a, b) -> b));
          LongAdder seen = new LongAdder();
          Decided.run(
              Reason.ENFORCED, () -> orders.parallelStream().forEach(o -> seen.add(o.id())));
          assertEquals(COUNT * (COUNT - 1L) / 2, seen.sum());
        });
  }

  @ParameterizedTest
  @EnumSource
  void flatMapKeepsItsOrder(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          same(orders, s -> s.flatMapToInt(o -> Arrays.stream(o.parts())).map(i -> -i).toArray());
          same(orders, s -> s.flatMap(o -> o.id() % 4 == 0 ? null : Stream.of(o, o)).toList());
          same(orders, s -> s.flatMapToLong(o -> LongStream.range(0, o.customer())).sum());
          same(orders, s -> s.flatMapToDouble(o -> IntStream.of(o.parts()).asDoubleStream()).max());
          same(300, s -> s.flatMap(i -> IntStream.range(0, i)).filter(i -> i % 7 == 0).count());
          same(300, s -> s.flatMap(i -> IntStream.range(0, i)).anyMatch(i -> i == 250));
          same(
              300, s -> s.flatMap(i -> IntStream.range(i, 2 * i)).filter(i -> i > 400).findFirst());
          same(
              100,
              s ->
                  s.boxed()
                      .flatMap(a -> IntStream.range(0, a).mapToObj(b -> List.of(a, b)))
                      .collect(groupingBy(pair -> pair.get(0) - pair.get(1))));
        });
  }

  @ParameterizedTest
  @EnumSource
  void searchesStopEarly(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          for (int least : new int[] {0, 1, 2500, COUNT - 1, COUNT}) {
            same(orders, s -> s.filter(o -> o.id() >= least).findFirst());
            same(orders, s -> s.anyMatch(o -> o.id() >= least));
            same(COUNT, s -> s.allMatch(i -> i < least));
            same(COUNT, s -> s.asDoubleStream().noneMatch(x -> x >= least));
            same(COUNT, s -> s.filter(i -> i == least).mapToObj(i -> "at " + i).findAny());
          }
          // All of it would take days.
          long wanted = 1_234_567;
          check(
              Reason.ENFORCED,
              () -> LongStream.range(0, 1L << 43),
              s -> s.filter(x -> x > 0 && x % wanted == 0).findFirst());
          Decided.run(
              Reason.ENFORCED,
              () ->
                  assertThrows(
                      NullPointerException.class,
                      () -> orders.parallelStream().map(o -> null).findFirst()));
        });
  }

  @ParameterizedTest
  @EnumSource
  void theJdkRunsWhatNeedsAllElements(Backend backend) throws Exception {
    // The JDK's sorts would be decisions of their own.
    backend
        .jvm(AgentFixture.AGENT, "-Dgpu.enforce=streams")
        .run(
            () -> {
              List<Order> orders = orders();
              Comparator<Priced> byTotal = comparingDouble(Priced::total);
              same(
                  orders,
                  s ->
                      s.map(o -> new Priced(o, o.price()))
                          .sorted(byTotal.reversed())
                          .limit(300)
                          .toList());
              same(orders, s -> s.map(Order::customer).distinct().skip(5).toList());
              Decided.assertDetailHas("the JDK ran the stream from distinct on");
              same(orders, s -> s.filter(o -> o.id() % 11 == 3).skip(4).limit(70).toList());
              same(orders, s -> s.map(Order::kind).sorted().distinct().count());
              same(COUNT, s -> s.map(i -> i * 31 % 101).distinct().skip(3).sum());
              Decided.assertDetailHas("from distinct on");
              // The slice has no element that throws.
              same(COUNT, s -> s.map(i -> COUNT / (i - 4000)).skip(1).limit(3999).sum());
              Set<String> twins = Collections.newSetFromMap(new IdentityHashMap<>());
              IntStream.range(0, 300).forEach(i -> twins.add(new String("same")));
              assertEquals(
                  300L, (long) same(twins, s -> s.filter(t -> !t.isEmpty()).distinct().count()));
              List<Integer> seen = new ArrayList<>();
              Decided.run(
                  Reason.ENFORCED,
                  () -> orders.parallelStream().map(Order::id).forEachOrdered(seen::add));
              assertEquals(IntStream.range(0, COUNT).boxed().toList(), seen);
              check(Reason.UNTRANSLATABLE, orders::stream, s -> s.collect(toList()));
              Decided.assertDetailHas("no function of yours", "collect");
            });
  }

  private enum Sign {
    PLUS,
    MINUS {
      @Override
      public String toString() {
        return "-";
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void enumsAreComparedAndAStreamOutlastsTheDecisionOfItsSort(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Sign[] signs = Sign.values();
          same(COUNT, s -> s.mapToObj(i -> signs[i % 2]).max(Comparator.naturalOrder()));
          List<String> names =
              IntStream.range(0, COUNT).parallel().mapToObj(i -> "n" + i % 7).sorted().toList();
          assertEquals("n6", names.get(COUNT - 1));
          assertEquals("toList", Decided.last().operation());
          assertEquals(Reason.ENFORCED, Decided.last().reason());
        });
  }

  @ParameterizedTest
  @EnumSource
  void collectorsGiveTheJdksContainers(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          same(orders, s -> s.map(Order::customer).collect(toList()));
          same(orders, s -> s.map(Order::customer).collect(toSet()));
          same(orders, s -> s.map(Order::kind).collect(joining(",", "[", "]")));
          same(orders, s -> s.filter(o -> o.id() % 3 == 0).collect(counting()));
          same(orders, s -> s.collect(summingDouble(Order::price)));
          same(orders, s -> s.collect(averagingInt(Order::customer)));
          same(orders, s -> s.collect(maxBy(comparingInt(Order::customer))));
          same(orders, s -> s.collect(groupingBy(Order::customer)));
          same(orders, s -> s.collect(groupingBy(Order::kind, TreeMap::new, counting())));
          same(orders, s -> s.collect(groupingBy(Order::region, summingLong(Order::id))));
          same(
              orders,
              s ->
                  s.collect(
                      groupingBy(
                          Order::region, groupingBy(Order::kind, mapping(Order::id, toList())))));
          same(
              orders,
              s -> s.collect(partitioningBy(o -> o.price() > 9, mapping(Order::id, toSet()))));
          // Its mapper throws for what is filtered out.
          same(
              orders,
              s -> s.collect(filtering(o -> o.id() > 0, mapping(o -> COUNT / o.id(), toList()))));
          same(orders, s -> s.collect(toMap(Order::customer, Order::id, Math::max)));
          same(
              orders, s -> new TreeMap<>(s.collect(groupingByConcurrent(Order::kind, counting()))));
          assertNull(
              same(orders, s -> s.map(Order::id).collect(collectingAndThen(toList(), l -> null))));
          same(
              orders,
              s ->
                  s.collect(
                      () -> new long[16],
                      (bins, o) -> bins[o.customer() % 16] += o.id(),
                      (a, b) -> Arrays.setAll(a, i -> a[i] + b[i])));
          assertFalse(Decided.last().detail().contains("the JDK ran"));
          same(COUNT, s -> s.collect(ArrayList<Integer>::new, ArrayList::add, ArrayList::addAll));
          same(
              orders,
              s ->
                  s.collect(
                      Collector.of(
                          () -> new int[1],
                          (n, o) -> n[0] ^= o.id() * 31,
                          (a, b) -> new int[] {a[0] ^ b[0]})));
          Decided.run(
              Reason.ENFORCED,
              () ->
                  assertThrows(
                      IllegalStateException.class,
                      () -> orders.parallelStream().collect(toMap(Order::customer, Order::id))));
        });
  }

  @ParameterizedTest
  @EnumSource
  void containersThatAreLargeBecomeFewer(Backend backend) throws Exception {
    Translated.in(
        backend,
        () ->
            same(
                20_000,
                s ->
                    s.collect(
                        () -> new int[30_000],
                        (bins, i) -> bins[i * 7 % bins.length]++,
                        (a, b) -> Arrays.setAll(a, i -> a[i] + b[i]))));
  }

  @ParameterizedTest
  @EnumSource
  void theGpuRunsTheStepsBeforeOneThatItCannot(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          for (int call = 0; call < 2; call++) {
            Map<Integer, Priced> byId = new ConcurrentHashMap<>();
            Decided.run(
                Reason.ENFORCED,
                () ->
                    orders.parallelStream()
                        .map(o -> new Priced(o, o.price() * 3))
                        .forEach(priced -> byId.put(priced.order().id(), priced)));
            Decided.assertDetailHas("the JDK ran the stream from forEach on");
            assertEquals(COUNT, byId.size());
            assertEquals(new Priced(orders.get(77), orders.get(77).price() * 3), byId.get(77));
          }
          same(orders, s -> s.map(Order::id).map(id -> String.format("%x", id)).toList());
          Decided.assertDetailHas("from map on");
          same(COUNT, s -> s.map(i -> i * i).filter(i -> System.nanoTime() != i).sum());
          same(
              COUNT,
              s ->
                  s.map(i -> i * i)
                      .filter(i -> System.nanoTime() != i)
                      .boxed()
                      .max(Integer::compare));
          Decided.assertDetailHas("from filter on", "System.nanoTime");
          same(
              orders,
              s ->
                  s.map(Order::kind)
                      .collect(StringBuilder::new, StringBuilder::append, StringBuilder::append)
                      .toString());
          check(
              Reason.UNTRANSLATABLE,
              orders::stream,
              s -> s.map(o -> String.format("%d", o.id())).toList());
          Decided.assertDetailHas("String.format");
        });
  }

  @ParameterizedTest
  @EnumSource
  void exceptionsAreTheJdks(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Order> orders = orders();
          orders.set(4000, null);
          same(orders, s -> s.filter(Objects::nonNull).mapToInt(Order::id).sum());
          Decided.run(
              Reason.TRAP,
              () ->
                  assertThrows(
                      NullPointerException.class,
                      () -> orders.parallelStream().map(Order::id).toList()));
          Stream<Order> used = orders.parallelStream();
          assertTrue(Decided.get(Reason.ENFORCED, () -> used.anyMatch(o -> o == null)));
          assertThrows(IllegalStateException.class, used::toList);
          for (Collection<Order> source : List.of(orders(), new HashSet<>(orders()))) {
            assertThrows(
                ConcurrentModificationException.class,
                () ->
                    source.parallelStream()
                        .filter(o -> o.id() == 5)
                        .forEach(
                            o ->
                                source.add(
                                    new Order(
                                        System.getProperties().size(), 0, null, "", 0, null))));
            assertEquals(Reason.ENFORCED, Decided.last().reason());
          }
        });
  }
}
