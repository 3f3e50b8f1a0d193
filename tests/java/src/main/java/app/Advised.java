package app;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each method has one kind of site that a newcomer's program might have. */
public final class Advised {
  private static final int COUNT = 5000;

  private record Point(int x, String name) {}

  private static final class Lazy {
    static final int[] TABLE = IntStream.range(0, 64).toArray();
  }

  private static volatile long sink;

  private Advised() {}

  private static long churn(long seed, int rounds) {
    for (int round = 0; round < rounds; round++) {
      seed = seed * 6364136223846793005L + (seed >>> 29);
    }
    return seed;
  }

  private static void repeatFor(long millis, Runnable work) {
    long start = System.nanoTime();
    do {
      work.run();
    } while (System.nanoTime() - start < millis * 1_000_000);
  }

  private static void rows() {
    sink = IntStream.range(0, 720).parallel().mapToLong(row -> churn(row, 20_000)).sum();
  }

  private static void lateClass() {
    sink = IntStream.range(0, COUNT).parallel().map(i -> Lazy.TABLE[i % 64]).sum();
  }

  private static void fromSet() {
    Set<Integer> numbers = new HashSet<>(IntStream.range(0, COUNT).boxed().toList());
    sink = numbers.parallelStream().mapToLong(number -> churn(number, 3)).sum();
  }

  private static void fromDeque() {
    sink = new ArrayDeque<>(List.of(points())).parallelStream().mapToLong(Point::x).sum();
  }

  private static void sharedMap() {
    Map<Integer, Integer> counts = new ConcurrentHashMap<>();
    IntStream.range(0, COUNT).parallel().forEach(i -> counts.merge(i % 7, 1, Integer::sum));
  }

  private static void inLoop() {
    int[][] rows = new int[COUNT][3];
    IntStream.range(0, COUNT)
        .parallel()
        .forEach(
            i -> {
              for (int k = 0; k < rows[i].length; k++) {
                rows[i][k] = (int) System.nanoTime();
              }
            });
  }

  private static void underCondition() {
    long[] results = new long[COUNT];
    IntStream.range(0, COUNT)
        .parallel()
        .forEach(
            i -> {
              results[i] = churn(i, 3);
              for (int k = 0; results[i] == 42 && k < 3; k++) {
                System.out.println("rare");
              }
            });
  }

  private static void chunks() {
    sink = IntStream.range(0, 4).parallel().mapToLong(chunk -> churn(chunk, 5_000_000)).sum();
  }

  private static void tiny() {
    for (int call = 0; call < 500; call++) {
      sink = IntStream.range(0, 10).parallel().map(i -> i * i).sum();
    }
  }

  private static void endless() {
    sink = Stream.iterate(1, i -> i + 1).parallel().limit(100).mapToInt(i -> i).sum();
  }

  private static Point[] points() {
    Point[] points = new Point[COUNT];
    Arrays.setAll(points, i -> new Point((int) churn(i + 1, 3), "p" + i % 100));
    return points;
  }

  private static void sortByNumber() {
    Arrays.sort(points(), Comparator.comparingInt(Point::x));
  }

  private static void sortByName() {
    Arrays.sort(points(), Comparator.comparing(Point::name));
  }

  private static void inExecutor() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    pool.submit(() -> repeatFor(400, () -> sink = churn(sink, 100_000))).get();
    pool.shutdown();
  }

  public static void main(String[] args) throws Exception {
    List<String> parts = List.of(args);
    if (parts.contains("executor")) {
      inExecutor();
    }
    if (parts.contains("deque")) {
      fromDeque();
    }
    if (parts.contains("long")) {
      repeatFor(1000, Advised::rows);
    }
    if (parts.contains("sites")) {
      rows();
      lateClass();
      fromSet();
      sharedMap();
      inLoop();
      underCondition();
      chunks();
      tiny();
      endless();
      sortByNumber();
      sortByName();
    }
  }
}
