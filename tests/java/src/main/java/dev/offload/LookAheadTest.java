package dev.offload;

import static dev.offload.LookAheadProbe.REACHES;
import static dev.offload.LookAheadProbe.STALE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.offload.LookAheadProbe.Look;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the look-ahead follows, it foresees exactly. */
class LookAheadTest extends LookAheadFixture {
  private static int counter;

  private enum Phase {
    EVEN,
    ODD
  }

  private record Cell(int index, double weight) {}

  private static class Base {
    byte small = -3;

    int index() {
      return small + 10;
    }
  }

  private static final class Derived extends Base implements IntSupplier {
    long large = 1L << 40;
    boolean isSet;

    @Override
    int index() {
      return super.index() + (int) (large >> 39);
    }

    @Override
    public int getAsInt() {
      return index();
    }
  }

  @Test
  void loopsAndOrdinaryCodeAreFollowed() throws Exception {
    check(
        probed("-Xcheck:jni"),
        LookAheadTest::followWorkloads,
        LookAheadTest::followLoops,
        LookAheadTest::followVirtualThread,
        LookAheadTest::followAccesses,
        LookAheadTest::followObjects);
  }

  private static void followWorkloads() throws Exception {
    URL[] folder = {ChildJvm.BUILD.resolve("workloads").toUri().toURL()};
    ClassLoader loader = new URLClassLoader(folder);
    Map<String, Integer> terminals =
        Map.of("Jacobi", 5, "Saxpy", 3, "SparseMatVec", 3, "BlackScholes", 2, "NBody", 6);
    for (Map.Entry<String, Integer> workload : terminals.entrySet()) {
      Constructor<?> make = loader.loadClass(workload.getKey()).getDeclaredConstructor(int.class);
      make.setAccessible(true);
      Object job = make.newInstance(0);
      Method reset = job.getClass().getMethod("reset");
      Method run = job.getClass().getMethod("run");
      Method.setAccessible(new Method[] {reset, run}, true);
      reset.invoke(job);
      assertLoops(workload.getValue(), () -> run.invoke(job));
    }
  }

  private static void followLoops() throws Exception {
    assertLoops(4 * 4, LookAheadTest::solve);
    int[][] keys = {{1}, {2}, {3}};
    assertLoops(
        3,
        () -> {
          for (int[] key : keys) {
            Arrays.parallelSetAll(new double[4], index -> key[0]);
          }
        });
    List<Cell> cells = new ArrayList<>(List.of(new Cell(5, 1), new Cell(6, 2)));
    assertLoops(
        6,
        () -> {
          for (Cell cell : cells) {
            STALE[cell.index()] = cell.weight() * Arrays.stream(STALE).parallel().sum();
            show(IntStream.range(0, 9).parallel().max().getAsInt());
            show(IntStream.range(3, 9).parallel().filter(index -> index > 5).toArray()[1]);
          }
        });
  }

  /** After a yield, the JVM leaves the outer frames on the heap until they are returned to. */
  private static void followVirtualThread() throws Exception {
    if (Runtime.version().feature() < 21) {
      return;
    }
    Runnable task =
        () -> {
          for (long round = 0; round < 3; round++) {
            yieldAndPass(4);
            show(round - 1);
            pass();
          }
        };
    Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
    List<Look> looks = LookAheadProbe.warmLooksOf(() -> ((Thread) start.invoke(null, task)).join());
    assertEquals(new Look(REACHES, List.of("write 1")), looks.get(4));
    assertSays("Thread.yield", looks.get(1));
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void yieldAndPass(int depth) {
    if (depth > 0) {
      yieldAndPass(depth - 1);
    } else {
      Thread.yield();
      pass();
    }
  }

  /** Conjugate gradients on a matrix with four eigenvalues, which takes four iterations. */
  private static void solve() {
    int n = 16;
    double[] x = new double[n];
    double[] r = new double[n];
    double[] q = new double[n];
    Arrays.fill(r, 1);
    double[] p = r.clone();
    double rr = n;
    double beta = 0;
    for (int iteration = 0; iteration < 100; iteration++) {
      double kept = beta;
      IntStream.range(0, n)
          .parallel()
          .forEach(i -> q[i] = (1 + i % 4) * (p[i] = r[i] + kept * p[i]));
      double alpha = rr / IntStream.range(0, n).parallel().mapToDouble(i -> p[i] * q[i]).sum();
      IntStream.range(0, n)
          .parallel()
          .forEach(
              i -> {
                x[i] += alpha * p[i];
                r[i] -= alpha * q[i];
              });
      double next = IntStream.range(0, n).parallel().mapToDouble(i -> r[i] * r[i]).sum();
      if (Math.sqrt(next) < 1e-9) {
        break;
      }
      beta = next / rr;
      rr = next;
    }
  }

  private static void followAccesses() throws Exception {
    assertFollows(() -> {});
    assertFollows(
        () -> STALE[(int) STALE[7]] += STALE[7] + STALE[8], "read 7", "read 8", "write 7");
    assertFollows(
        () -> {
          STALE[3] = 40;
          STALE[3]++;
          STALE[(int) STALE[3]] = 0;
        },
        "write 3",
        "write 41");
    double[][] aliases = {STALE, STALE};
    assertFollows(
        () -> {
          aliases[0][4] = 9;
          aliases[1][2 * (int) aliases[1][4]] = 0;
        },
        "write 4",
        "write 18");
    assertFollows(() -> aliases[0] = aliases[1], "write 0");
    assertFollows(() -> Arrays.fill(STALE, 5, 7, 2), "write 5", "write 6");
    assertFollows(
        () -> {
          System.arraycopy(STALE, 5, STALE, 6, 2);
          STALE[(int) STALE[7] + 20] = 0;
        },
        "read 5",
        "read 6",
        "write 6",
        "write 7",
        "write 26");
    assertEquals(STALE.length + 1, across(() -> show((long) STALE.clone()[9])).told().size());
    assertFollows(
        () -> {
          counter = 10;
          STALE[counter++] = STALE[counter];
        },
        "write counter",
        "read 11",
        "write 10");
    Derived real = new Derived();
    assertFollows(
        () -> {
          real.isSet = true;
          real.small = (byte) 250;
          STALE[real.isSet ? real.index() : 0] = System.nanoTime() * 0.5;
        },
        "write isSet",
        "write small",
        "write 6");
  }

  private static void followObjects() throws Exception {
    assertFollows(() -> STALE[((IntSupplier) new Derived()).getAsInt()] = 0, "write 9");
    assertFollows(
        () -> {
          Supplier<Base> make = Derived::new;
          Base made = Objects.requireNonNull(make.get());
          IntUnaryOperator add = value -> value + made.index();
          STALE[add.andThen(add).applyAsInt(made instanceof Derived ? 1 : 0)] = 0;
        },
        "write 19");
    assertFollows(
        () -> {
          List<Integer> boxes = new ArrayList<>();
          for (int value = 120; value < 135; value++) {
            boxes.add(value);
          }
          int[][] table = new int[2][3];
          table[1][2] = boxes.get(boxes.size() - 1);
          STALE[table[1][2] + table[0][2]] = 0;
        },
        "write 134");
    assertFollows(
        () -> {
          int index =
              switch (Phase.values()[(int) STALE[3] % 2]) {
                case EVEN -> 20;
                case ODD -> 30;
              };
          switch (Phase.ODD.name()) {
            case "ODD" -> STALE[index] = 0;
            default -> STALE[0] = 0;
          }
        },
        "read 3",
        "write 30");
    assertFollows(() -> STALE[IntStream.range(0, 5).map(value -> 2 * value).sum()] = 0, "write 20");
  }
}
