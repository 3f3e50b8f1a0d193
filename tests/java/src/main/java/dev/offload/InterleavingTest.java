package dev.offload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.AbstractCollection;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Spliterator;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JDK takes each element once, and through all steps before its thread takes the next. */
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
        });
  }

  private static final class Squares extends AbstractList<Integer> implements RandomAccess {
    final AtomicInteger gets = new AtomicInteger();

    @Override
    public Integer get(int index) {
      gets.incrementAndGet();
      return index * index;
    }

    @Override
    public int size() {
      return COUNT;
    }
  }

  private static Collection<Integer> draining(List<Integer> elements) {
    Deque<Integer> left = new ArrayDeque<>(elements);
    return new AbstractCollection<>() {
      @Override
      public Iterator<Integer> iterator() {
        return Stream.generate(left::poll).takeWhile(next -> next != null).iterator();
      }

      @Override
      public int size() {
        return elements.size();
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void aCollectionGivesItsOwnElementsOnce(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Squares squares = new Squares();
          int sum = indices().sequential().map(i -> -i * i).sum();
          assertEquals(
              sum,
              Decided.get(Reason.ENFORCED, () -> squares.parallelStream().mapToInt(x -> -x).sum()));
          assertEquals(COUNT, squares.gets.get());

          Stream<Integer> once = draining(List.copyOf(squares)).parallelStream();
          assertEquals(
              sum,
              Decided.get(
                  Reason.UNTRANSLATABLE,
                  () -> once.mapToInt(x -> (int) System.nanoTime() * 0 - x).sum()));

          Map<TimeUnit, Integer> byUnit =
              new EnumMap<>(Map.of(TimeUnit.DAYS, 1, TimeUnit.HOURS, 2));
          byUnit.entrySet().parallelStream().forEach(entry -> entry.setValue(entry.getValue() + 1));
          assertEquals(Map.of(TimeUnit.DAYS, 2, TimeUnit.HOURS, 3), byUnit);
        });
  }

  private static Collection<Integer> wrapping(Collection<Integer> elements) {
    return new AbstractCollection<>() {
      @Override
      public Iterator<Integer> iterator() {
        return elements.iterator();
      }

      @Override
      public int size() {
        return elements.size();
      }

      @Override
      public boolean add(Integer element) {
        return elements.add(element);
      }
    };
  }

  @SuppressWarnings("JdkObsolete")
  private static List<Collection<Integer>> collectionsOf(List<Integer> elements) {
    return List.of(
        new ArrayList<>(elements),
        new ArrayList<>(elements).subList(1, COUNT),
        new Vector<>(elements),
        new LinkedList<>(elements),
        new HashSet<>(elements),
        new LinkedHashSet<>(elements),
        new TreeSet<>(elements),
        wrapping(new LinkedHashSet<>(elements)));
  }

  @ParameterizedTest
  @EnumSource
  void aCollectionIsLeftAsTheJdkLeavesIt(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Integer> elements = indices().sequential().boxed().toList();
          for (Collection<Integer> source : collectionsOf(elements)) {
            Spliterator<Integer> kept = source.spliterator();
            long sum = source.stream().mapToLong(x -> x).sum();
            LongStream stream = StreamSupport.stream(kept, true).mapToLong(x -> x);
            assertEquals(sum, Decided.get(Reason.ENFORCED, stream::sum));
            assertFalse(kept.tryAdvance(x -> {}), source.getClass().getName());

            Stream<Integer> negated = source.parallelStream().map(x -> -x);
            Decided.run(
                Reason.ENFORCED,
                () ->
                    assertThrows(
                        ConcurrentModificationException.class,
                        () -> negated.forEachOrdered(source::add),
                        source.getClass().getName()));
          }
        });
  }

  private static final class Shrunk extends AbstractList<Integer> implements RandomAccess {
    @Override
    public Integer get(int index) {
      return Objects.checkIndex(index, COUNT - 1);
    }

    @Override
    public int size() {
      return COUNT;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aListThatLacksAnIndexHasBeenModified(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Stream<Integer> negated = new Shrunk().parallelStream().map(x -> -x);
          Decided.run(
              Reason.TRAP,
              () -> assertThrows(ConcurrentModificationException.class, negated::toList));
        });
  }
}
