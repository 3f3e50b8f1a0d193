package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Call;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Kinds of call, for tests that mix them. Each works out the JVM's answer once, and can then be
 * made and checked any number of times. The hooked sort and the streams need the agent.
 */
enum MixedCall {
  SORT,
  HOOKED_SORT,
  ARGSORT,
  PAIRS,
  SEGMENTS,
  TOP_K,
  RAISE,
  PREFIX_SUM,
  STREAM_SUM,
  STREAM_TO_ARRAY,
  STREAM_THAT_THROWS;

  /** Each run makes one decision about {@code count} elements. */
  Runnable prepare(int count, SplittableRandom random) {
    Call thread = Call.ofThisThread();
    thread.inProgress = true; // Keeps the JVM's answer from the hooks.
    try {
      int[] ints = random.ints(count, 0, 1 << random.nextInt(4, 31)).toArray();
      Class<?> anyType = Keys.TYPES.get(random.nextInt(Keys.TYPES.size()));
      return switch (this) {
        case SORT -> sort(GpuArrays.class, Keys.random(anyType, count, random));
        case HOOKED_SORT -> sort(Arrays.class, Keys.random(anyType, count, random));
        case ARGSORT -> argsort(ints);
        case PAIRS -> pairs(ints);
        case SEGMENTS -> segments(ints, 1 + random.nextInt(600));
        case TOP_K -> topK(ints, 1 + random.nextInt(count));
        case RAISE -> raise(ints);
        case PREFIX_SUM -> prefixSum(ints);
        case STREAM_SUM -> streamSum(ints);
        case STREAM_TO_ARRAY -> streamToArray(ints);
        case STREAM_THAT_THROWS -> streamThatThrows(ints, random.nextInt(count));
      };
    } finally {
      thread.inProgress = false;
    }
  }

  /** The reason of a call that the GPU is made to take, and does not fail. */
  Reason whenEnforced() {
    return this == STREAM_THAT_THROWS ? Reason.TRAP : Reason.ENFORCED;
  }

  void assertRuns(Reason reason, int count) {
    prepare(count, new SplittableRandom(count)).run();
    assertEquals(reason, Decided.last().reason(), () -> this + ": " + Decided.last());
    assertEquals(count, Decided.last().elements());
  }

  private static Runnable sort(Class<?> owner, Object keys) {
    Object expected = Keys.copy(keys);
    Keys.sort(Arrays.class, expected);
    long payloads = sumOfBitsIfFloating(keys);
    return () -> {
      Object actual = Keys.copy(keys);
      Keys.sort(owner, actual);
      assertTrue(Objects.deepEquals(expected, actual), () -> Decided.last().toString());
      assertEquals(payloads, sumOfBitsIfFloating(actual));
    };
  }

  /** {@code deepEquals} takes all NaNs as equal. */
  private static long sumOfBitsIfFloating(Object keys) {
    int length = keys instanceof float[] || keys instanceof double[] ? Array.getLength(keys) : 0;
    return IntStream.range(0, length).mapToLong(i -> Keys.getBits(keys, i)).sum();
  }

  private static Runnable inPlace(int[] input, Consumer<int[]> onJvm, Consumer<int[]> offloaded) {
    int[] expected = input.clone();
    onJvm.accept(expected);
    return () -> {
      int[] actual = input.clone();
      offloaded.accept(actual);
      assertArrayEquals(expected, actual);
    };
  }

  private static int[] stableOrder(int[] keys) {
    Integer[] order = IntStream.range(0, keys.length).boxed().toArray(Integer[]::new);
    Arrays.sort(order, Comparator.comparingInt(i -> keys[i]));
    return Arrays.stream(order).mapToInt(i -> i).toArray();
  }

  private static Runnable argsort(int[] keys) {
    int[] expected = stableOrder(keys);
    return () -> assertArrayEquals(expected, GpuArrays.argsort(keys));
  }

  private static Runnable pairs(int[] keys) {
    int[] expected = stableOrder(keys);
    return inPlace(
        keys,
        Arrays::sort,
        actual -> {
          int[] values = IntStream.range(0, keys.length).toArray();
          GpuArrays.sortPairs(actual, values);
          assertArrayEquals(expected, values);
        });
  }

  private static Runnable segments(int[] keys, int length) {
    int[] offsets =
        IntStream.rangeClosed(0, (keys.length + length - 1) / length)
            .map(i -> Math.min(i * length, keys.length))
            .toArray();
    return inPlace(
        keys,
        a ->
            IntStream.range(1, offsets.length)
                .forEach(i -> Arrays.sort(a, offsets[i - 1], offsets[i])),
        a -> GpuArrays.sortSegments(a, offsets));
  }

  private static Runnable topK(int[] keys, int k) {
    int[] expected = IntStream.of(keys).sorted().limit(k).toArray();
    return () -> assertArrayEquals(expected, GpuArrays.topK(keys, k, Order.ASCENDING));
  }

  private static Runnable raise(int[] ints) {
    return inPlace(
        ints, a -> Arrays.setAll(a, i -> a[i] + 1), a -> GpuArrays.forEach(a.length, i -> a[i]++));
  }

  private static Runnable prefixSum(int[] ints) {
    return inPlace(
        ints,
        a -> IntStream.range(1, a.length).forEach(i -> a[i] += a[i - 1]),
        GpuArrays::prefixSum);
  }

  private static long sumOfOddSquares(IntStream ints) {
    return ints.filter(v -> v % 2 != 0).mapToLong(v -> (long) v * v).sum();
  }

  private static Runnable streamSum(int[] ints) {
    long expected = sumOfOddSquares(IntStream.of(ints));
    return () -> assertEquals(expected, sumOfOddSquares(IntStream.of(ints).parallel()));
  }

  private static Runnable streamToArray(int[] ints) {
    IntToDoubleFunction root = i -> Math.sqrt(ints[i]) * i + 0.1;
    double[] expected = IntStream.range(0, ints.length).mapToDouble(root).toArray();
    return () ->
        assertArrayEquals(
            expected, IntStream.range(0, ints.length).parallel().mapToDouble(root).toArray());
  }

  private static Runnable streamThatThrows(int[] ints, int bad) {
    return () ->
        assertThrows(
            ArithmeticException.class,
            () -> IntStream.range(0, ints.length).parallel().map(i -> ints[i] / (i - bad)).sum());
  }
}
