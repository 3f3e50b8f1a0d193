package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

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

  private static void fieldUnderTwoNames() {
    Wrapper first = new Wrapper(new Point(1, 2));
    Wrapper second = new Wrapper(new Point(3, 4));
    Wrapper[] both = {first, second};
    check(i -> (i % 2 == 0 ? first : second).point.x * 10 + both[i % 2].point.y);
  }
}
