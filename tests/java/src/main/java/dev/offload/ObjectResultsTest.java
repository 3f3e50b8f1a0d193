package dev.offload;

import static dev.offload.Piped.same;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Objects that a kernel makes, and references that it returns or stores. */
class ObjectResultsTest {
  /** One is walked by the library itself, and one is surveyed in several batches. */
  private static final int[] SIZES = {40, 5003};

  record Mixed(boolean z, byte b, char c, short s, int i, float f, long j, double d, Object o) {}

  static final class Link {
    static final LongAdder MADE = new LongAdder();
    final int value;
    Link next;
    Object other;

    Link(int value) {
      this.value = value;
      MADE.increment();
    }
  }

  private static <T> List<T> onGpu(IntStream indices, IntFunction<T> function) {
    return Decided.get(Reason.ENFORCED, () -> indices.parallel().mapToObj(function).toList());
  }

  private static List<Link> links(int count) {
    return IntStream.range(0, count).mapToObj(Link::new).toList();
  }

  @ParameterizedTest
  @EnumSource
  void newObjectsHaveAllTheirFields(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          same(
              500,
              s ->
                  s.mapToObj(
                          i ->
                              new Mixed(
                                  i % 2 == 0,
                                  (byte) i,
                                  (char) -i,
                                  (short) (i * 99),
                                  -i,
                                  i / 3f,
                                  (long) i << 40,
                                  i / 7.0,
                                  i % 3 == 0 ? null : i % 3 == 1 ? "x" + i : (Object) i))
                      .toList());
          same(500, s -> s.mapToObj(i -> new long[i % 4][i % 3]).toArray(long[][][]::new));
          same(500, s -> s.mapToObj(i -> BigDecimal.valueOf(i, 2)).toList());
          same(
              200,
              s ->
                  s.mapToObj(
                          i -> {
                            Map<Integer, List<String>> map = new HashMap<>();
                            for (int k = 0; k < i % 30; k++) {
                              map.computeIfAbsent(k % 17, key -> new ArrayList<>()).add("€" + k);
                            }
                            return map;
                          })
                      .toList());
          List<List<Integer>> nested =
              same(200, s -> s.mapToObj(i -> IntStream.range(0, i).boxed().toList()).toList());
          assertEquals(IntStream.of(1).boxed().toList().getClass(), nested.get(9).getClass());
          // More than the room that a kernel has at first.
          same(300, s -> s.mapToObj(i -> new double[4000 + i]).toArray(double[][]::new));
        });
  }

  @ParameterizedTest
  @EnumSource
  void identityAndSharingAreKeptAndNoConstructorRunsAgain(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          for (int count : SIZES) {
            List<Link> old = links(count);
            int[][] rows = new int[count][2];
            Link.MADE.reset();
            List<Link> rings =
                onGpu(
                    IntStream.range(0, count),
                    i -> {
                      Link first = new Link(i);
                      first.next = new Link(-i);
                      first.next.next = first;
                      first.other = old.get(count - 1 - i);
                      first.next.other = i % 2 == 0 ? rows[i] : rows;
                      return first;
                    });
            assertEquals(2L * count, Link.MADE.sum());
            for (int i = 0; i < count; i++) {
              Link ring = rings.get(i);
              assertSame(ring, ring.next.next);
              assertEquals(-i, ring.next.value);
              assertSame(old.get(count - 1 - i), ring.other);
              assertSame(i % 2 == 0 ? rows[i] : rows, ring.next.other);
            }
          }
          List<Integer> boxes = onGpu(IntStream.range(0, 400), i -> i / 2);
          assertSame(Integer.valueOf(50), boxes.get(100));
          assertNotSame(boxes.get(398), boxes.get(399));
          Link chain =
              onGpu(
                      IntStream.range(0, 2),
                      i -> {
                        Link last = null;
                        for (int k = 0; k < 100_000; k++) {
                          Link link = new Link(k);
                          link.next = last;
                          last = link;
                        }
                        return last;
                      })
                  .get(1);
          assertEquals(100_000, Stream.iterate(chain, l -> l != null, l -> l.next).count());
        });
  }

  @ParameterizedTest
  @EnumSource
  void referencesAreStoredInArraysAndFields(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          for (int count : SIZES) {
            double[][] rows = new double[count][];
            double[][] twins = new double[count][];
            double[] kept = new double[0];
            rows[3] = kept;
            Translated.forEach(
                count,
                i -> {
                  if (i != 3) {
                    twins[i] = rows[i] = new double[i % 9];
                    Arrays.fill(rows[i], i);
                  }
                });
            assertSame(kept, rows[3]);
            assertNull(twins[3]);
            assertSame(rows[count - 1], twins[count - 1]);
            assertArrayEquals(new double[] {20, 20}, rows[20]);

            List<Link> links = links(count);
            Decided.run(
                Reason.ENFORCED,
                () ->
                    links.parallelStream()
                        .forEach(
                            link -> {
                              link.next = links.get((link.value + 1) % count);
                              link.other = link.value % 2 == 0 ? "v" + link.next.value : null;
                            }));
            assertSame(links.get(0), links.get(count - 1).next);
            assertEquals("v11", links.get(10).other);

            Link[] array = links.toArray(Link[]::new);
            Translated.forEach(
                count / 2,
                i -> {
                  Link first = array[2 * i];
                  array[2 * i] = array[2 * i + 1];
                  array[2 * i + 1] = first;
                });
            for (int i = 0; i < count / 2 * 2; i++) {
              assertSame(links.get(i ^ 1), array[i]);
            }

            for (int width : new int[] {3, 300}) {
              String[][] grid = new String[count / 10][width];
              Translated.forEach(grid.length, i -> grid[i][i % width] = "at " + i);
              assertEquals("at 2", grid[2][2]);
              assertNull(grid[2][1]);
            }
            Integer[] squares = new Integer[count];
            Decided.run(Reason.ENFORCED, () -> Arrays.parallelSetAll(squares, i -> i * i));
            assertEquals(39 * 39, squares[39]);
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void eachElementRunsOnceWhicheverOperationFails(Backend backend) throws Exception {
    backend
        .jvmWithFaults(AgentFixture.AGENT, "-Dgpu.enforce=all")
        .run(
            () -> {
              List<Link> links = links(5003);
              int onJvm = 0;
              int calls = 0;
              for (int operation = 1; operation <= 40; operation++) {
                countCallIn(links);
                assertEquals(Reason.ENFORCED, Decided.last().reason());
                TestDevice.failAt(operation, false);
                countCallIn(links);
                onJvm += Decided.last().ranOnGpu() ? 0 : 1;
                TestDevice.failAt(0, false);
                calls += 2;
                for (Link link : links) {
                  assertEquals(calls, ((int[]) link.other)[0]);
                }
              }
              assertTrue(onJvm > 5);
            });
  }

  private static void countCallIn(List<Link> links) {
    links.parallelStream()
        .forEach(
            link -> link.other = new int[] {link.other instanceof int[] last ? last[0] + 1 : 1});
  }

  @ParameterizedTest
  @EnumSource
  void resultsThatWouldFillTheHeapAreLeftToTheJdkWhichKeepsNone(Backend backend) throws Exception {
    backend
        .jvm(AgentFixture.AGENT, "-Dgpu.enforce=all", "-Xmx48m")
        .run(
            () -> {
              int[] runs = new int[2000];

              Decided.run(
                  Reason.HOST_MEMORY,
                  () ->
                      assertEquals(
                          5000L * runs.length,
                          IntStream.range(0, runs.length)
                              .parallel()
                              .mapToObj(i -> new long[5000 + runs[i]++])
                              .mapToLong(row -> row.length + System.nanoTime() * 0)
                              .sum()));
              assertTrue(IntStream.of(runs).allMatch(times -> times == 1));
            });
  }

  @ParameterizedTest
  @EnumSource
  void whatAKernelCannotGiveIsLeftToTheJvm(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          IntSupplier[] lambdas = new IntSupplier[100];
          Decided.run(Reason.UNTRANSLATABLE, () -> Arrays.parallelSetAll(lambdas, i -> () -> i));
          Decided.assertDetailHas("a new lambda");
          assertEquals(7, lambdas[7].getAsInt());

          Object[] strings = new String[100];
          Decided.run(
              Reason.TRAP,
              () ->
                  assertThrows(
                      ArrayStoreException.class,
                      () -> Arrays.parallelSetAll(strings, i -> i == 50 ? (Object) i : "")));

          // What one name stores, the kernel would not expect under the other.
          Object[] one = new Object[100];
          Object[][] other = {one};
          int[] lengths = new int[100];
          Decided.run(
              Reason.UNTRANSLATABLE,
              () ->
                  IntStream.range(0, 100)
                      .parallel()
                      .forEach(
                          i -> {
                            one[i] = new int[i];
                            lengths[i] = other[0][i] instanceof int[] row ? row.length : -1;
                          }));
          assertEquals(99, lengths[99]);

          // A cache that several elements may fill at once.
          List<Link> shared = links(100);
          int[] values = new int[5000];
          IntStream.range(0, values.length)
              .parallel()
              .forEach(
                  i -> {
                    Link owner = shared.get(i % 100);
                    Link cached = owner.next;
                    if (cached == null) {
                      owner.next = cached = new Link(owner.value + 1);
                    }
                    values[i] = cached.value;
                  });
          assertArrayEquals(IntStream.range(0, 5000).map(i -> i % 100 + 1).toArray(), values);
        });
  }
}
