package dev.offload;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOError;
import java.util.AbstractCollection;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Set;
import java.util.Spliterator;
import java.util.TreeSet;
import java.util.Vector;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A collection is gone through once, and its changes and failures show as they do with the JDK. */
@SuppressWarnings({"ModifySourceCollectionInStream", "IdentityHashMapBoxing"})
class StreamSourcesTest extends AgentFixture {
  private static final int COUNT = 20_000;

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
          int sum = IntStream.range(0, COUNT).map(i -> -i * i).sum();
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
        withoutRandomAccess(new ArrayList<>(elements)),
        wrapping(new LinkedHashSet<>(elements)));
  }

  @ParameterizedTest
  @EnumSource
  void aCollectionIsLeftAsTheJdkLeavesIt(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Integer> elements = IntStream.range(0, COUNT).boxed().toList();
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

  /** Like a cursor of a database, it can be opened only once. */
  private static <E> Collection<E> generated(int count, IntFunction<E> element) {
    return new AbstractCollection<>() {
      private final Stream<E> elements = IntStream.range(0, count).mapToObj(element);

      @Override
      public Iterator<E> iterator() {
        return elements.iterator();
      }

      @Override
      public int size() {
        return count;
      }
    };
  }

  private static List<Integer> withoutRandomAccess(List<Integer> elements) {
    return new AbstractList<>() {
      @Override
      public Integer get(int index) {
        return elements.get(index);
      }

      @Override
      public int size() {
        return elements.size();
      }

      @Override
      public boolean add(Integer element) {
        modCount++;
        return elements.add(element);
      }
    };
  }

  private static Collection<Integer> over(Iterator<Integer> iterator, IntSupplier size) {
    return new AbstractCollection<>() {
      @Override
      public Iterator<Integer> iterator() {
        return iterator;
      }

      @Override
      public int size() {
        return size.getAsInt();
      }
    };
  }

  /** It advances in hasNext, as wrappers of a ResultSet often do. */
  private static final class Rows implements Iterator<Integer> {
    private int row = -1;

    @Override
    public boolean hasNext() {
      return ++row < COUNT;
    }

    @Override
    public Integer next() {
      return row;
    }
  }

  /** Loading a page counts as a change, which its own iterator ignores. */
  private static final class Paged extends AbstractList<Integer> {
    @Override
    public Integer get(int index) {
      if (index % 1000 == 0) {
        modCount++;
      }
      return index;
    }

    @Override
    public int size() {
      return COUNT;
    }

    @Override
    public Iterator<Integer> iterator() {
      return IntStream.range(0, COUNT).mapToObj(this::get).iterator();
    }
  }

  private static long sumOf(Collection<Integer> source) {
    return source.parallelStream().mapToLong(x -> x).sum();
  }

  @ParameterizedTest
  @EnumSource
  void anIteratorOfTheProgramsIsOpenedOnceAndItsFailureArrives(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          long sum = LongStream.range(0, COUNT).sum();
          assertEquals(sum, Decided.get(Reason.ENFORCED, () -> sumOf(generated(COUNT, i -> i))));
          assertEquals(sum, Decided.get(Reason.ENFORCED, () -> sumOf(new Paged())));

          Squares squares = new Squares();
          Decided.run(Reason.ENFORCED, () -> sumOf(withoutRandomAccess(squares)));
          assertEquals(COUNT, squares.gets.get());

          Iterator<Integer> kept =
              Collections.unmodifiableList(new ArrayList<>(squares)).iterator();
          Decided.run(Reason.ENFORCED, () -> sumOf(over(kept, () -> COUNT)));
          assertFalse(kept.hasNext());

          // Its size is out of date, so the JDK goes on where the copy has stopped.
          assertEquals(
              sum,
              Decided.get(Reason.UNTRANSLATABLE, () -> sumOf(over(new Rows(), () -> COUNT - 9))));
          Collection<Integer> sizeless = over(new Rows(), () -> Integer.parseInt("unknown"));
          assertThrows(NumberFormatException.class, () -> sumOf(sizeless));

          IOError failure = new IOError(null);
          IntFunction<Integer> failing =
              i -> {
                if (i == COUNT / 2) {
                  throw failure;
                }
                return i;
              };
          Throwable thrown = assertThrows(IOError.class, () -> sumOf(generated(COUNT, failing)));
          // The pool may wrap what another of its threads has thrown.
          assertSame(failure, thrown.getCause() == null ? thrown : thrown.getCause());
        });
  }

  @Test
  void aCollectionThatMakesMoreThanTheHeapHoldsStaysWithTheJdk() throws Exception {
    Backend.HOST
        .jvm(AGENT, "-Dgpu.enforce=all", "-Xmx128m")
        .run(
            () -> {
              int many = 2_000_000;
              assertEquals(
                  many, Decided.get(Reason.HOST_MEMORY, () -> sumOf(generated(many, i -> 1))));

              int few = 100_000;
              Stream<byte[]> blocks = generated(few, i -> new byte[1500]).parallelStream();
              assertEquals(
                  1500 * few,
                  Decided.get(Reason.HOST_MEMORY, () -> blocks.mapToInt(b -> b.length).sum()));
            });
  }

  @ParameterizedTest
  @EnumSource
  void aChangeCountsOnlyWhileTheJdkWouldBeGoingThroughTheCollection(Backend backend)
      throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Integer> elements = IntStream.range(0, COUNT).boxed().toList();
          for (Set<Integer> set :
              List.<Set<Integer>>of(
                  new HashSet<>(),
                  Collections.newSetFromMap(new WeakHashMap<>()),
                  Collections.newSetFromMap(new IdentityHashMap<>()))) {
            set.addAll(elements);
            assertThrows(ConcurrentModificationException.class, () -> drain(set));
          }
          Set<Integer> small = new LinkedHashSet<>(elements.subList(0, 1024));
          drain(small);
          assertEquals(Set.of(), small);
          Set<Integer> sorted = new TreeSet<>(elements);
          Stream<Integer> odd = sorted.parallelStream().skip(2).filter(x -> x % 2 == 1);
          Decided.run(Reason.ENFORCED, () -> odd.forEachOrdered(sorted::remove));
          assertEquals(COUNT / 2 + 1, sorted.size());

          List<Integer> list = new ArrayList<>(elements);
          Stream<Integer> least =
              list.parallelStream().map(x -> -x).filter(x -> System.nanoTime() != 0).sorted();
          least.limit(2).forEachOrdered(list::add);
          assertEquals(Reason.ENFORCED, Decided.last().reason());
          assertEquals(List.of(1 - COUNT, 2 - COUNT), list.subList(COUNT, list.size()));

          Set<Integer> set = new HashSet<>(elements);
          Stream<Integer> some = set.parallelStream().filter(x -> x > 5).limit(100);
          assertTrue(
              Decided.get(
                  Reason.ENFORCED,
                  () -> some.collect(collectingAndThen(toList(), set::removeAll))));
          assertEquals(COUNT - 100, set.size());
        });
  }

  private static void drain(Set<Integer> set) {
    try {
      set.parallelStream().filter(x -> x >= 0).forEachOrdered(set::remove);
    } finally {
      assertEquals(Reason.ENFORCED, Decided.last().reason());
    }
  }
}
