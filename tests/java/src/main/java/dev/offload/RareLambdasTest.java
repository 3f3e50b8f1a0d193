package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The smallest case of each kind of fault that only a large batch of random programs meets. */
class RareLambdasTest {
  private static final int COUNT = 100;

  private record Point(double x, double y) {}

  private record Wrapper(Point point) {}

  @ParameterizedTest
  @EnumSource
  void giveTheResultsOfTheJvm(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=elementwise")
            .run(
                () -> {
                  storeThatFailsForSomeClasses();
                  arrayOfObjectsUnderTwoNames();
                  fieldUnderTwoNames();
                  scratchOrHeapArrayAndFloatBits();
                  recursionAndCombinators();
                  sortsAndMatricesInALoop();
                  loopWhoseBoundIsOutOfBounds();
                });
    assertEquals("", output);
  }

  private static void check(IntToDoubleFunction function) {
    double[] actual = new double[COUNT];
    Decided.run(Reason.ENFORCED, () -> GpuArrays.setAll(actual, function));
    assertArrayEquals(IntStream.range(0, COUNT).mapToDouble(function).toArray(), actual);
  }

  private static IntToDoubleFunction storing(int wrongAt) {
    return i -> {
      Object[] scratch = new Point[1];
      scratch[0] = i == wrongAt ? new Wrapper(null) : new Point(i, 0);
      return ((Point) scratch[0]).x;
    };
  }

  private static void storeThatFailsForSomeClasses() {
    check(storing(-1));
    Decided.run(
        Reason.TRAP,
        () ->
            assertThrows(
                ArrayStoreException.class, () -> GpuArrays.setAll(new double[COUNT], storing(7))));
  }

  private static void arrayOfObjectsUnderTwoNames() {
    Point[] points = {new Point(1, 2), new Point(3, 4)};
    Point[] same = points;
    check(i -> points[i % 2].x * 10 + same[i % 2].y);
  }

  /** NVRTC 13.0 gets both wrong if they are written in the plain way. */
  private static void scratchOrHeapArrayAndFloatBits() {
    long[] heap = {5, 6, 7};
    check(
        i -> {
          long hash = 1;
          for (long value : i % 3 == 0 ? heap : new long[] {i, 2, i % 7}) {
            int odd = value % 2 == 1 && hash > 0 ? 1 : 0;
            hash = (hash ^ (hash >>> 29)) * 31 + Float.floatToIntBits((float) odd);
          }
          return (double) hash;
        });
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private static int queens(int size, int columns, int left, int right) {
    int all = (1 << size) - 1;
    int count = columns == all ? 1 : 0;
    for (int free = all & ~(columns | left | right); free != 0; free &= free - 1) {
      int bit = free & -free;
      count += queens(size, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return count;
  }

  private static DoubleUnaryOperator compose(DoubleUnaryOperator f, DoubleUnaryOperator g) {
    return x -> g.applyAsDouble(f.applyAsDouble(x));
  }

  private static void recursionAndCombinators() {
    DoubleUnaryOperator f = compose(compose(compose(x -> x + 1, Math::sqrt), x -> -x), x -> x / 3);
    check(i -> f.applyAsDouble(gcd(832_040, 514_229 + i)) + queens(i % 8, 0, 0, 0));
  }

  private static void sortsAndMatricesInALoop() {
    double[] keys = {3, Double.NaN, -0.0, 0.0, -2, 9, 0.0, -0.0, Double.NEGATIVE_INFINITY, 4, 1};
    check(
        i -> {
          double[] window = new double[i];
          for (int k = 0; k < i; k++) {
            window[k] = keys[k * i % keys.length];
          }
          Arrays.sort(window);
          long hash = 0;
          // More in all than a thread's arena could hold.
          for (int turn = 0; turn < 50_000; turn++) {
            int[][] matrix = new int[3][i % 2 + 7];
            matrix[turn % 3][turn % 5] += turn;
            Arrays.sort(matrix[1], 1, 6);
            hash = 31 * hash + matrix[1][5] + matrix[2][0];
          }
          for (double key : window) {
            hash = 31 * hash + Double.hashCode(key);
          }
          return (int) hash;
        });
  }

  /** The bound would be whatever lies after the array, and the loop as long. */
  private static void loopWhoseBoundIsOutOfBounds() {
    int[] starts = new int[COUNT];
    int[] values = {Integer.MAX_VALUE, Integer.MAX_VALUE};
    IntToDoubleFunction rowSum =
        i -> {
          double sum = 0;
          for (int k = starts[i]; k < starts[i + 1]; k++) {
            sum += values[k];
          }
          return sum;
        };
    Decided.run(
        Reason.TRAP,
        () ->
            assertThrows(
                ArrayIndexOutOfBoundsException.class,
                () -> GpuArrays.setAll(new double[COUNT], rowSum)));
  }

  private static void fieldUnderTwoNames() {
    Wrapper first = new Wrapper(new Point(1, 2));
    Wrapper second = new Wrapper(new Point(3, 4));
    Wrapper[] both = {first, second};
    check(i -> (i % 2 == 0 ? first : second).point.x * 10 + both[i % 2].point.y);
  }
}
