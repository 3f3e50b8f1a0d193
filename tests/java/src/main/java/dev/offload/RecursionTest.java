package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Methods that call themselves. */
class RecursionTest {
  private record Tree(int split, Tree left, Tree right) {
    static Tree of(int from, int to) {
      int middle = (from + to) / 2;
      return to - from < 2
          ? new Tree(from, null, null)
          : new Tree(middle, of(from, middle), of(middle, to));
    }

    int find(int key) {
      return left == null ? split : key < split ? left.find(key) : right.find(key);
    }

    long hashWithin(int low, int high) {
      if (left == null) {
        return split;
      }
      return (low < split ? left.hashWithin(low, high) : 0) * 31
          + (high >= split ? right.hashWithin(low, high) : 1);
    }
  }

  private record Vector(double x, double y) {
    Vector plus(Vector other) {
      return new Vector(x + other.x, y + other.y);
    }
  }

  private record Ray(Vector from, Vector along) {}

  private record Family(int age, List<Family> children) {
    int total(int bonus) {
      return age + bonus + children.stream().mapToInt(child -> child.total(bonus + 1)).sum();
    }
  }

  private static Vector trace(Ray ray, int depth) {
    if (depth == 0 || ray.from.x > 60) {
      return ray.along;
    }
    Vector hit = ray.from.plus(ray.along);
    Vector reflected = trace(new Ray(hit, new Vector(ray.along.y, -ray.along.x / 3)), depth - 1);
    return hit.plus(reflected).plus(trace(new Ray(hit, reflected), depth - 1));
  }

  private static long fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  private static int ackermann(int m, int n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
  }

  private static int female(int n) {
    return n == 0 ? 1 : n - male(female(n - 1));
  }

  private static int male(int n) {
    return n == 0 ? 0 : n - female(male(n - 1));
  }

  private static long permutations(int[] values, int done) {
    if (done == values.length) {
      return Arrays.hashCode(values);
    }
    long hash = 0;
    for (int next = done; next < values.length; next++) {
      int[] swapped = values.clone();
      swapped[done] = values[next];
      swapped[next] = values[done];
      hash = hash * 7 + permutations(swapped, done + 1) + swapped[0];
    }
    return hash;
  }

  private static void count(int n, int[] counter) {
    int before = counter[0]++;
    for (int k = 0; k < n; k++) {
      count(k, counter);
    }
    counter[1] += counter[0] - before;
  }

  private static long down(int depth) {
    return depth == 0 ? 0 : down(depth - 1) * 3 + depth;
  }

  private static void fill(int[] row, int from, int to) {
    if (to - from > 40) {
      fill(row, from + 40, to);
    }
    for (int k = from; k < Math.min(to, from + 41); k++) {
      row[k] = row[k] * 2 + k;
    }
  }

  @ParameterizedTest
  @EnumSource
  void branchesAndKeepsItsValues(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Tree tree = Tree.of(0, 1000);
          Family child = new Family(3, List.of());
          Family family = new Family(70, List.of(new Family(40, List.of(child, child)), child));
          Translated.same(
              i -> fibonacci(i % 17) + ackermann(2, i % 9),
              i -> female(i % 20) * 100L + male(i % 23),
              i -> tree.find(i * 31 % 1000) + tree.hashWithin(i, 3 * i),
              i -> Tree.of(0, i + 1).hashWithin(0, 50),
              i -> Translated.bits(trace(new Ray(new Vector(i, 1), new Vector(0.5, i % 7)), 6).x),
              i -> permutations(new int[] {i, 1, 2, i % 3}, 0),
              i -> {
                int[] counter = new int[2];
                count(i % 7, counter);
                return counter[0] * 1000L + counter[1];
              },
              family::total);
        });
  }

  @ParameterizedTest
  @EnumSource
  void hasALimitAndNoRaces(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Translated.same(i -> down(4000 + i % 90));
          Translated.run(Reason.TRAP, i -> down(4000 + i));
          Decided.assertDetailHas(
              "recursion of dev.offload.RecursionTest.down over 4096 deep", "as a loop");
          Translated.throwing(StackOverflowError.class, i -> down(i - 1));

          int[][] rows = new int[8][200];
          Translated.forEach(8, y -> fill(rows[y], y, 200));
          int[] expected = new int[200];
          fill(expected, 7, 200);
          assertArrayEquals(expected, rows[7]);

          long[][] grid = new long[8][500];
          Translated.forEach(
              8,
              y -> {
                for (int x = 0; x < 500; x++) {
                  grid[y][x] = fibonacci((x + y) % 12);
                }
              });
          Decided.assertDetailHas("spread over");
          assertArrayEquals(
              IntStream.range(0, 500).mapToLong(x -> fibonacci((x + 5) % 12)).toArray(), grid[5]);
        });
  }
}
