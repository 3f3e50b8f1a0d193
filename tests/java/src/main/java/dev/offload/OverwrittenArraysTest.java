package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An array is not uploaded if each element reads only what it has written there. */
class OverwrittenArraysTest {
  private static final int ROWS = 50;
  private static final int WIDTH = 200;
  private static final int CELLS = ROWS * WIDTH;

  /** Gives new data for each call, so that what an earlier one left on the device is wrong. */
  private static final SplittableRandom RANDOM = new SplittableRandom(1);

  private interface Body {
    void run(int[] in, int[] out, int width, int row);
  }

  @ParameterizedTest
  @EnumSource
  void onlyWhatIsReadGoesUp(Backend backend) throws Exception {
    String output =
        backend
            .jvmWithFaults("-Dgpu.enforce=elementwise")
            .run(
                () -> {
                  assertTrue(Engine.load());
                  assertEquals(1, arraysUploaded(OverwrittenArraysTest::clearAndAdd, false));
                  assertEquals(1, arraysUploaded(OverwrittenArraysTest::sumInPlace, false));
                  assertEquals(1, arraysUploaded(OverwrittenArraysTest::clearASpan, false));
                  assertEquals(2, arraysUploaded(OverwrittenArraysTest::clearTooLittle, false));
                  // It is also the input, so that its old contents are needed after all.
                  assertEquals(1, arraysUploaded(OverwrittenArraysTest::sumInPlace, true));
                  aClearingLoopWhoseBoundWrapsGoesToTheJvm();
                });
    assertEquals("", output);
  }

  private static void clearAndAdd(int[] in, int[] out, int width, int row) {
    Arrays.fill(out, row * width, row * width + width, 0);
    addThrice(in, out, width, row);
  }

  private static void clearTooLittle(int[] in, int[] out, int width, int row) {
    Arrays.fill(out, row * width, row * width + width - 1, 0);
    addThrice(in, out, width, row);
  }

  /** Most rows have no span, and so bounds whose difference wraps round. */
  private static void clearASpan(int[] in, int[] out, int width, int row) {
    int from = Integer.MAX_VALUE;
    int to = Integer.MIN_VALUE;
    for (int at = row * width; at < row * width + width; at++) {
      if (in[at] % 400 == 0) {
        from = Math.min(from, at);
        to = Math.max(to, at + 1);
      }
    }
    for (int at = from; at < to; at++) {
      out[at] = 0;
    }
    for (int at = from; at < to; at++) {
      out[at] += in[at];
    }
  }

  private static void addThrice(int[] in, int[] out, int width, int row) {
    for (int pass = 1; pass <= 3; pass++) {
      for (int at = row * width; at < row * width + width; at++) {
        out[at] += pass * in[at];
      }
    }
  }

  private static void sumInPlace(int[] in, int[] out, int width, int row) {
    out[row * width] = 0;
    for (int column = 1; column < width; column++) {
      out[row * width] += in[row * width + column];
    }
  }

  private static long arraysUploaded(Body body, boolean inPlace) {
    TestDevice.takeBytesUp();
    compare(Reason.ENFORCED, body, inPlace);
    return Math.round((double) TestDevice.takeBytesUp() / (CELLS * Integer.BYTES));
  }

  private static void compare(Reason reason, Body body, boolean inPlace) {
    int[] out = RANDOM.ints(CELLS).toArray();
    int[] in = inPlace ? out : RANDOM.ints(CELLS).toArray();
    int[] expected = out.clone();
    int width = out.length / ROWS;
    IntStream.range(0, ROWS)
        .forEach(row -> body.run(inPlace ? expected : in, expected, width, row));
    Decided.run(reason, () -> GpuArrays.forEach(ROWS, row -> body.run(in, out, width, row)));
    assertArrayEquals(expected, out);
  }

  private static void aClearingLoopWhoseBoundWrapsGoesToTheJvm() {
    compare(
        Reason.TRAP,
        (in, out, width, row) -> {
          int start = Integer.MAX_VALUE - row;
          for (int count = start; count < start + width; count++) {
            out[row * width + count - start] = 0;
          }
          addThrice(in, out, width, row);
        },
        false);
  }
}
