package dev.offload;

import static dev.offload.LookAheadProbe.REACHES;
import static dev.offload.LookAheadProbe.STALE;
import static dev.offload.LookAheadProbe.looksOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.LookAheadProbe.Look;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The look-ahead has the JVM's own bits, from its arithmetic and from compiled frames. */
class LookAheadValuesTest extends LookAheadFixture {
  private static final int HOT = 6_000;
  private static final long[] WHOLE = {
    0, 1, -1, 33, -129, 65_537, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE
  };
  private static final double[] REAL = {
    0, -0.0, 0.1, -2.5, 0x1p31, -0x1p63, 1e300, Double.MIN_VALUE, 1 / 0.0, Double.NaN
  };

  private record Cell(int index, double weight) {}

  @Test
  void arithmeticIsExact() throws Exception {
    check(probed(), LookAheadValuesTest::followArithmetic);
  }

  private static void followArithmetic() throws Exception {
    int pairs = WHOLE.length * WHOLE.length;
    assertLoops(
        pairs + 1,
        () -> {
          for (int pair = 0; pair < pairs; pair++) {
            pass();
            showLongs(WHOLE[pair / WHOLE.length], WHOLE[pair % WHOLE.length]);
            showInts((int) WHOLE[pair / WHOLE.length], (int) WHOLE[pair % WHOLE.length]);
            showDoubles(REAL[pair / REAL.length], REAL[pair % REAL.length]);
            showFloats((float) REAL[pair / REAL.length], (float) REAL[pair % REAL.length]);
          }
          pass();
        });
  }

  private static void showLongs(long a, long b) {
    showAll(a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, -a, a & b, a | b, a ^ b);
    showAll(a << (int) b, a >> (int) b, a >>> (int) b, Long.compare(a, b), 1 + (int) a);
    showReals((double) a, (float) a);
  }

  private static void showInts(int a, int b) {
    int product = a * b;
    showAll(a + b, a - b, product, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, -a, a & b, a | b, a ^ b);
    showAll(a << b, a >> b, a >>> b, (byte) a, (char) a, (short) a);
    showAll(a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0);
    showAll(a < 0 ? 1 : 0, a <= 0 ? 1 : 0, a > 0 ? 1 : 0, a >= 0 ? 1 : 0, a != 0 ? 1 : 0);
    showReals((double) a, (float) a);
  }

  private static void showDoubles(double a, double b) {
    showReals(a + b, a - b, a * b, a / b, a % b, -a, (float) a, Math.pow(a, b), Math.max(a, b));
    showAll((int) a, (long) a, a < b ? 1 : 0, a > b ? 1 : 0, a == b ? 1 : 0);
  }

  private static void showFloats(float a, float b) {
    showReals(a + b, a - b, a * b, a / b, a % b, -a, Math.min(a, b), Math.sin(a));
    showAll((int) a, (long) a, a < b ? 1 : 0, a > b ? 1 : 0, a == b ? 1 : 0);
  }

  private static void showAll(long... values) {
    long mixed = 0;
    for (long value : values) {
      mixed = mixed * 31 + value;
    }
    show(mixed);
  }

  private static void showReals(double... values) {
    long mixed = 0;
    for (double value : values) {
      mixed = mixed * 31 + Double.doubleToLongBits(value);
    }
    show(mixed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"})
  void compiledFramesAreReadExactlyOrNotAtAll(String compiler) throws Exception {
    boolean removesObjects = compiler.endsWith("TieredCompilation");
    check(
        probed(compiler, "-Xbatch", "-XX:CompileThresholdScaling=0.1"),
        () -> assertLoops(HOT, () -> mixInLoop(3, 0.5f)),
        () -> {
          List<Integer> indices = new ArrayList<>(IntStream.range(0, 20).boxed().toList());
          List<Look> looks =
              looksOf(
                  () -> {
                    for (int round = 0; round < HOT / 20; round++) {
                      iterate(indices);
                    }
                    pass();
                  });
          List<Look> late = looks.subList(HOT - 20, HOT);
          assertEquals(
              removesObjects, late.stream().anyMatch(LookAheadValuesTest::meetsRemovedObject));
          assertTrue(
              late.stream()
                  .allMatch(look -> look.verdict().equals(REACHES) || meetsRemovedObject(look)),
              late::toString);
        },
        () -> {
          List<Look> looks =
              looksOf(
                  () -> {
                    for (int round = 0; round < HOT; round++) {
                      lockNewObject();
                    }
                  });
          looks.forEach(look -> assertSays("leaves a synchronized block", look));
        });
  }

  private static boolean meetsRemovedObject(Look look) {
    return look.verdict().contains("an object that the JIT compiler has removed");
  }

  /** It is compiled while it runs, with values of each type among its locals and its operands. */
  private static void mixInLoop(long whole, float single) {
    double real = 1;
    for (int round = 0; round < HOT; round++) {
      whole = mix(-round, whole, single, STALE, real, total(round, -1L << 40, 0.25));
      single = single * 0.5f - round;
      real = -real * 0.75 + single;
      show(whole + Float.floatToIntBits(single) + Double.doubleToLongBits(real));
    }
  }

  private static long mix(int a, long b, float c, double[] array, double d, double e) {
    return a + 31 * b + Float.floatToIntBits(c) + array.length + Double.doubleToLongBits(d + e);
  }

  private static double total(int round, long constant, double weight) {
    return weight * IntStream.range(0, 2).parallel().asDoubleStream().sum() + round + constant;
  }

  private static void iterate(List<Integer> indices) {
    for (int index : indices) {
      Cell cell = new Cell(index, 2);
      pass();
      STALE[cell.index()] = cell.weight();
    }
  }

  private static void lockNewObject() {
    Object lock = new Object();
    synchronized (lock) {
      pass();
    }
  }
}
