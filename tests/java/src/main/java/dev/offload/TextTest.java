package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Strings, classes as values, and the collections that a lambda makes. */
// String specifies the size of compareTo's result too.
@SuppressWarnings({"serial", "CompareToZero"}) // Only ChildJvm reads the scenarios.
class TextTest {
  private enum Colour {
    RED,
    GREEN,
    BLUE
  }

  private record Cell(int x, int y) {}

  private static String[] words() {
    return new String[] {
      "books", "games", new String("books".toCharArray()), "", "naïve", "日本語", "a\0b😀", "Aa", "BB"
    };
  }

  private static int kind(String word) {
    return switch (word) {
      case "books" -> 1;
      case "Aa" -> 2;
      case "BB", "日本語" -> 3;
      default -> 4;
    };
  }

  private static long breadthFirst(int start) {
    Deque<Cell> queue = new ArrayDeque<>();
    Set<Cell> seen = new HashSet<>();
    queue.add(new Cell(start % 5, 0));
    long hash = 0;
    while (!queue.isEmpty()) {
      Cell cell = queue.poll();
      if (cell.x + cell.y < 9 && seen.add(cell)) {
        hash = hash * 31 + cell.x;
        queue.addLast(new Cell(cell.x + 1, cell.y));
        queue.addFirst(new Cell(cell.x, cell.y + 2));
      }
    }
    return hash + seen.size();
  }

  @ParameterizedTest
  @EnumSource
  void stringsAreData(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          String[] words = words();
          IntFunction<String> word = i -> words[i % words.length];
          Translated.same(
              i ->
                  kind(word.apply(i))
                      + 10L * word.apply(i).hashCode()
                      + (word.apply(i).equals("a\0b😀") ? 5 : 0),
              i ->
                  word.apply(i).compareTo(word.apply(i / 9))
                      + (System.identityHashCode(word.apply(i)) == System.identityHashCode("books")
                          ? 1000
                          : 0),
              i ->
                  word.apply(i).substring(word.apply(i).length() / 2).hashCode()
                      + word.apply(i).indexOf('o')
                      + (word.apply(i).startsWith("ga") ? 7 : 0)
                      + word.apply(i).chars().sum(),
              i ->
                  ("<"
                          + word.apply(i)
                          + '\1'
                          + (i - 50)
                          + (i > 3)
                          + null
                          + Long.MIN_VALUE / (i + 1)
                          + Colour.values()[i % 3]
                          + (byte) i)
                      .hashCode(),
              i -> {
                StringBuilder text = new StringBuilder();
                for (int k = 0; k < i % 13; k++) {
                  text.append(word.apply(k)).append(k - 3).append(',');
                }
                text.insert(0, "start").reverse().deleteCharAt(1).setCharAt(0, '!');
                text.setLength(text.length() - 1);
                return (long) text.toString().hashCode() + text.substring(1, 3).hashCode();
              },
              i ->
                  Integer.parseInt(Integer.toString(i * 1234567 - 60_000_000))
                      + String.valueOf(i).length());
          Translated.throwing(
              StringIndexOutOfBoundsException.class, i -> word.apply(i).substring(1).length());
          Translated.refused(
              i -> String.format("%d", i).length(),
              "a call of java.lang.String.format at",
              "StringBuilder");
        });
  }

  @ParameterizedTest
  @EnumSource
  void classesAreValues(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Object[] things = {1, "two", new Cell(3, 4), new int[0], Colour.RED};
          Class<?> wanted = Cell.class;
          Translated.same(
              i ->
                  (things[i % 5].getClass() == wanted ? 1 : 0)
                      + (things[i % 5].getClass() == int[].class ? 2 : 0)
                      + (things[i % 5].getClass() == things[i % 3].getClass() ? 4 : 0)
                      + (String.class.isInstance(things[i % 5]) ? 8 : 0),
              i -> Colour.values()[i % 3].hashCode());
          Translated.refused(
              i -> things[i % 5].getClass().getName().length(),
              "java.lang.Class.getName",
              "before the stream");
        });
  }

  @ParameterizedTest
  @EnumSource
  void collectionsGrow(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          List<Integer> shared = Collections.synchronizedList(new ArrayList<>());
          List<Integer> given = List.of(7, 300, 2);
          Translated.same(
              i -> {
                List<Integer> list = new ArrayList<>();
                for (int k = 0; k < i; k++) {
                  list.add(k * k % 200);
                }
                list.addAll(given);
                list.remove(1);
                list.removeIf(x -> x % 5 == 0);
                list.sort(Comparator.comparingInt(x -> x % 10));
                return (long) list.hashCode() + list.indexOf(81);
              },
              TextTest::breadthFirst,
              i -> {
                Map<Integer, Integer> counts = new HashMap<>();
                for (int k = 0; k < 2 * i; k++) {
                  counts.merge(k * k % 97, 1, Integer::sum);
                }
                counts.remove(4);
                long hash = counts.getOrDefault(1, -1);
                for (Map.Entry<Integer, Integer> entry : counts.entrySet()) {
                  hash = hash * 31 + entry.getKey() * entry.getValue();
                }
                return hash;
              },
              i -> {
                PriorityQueue<int[]> nearest = new PriorityQueue<>((a, b) -> b[0] - a[0]);
                PriorityQueue<Long> natural = new PriorityQueue<>();
                for (int k = 0; k < i; k++) {
                  nearest.add(new int[] {k * 37 % 19, k});
                  natural.add(k * 7919L % 1000);
                  if (nearest.size() > 15) {
                    nearest.poll();
                  }
                }
                return i == 0 ? 0 : nearest.peek()[1] + 1000 * natural.poll();
              });
          List<Integer> plain = new ArrayList<>(Collections.nCopies(Translated.COUNT, 0));
          Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(plain.size(), i -> plain.set(i, i)));
          assertEquals(IntStream.range(0, Translated.COUNT).boxed().toList(), plain);
          Translated.refused(
              i -> shared.add(i) ? 1 : 0, "a call of java.util.List.add at", "TextTest.java:");
          assertEquals(Translated.COUNT, shared.size());
        });
  }
}
