package dev.offload;

import static dev.offload.Piped.same;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.CallCounts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many objects on their way to the card and back, with their sharing and their cycles. */
@SuppressWarnings("ArrayRecordComponent")
class GatheringTest {
  private static final int COUNT = 9001;

  static final class Body {
    final int id;
    final Vector position;
    Body partner;
    Body[] neighbours = {};
    int visits;
    byte mark;

    Body(int id) {
      this.id = id;
      position = new Vector();
      position.x = id;
    }
  }

  static final class Vector {
    double x;
  }

  sealed interface Figure {}

  record Circle(float radius) implements Figure {}

  record Polygon(short[] sides, String name) implements Figure {}

  record Group(List<Figure> members) implements Figure {}

  record Sample(double[] features, double[] model) {}

  private static List<Body> bodies(int count) {
    List<Body> bodies = new ArrayList<>();
    IntStream.range(0, count).forEach(id -> bodies.add(new Body(id)));
    bodies.forEach(body -> body.partner = bodies.get((body.id * 31 + 7) % count));
    return bodies;
  }

  private static double size(Figure figure) {
    if (figure instanceof Group group) {
      double sum = 0;
      for (Figure member : group.members()) {
        sum += size(member);
      }
      return sum;
    } else if (figure instanceof Polygon polygon) {
      int last = polygon.sides().length - 1;
      return polygon.name().length() + (last < 0 ? 0 : polygon.sides()[last]);
    }
    return figure instanceof Circle circle ? circle.radius() : -1;
  }

  private static Figure figure(int i) {
    if (i % 1000 == 999) {
      return new Group(IntStream.range(0, i / 2).mapToObj(k -> figure(k % 998)).toList());
    }
    short[] sides = new short[i % 41 == 0 ? i : i % 7];
    Arrays.fill(sides, (short) i);
    return switch (i % 4) {
      case 0 -> new Circle(i / 4f);
      case 1 -> new Polygon(sides, "p".repeat(i % 9));
      case 2 -> new Group(Arrays.asList(new Circle(i), null));
      default -> null;
    };
  }

  private static long bytesSent(Runnable call) {
    long before = CallCounts.bytesUp.get();
    call.run();
    return CallCounts.bytesUp.get() - before;
  }

  @ParameterizedTest
  @EnumSource
  void objectsOfManyClassesAndSizesArrive(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Figure> figures = IntStream.range(0, COUNT).mapToObj(GatheringTest::figure).toList();
          same(figures, s -> s.mapToDouble(GatheringTest::size).toArray());
          List<Body> bodies = bodies(COUNT);
          bodies.forEach(b -> b.neighbours = new Body[] {b.partner, b, bodies.get(0)});
          bodies.get(5).neighbours = bodies.toArray(Body[]::new);
          same(
              bodies,
              s ->
                  s.mapToLong(
                          b ->
                              Arrays.stream(b.neighbours)
                                  .mapToLong(n -> n.partner.partner.id)
                                  .sum())
                      .toArray());
          Body special = bodies.get(77);
          same(bodies, s -> s.filter(b -> b.partner == special || b.partner.partner == b).toList());
          same(bodies, s -> s.mapToInt(Object::hashCode).toArray());
          // Of every length around those that are copied by words, and one that is shared.
          List<String> words =
              IntStream.range(0, 20_000)
                  .mapToObj(
                      i -> (i + "abcdefghijé€".substring(0, i % 13)).repeat(i == 9000 ? 99 : i % 5))
                  .toList();
          same(
              words,
              s -> s.mapToInt(word -> word.chars().reduce(0, (h, c) -> 31 * h + c)).toArray());
          same(words, s -> s.filter(word -> word.endsWith("c")).toList());
        });
  }

  @ParameterizedTest
  @EnumSource
  void anObjectThatIsWrittenIsOneObjectUnderEveryName(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Body> bodies = bodies(COUNT);
          Body[] again = bodies.toArray(Body[]::new);
          Body first = bodies.get(0);
          double[] seen = new double[COUNT];
          Translated.forEach(
              COUNT,
              i -> {
                bodies.get(i).visits += i;
                bodies.get(i).position.x *= 2;
                again[i].mark = (byte) again[i].visits;
                seen[i] = again[i].position.x + (i == 0 ? ++first.visits + again[0].visits : 0);
              });
          assertEquals(2, seen[0]);
          assertEquals(1, first.visits);
          for (int i = 1; i < COUNT; i++) {
            assertEquals(i, again[i].visits);
            assertEquals((byte) i, again[i].mark);
            assertEquals(2.0 * i, again[i].position.x);
            assertEquals(2.0 * i, seen[i]);
          }

          // A short row, which would be copied, is also written under another name.
          int[][] rows = new int[COUNT][3];
          int[] row = rows[500];
          int[] read = new int[COUNT];
          Translated.forEach(
              COUNT,
              i -> {
                if (i == 500) {
                  row[1] = 9;
                }
                read[i] = rows[i][1];
              });
          assertEquals(9, IntStream.of(read).sum());
          int[][] sameRows = rows.clone();
          Translated.forEach(
              COUNT,
              i -> {
                sameRows[i][2] = i;
                read[i] = rows[i][2];
              });
          assertArrayEquals(IntStream.range(0, COUNT).toArray(), read);
          assertArrayEquals(new int[] {0, 9, 500}, row);
        });
  }

  @ParameterizedTest
  @EnumSource
  void onlyWhatIsUsedIsSentAndWhatIsSharedOnce(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          double[] model = new double[100_000];
          List<Sample> samples =
              IntStream.range(0, COUNT).mapToObj(i -> new Sample(new double[500], model)).toList();
          long sent = bytesSent(() -> same(samples, s -> s.mapToDouble(x -> x.model()[9]).sum()));
          assertTrue(sent < 8 * model.length + 64 * COUNT, sent + " bytes");
          sent = bytesSent(() -> same(samples, s -> s.mapToInt(x -> x.features().length).sum()));
          assertTrue(sent < 64 * COUNT, sent + " bytes");
          sent =
              bytesSent(
                  () ->
                      same(
                          samples,
                          s -> s.skip(900).limit(100).mapToDouble(x -> x.features()[1]).sum()));
          assertTrue(sent < 110 * 4000, sent + " bytes");
        });
  }

  @ParameterizedTest
  @EnumSource
  void thereIsNoLimitOnReferencesButMemory(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Circle> many = new ArrayList<>(Collections.nCopies(5_000_000, new Circle(1)));
          assertEquals(5e6, (double) same(many, s -> s.mapToDouble(Circle::radius).sum()));
        });
  }

  /** Whichever rows the call sees, it must see whole ones. */
  @Test
  void theRehearsalEndsInSilence() throws Exception {
    Translated.in(
        Backend.HOST,
        () -> {
          List<Integer> boxes = IntStream.range(0, 20_000).boxed().toList();
          Piped.same(boxes, s -> s.mapToLong(box -> box).sum());
          for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("offload-rehearsal")) {
              thread.join();
            }
          }
          Piped.same(boxes, s -> s.mapToLong(box -> -box).sum());
        });
  }

  @ParameterizedTest
  @EnumSource
  void anotherThreadMayReplaceRowsMeanwhile(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          int[][] rows = new int[COUNT][];
          Arrays.setAll(rows, i -> new int[] {1});
          int[][] choices = {{1}, {2, 2}, {5, 5, 5, 5, 5}, new int[200]};
          Arrays.fill(choices[3], 200);
          AtomicBoolean done = new AtomicBoolean();
          Thread other =
              new Thread(
                  () -> {
                    for (int i = 0; !done.get(); i = (i + 7919) % (4 * COUNT)) {
                      rows[i / 4] = choices[(i + (int) System.nanoTime() & 0xFF) % 4];
                    }
                  });
          other.start();
          for (int call = 0; call < 40; call++) {
            assertEquals(
                0, Arrays.stream(rows).parallel().mapToInt(r -> r[r.length - 1] - r.length).sum());
          }
          done.set(true);
          other.join();
        });
  }
}
