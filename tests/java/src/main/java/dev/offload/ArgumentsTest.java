package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The checks come before the choice of a side, so these need no device. */
class ArgumentsTest {
  private final int[] keys = {4, 3, 2, 1};

  @AfterEach
  void nothingWasChanged() {
    assertArrayEquals(new int[] {4, 3, 2, 1}, keys);
  }

  private static void assertRefused(Class<? extends Exception> type, String text, Executable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message.contains(text), message);
  }

  @Test
  void parallelArraysMustMatch() {
    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    assertRefused(
        illegal,
        "keys.length(4) != permutation.length(5)",
        () -> GpuArrays.argsort(keys, new int[5]));
    assertRefused(
        illegal,
        "keys.length(4) != values.length(3)",
        () -> GpuArrays.sortPairs(keys, new String[3]));
    assertRefused(illegal, "same array", () -> GpuArrays.argsort(keys, keys));
    assertRefused(illegal, "same array", () -> GpuArrays.sortPairs(keys, keys));
    assertRefused(
        illegal, "java.lang.String, not an array", () -> GpuArrays.sortPairs(keys, "abcd"));
    assertRefused(illegal, "boolean", () -> GpuArrays.sortPairs(keys, new boolean[4]));
  }

  @Test
  void offsetsMustRiseAndLieInside() {
    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    Class<ArrayIndexOutOfBoundsException> outside = ArrayIndexOutOfBoundsException.class;
    assertRefused(
        illegal,
        "offsets[1](3) > offsets[2](2)",
        () -> GpuArrays.sortSegments(keys, new int[] {0, 3, 2}));
    assertRefused(illegal, "offsets.length(0)", () -> GpuArrays.sortSegments(keys, new int[0]));
    assertRefused(outside, "5", () -> GpuArrays.sortSegments(keys, new int[] {0, 2, 5}));
    assertRefused(outside, "-1", () -> GpuArrays.sortSegments(keys, new int[] {-1, 2}));
    assertRefused(
        NullPointerException.class, "rows[1]", () -> GpuArrays.sortRows(new int[][] {keys, null}));
  }

  @Test
  void aBadRangeThrowsWhatTheJdkThrows() {
    for (int[] range : new int[][] {{3, 2}, {-1, 2}, {0, 5}, {-1, 5}}) {
      assertEquals(
          assertThrows(RuntimeException.class, () -> Arrays.sort(keys, range[0], range[1]))
              .toString(),
          assertThrows(
                  RuntimeException.class, () -> GpuArrays.sortDescending(keys, range[0], range[1]))
              .toString());
    }
  }

  @Test
  void kMustBeInRange() {
    Class<IndexOutOfBoundsException> outside = IndexOutOfBoundsException.class;
    assertRefused(outside, "k(5) is out of range for length 4", () -> GpuArrays.topK(keys, 5));
    assertRefused(outside, "k(-1)", () -> GpuArrays.topK(keys, -1));
    assertRefused(outside, "k(4)", () -> GpuArrays.select(keys, 4));
    assertRefused(outside, "k(-2)", () -> GpuArrays.select(keys, new int[] {0, -2}));
    assertRefused(outside, "length 0", () -> GpuArrays.select(new double[0], 0));
  }

  @Test
  void whatCannotBeWrittenIsRefused() {
    assertRefused(
        ReadOnlyBufferException.class,
        "limit 4",
        () -> GpuArrays.sort(IntBuffer.wrap(keys).asReadOnlyBuffer()));
    assertThrows(
        UnsupportedOperationException.class, () -> GpuArrays.sortByInt(List.of(2, 1), i -> i));
    assertRefused(
        NullPointerException.class, "order", () -> GpuArrays.sortPairs(keys, new int[4], null));
  }

  @Test
  void callsThatAskForNothingAreFine() throws Exception {
    for (Route route : List.of(Route.JVM, Route.HOST)) {
      route.run(
          () -> {
            assertEquals(0, GpuArrays.topK(new int[5], 0).length);
            assertEquals(0, GpuArrays.select(new int[5], new int[0]).length);
            assertEquals(0, GpuArrays.argsort(new char[0]).length);
            GpuArrays.sortSegments(new int[5], new int[] {2});
            GpuArrays.sortRows(new long[3][0]);
            GpuArrays.sortRows(new long[0][]);
            GpuArrays.sortPairs(new byte[0], new Object[0]);
            GpuArrays.sortBy(new String[0], String::length);
            assertEquals(0, Gpu.callCount(Reason.ENFORCED));
          });
    }
  }
}
