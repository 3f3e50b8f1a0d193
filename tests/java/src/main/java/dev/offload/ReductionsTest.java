package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.memory.DeviceMemory;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks {@link GpuReductions} against plain loops. */
class ReductionsTest {
  private static final List<Class<?>> TYPES = Keys.TYPES.subList(0, 4);

  private static final long UNCHANGED = 1L << 32;

  /** Where the calls must run, and on what. */
  private record Setting(Reason reason, int length, boolean onDevice) {
    Object call(String name, Object... arguments) {
      Object[] passed = arguments.clone();
      for (int i = 0; onDevice && i < passed.length; i++) {
        passed[i] = passed[i].getClass().isArray() ? Keys.onDevice(passed[i]) : passed[i];
      }
      Object result = Keys.call(GpuReductions.class, name, passed);
      assertRan(name);
      for (Object argument : passed) {
        if (argument instanceof DeviceArray array) {
          close(array);
        }
      }
      if (result instanceof DeviceArray array) {
        result = array.toHeapArray();
        close(array);
      }
      return result;
    }

    private void close(DeviceArray array) {
      assertEquals(Call.isOnGpu(reason), !array.copies.isMirrored());
      array.close();
    }

    void assertRan(String operation) {
      assertEquals(operation, Decided.last().operation());
      assertEquals(reason, Decided.last().reason(), Decided.last()::toString);
    }
  }

  @Test
  void everyOverloadWorksWithTheGpuOff() {
    for (int length : new int[] {1, 2, 3, 20_011}) {
      checkEveryOverload(Reason.DISABLED, length);
    }
  }

  @Test
  @OnOneJdk
  void everyOverloadWorksOnAGpu() throws Exception {
    ChildJvm jvm = Backend.CUDA.jvm("-Dgpu.enforce=elementwise", "-Xcheck:jni");
    String output =
        jvm.run(
            () -> {
              for (int length : new int[] {2, 3, 200_003}) {
                checkEveryOverload(Reason.ENFORCED, length);
              }
            });
    assertEquals("", output);
  }

  /** Only some overloads, since the host test device is slow to compile. */
  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void eachOperationRunsInAKernel(Backend backend) throws Exception {
    long[] sums = Keys.bits(inexactSums());
    String output =
        backend
            .jvmWithFaults("-Dgpu.enforce=elementwise", "-Xcheck:jni")
            .run(
                () -> {
                  Setting device = new Setting(Reason.ENFORCED, 3001, true);
                  checkMapReduce(device);
                  checkExtremes(device, float.class);
                  checkHistogram(device);
                  checkFilter(device, float.class);
                  checkFilter(new Setting(Reason.ENFORCED, 3001, false), float.class);
                  checkUnique(device, double.class);
                  assertArrayEquals(sums, Keys.bits(inexactSums()));
                  device.assertRan("reduceByKey");
                  aFaultAtEachOperationInTurnLeaksNothing();
                });
    assertEquals("", output);
  }

  private static void checkEveryOverload(Reason reason, int length) {
    for (boolean onDevice : new boolean[] {false, true}) {
      Setting setting = new Setting(reason, length, onDevice);
      for (Class<?> type : onDevice ? Keys.DEVICE_TYPES : TYPES) {
        checkExtremes(setting, type);
      }
      for (Class<?> type : TYPES) {
        checkFilter(setting, type);
        checkUnique(setting, type);
      }
      checkHistogram(setting);
      checkReduceByKey(setting);
    }
    Setting setting = new Setting(reason, length, false);
    checkMapReduce(setting);
    checkOtherTerms(setting);
  }

  /** Each value stands for t -> high * t + low. Composing them is associative, in one order. */
  private static long compose(long x, long y) {
    return (((x >> 32) * (y >> 32)) << 32) | ((x * (y >> 32) + y) & 0xFFFFFFFFL);
  }

  private static long[] functions(int length) {
    // An even factor would wipe out what came before.
    return new SplittableRandom(1).longs(length).map(f -> f | UNCHANGED).toArray();
  }

  private static void checkMapReduce(Setting setting) {
    long[] functions = functions(setting.length);
    try (var array = DeviceArray.of(functions)) {
      assertEquals(
          Arrays.stream(functions).map(f -> f ^ 1).reduce(UNCHANGED, ReductionsTest::compose),
          GpuReductions.mapReduceLong(
              setting.length, i -> array.get(i) ^ 1, UNCHANGED, ReductionsTest::compose));
      setting.assertRan("mapReduce");
    }
  }

  private static void checkOtherTerms(Setting setting) {
    int length = setting.length;
    int sum = IntStream.range(0, length).map(i -> i % 7).sum();
    assertEquals(sum, GpuReductions.mapReduceInt(length, i -> i % 7, 0, Integer::sum));
    setting.assertRan("mapReduce");
    assertEquals(sum / 2f, GpuReductions.mapReduceFloat(length, i -> i % 7 / 2f, 0, Float::sum));
    setting.assertRan("mapReduce");
    assertEquals(
        sum / 4.0, GpuReductions.mapReduceDouble(length, i -> i % 7 / 4.0, 0, Double::sum));
    setting.assertRan("mapReduce");
    assertArrayEquals(
        IntStream.range(0, length).filter(i -> i % 7 == 1).toArray(),
        GpuReductions.filterIndices(length, i -> i % 7 == 1));
    setting.assertRan("filter");
  }

  /** Random keys, keys with ties, and zeros of both signs. */
  private static List<Object> inputs(Class<?> type, int length) {
    SplittableRandom random = new SplittableRandom(length);
    long sign = type == float.class ? Integer.MIN_VALUE : Long.MIN_VALUE;
    return List.of(
        Keys.random(type, length, random),
        Keys.withTies(type, length, random),
        Keys.of(type, length, i -> i % 5 == 2 ? sign : 0));
  }

  private static void checkExtremes(Setting setting, Class<?> type) {
    for (Object keys : inputs(type, setting.length)) {
      assertEquals(Keys.jdkOrder(keys, Order.ASCENDING)[0], setting.call("argMin", keys));
      assertEquals(Keys.jdkOrder(keys, Order.DESCENDING)[0], setting.call("argMax", keys));
    }
  }

  private static void checkHistogram(Setting setting) {
    for (int bins : new int[] {0, 1, 7, 300, 50_000}) {
      int[] keys = new SplittableRandom(bins).ints(setting.length, -2, bins + 2).toArray();
      int[] expected = new int[bins];
      Arrays.stream(keys).filter(key -> key >= 0 && key < bins).forEach(key -> expected[key]++);
      assertArrayEquals(expected, (int[]) setting.call("histogram", keys, bins));
    }
  }

  private static void checkFilter(Setting setting, Class<?> type) {
    List<Object> notNegative =
        List.of(
            (IntPredicate) x -> x >= 0,
            (LongPredicate) x -> x >= 0,
            (FloatPredicate) x -> !(x < 0),
            (DoublePredicate) x -> !(x < 0));
    Object negative = Keys.of(type, setting.length, i -> -1L << (type == float.class ? 24 : 53));
    for (Object array : List.of(inputs(type, setting.length).get(0), negative)) {
      int[] passing =
          IntStream.range(0, setting.length)
              .filter(i -> !(Array.getDouble(array, i) < 0))
              .toArray();
      Object actual = setting.call("filter", array, notNegative.get(TYPES.indexOf(type)));
      assertEquals(array.getClass(), actual.getClass());
      assertArrayEquals(Keys.gathered(array, passing), Keys.bits(actual));
    }
  }

  /** Boxes are equal as the keys must be. */
  private static int[] startsOfRuns(Object keys) {
    return IntStream.range(0, Array.getLength(keys))
        .filter(i -> i == 0 || !Array.get(keys, i).equals(Array.get(keys, i - 1)))
        .toArray();
  }

  private static void checkUnique(Setting setting, Class<?> type) {
    Object sorted = inputs(type, setting.length).get(0);
    Keys.sort(Arrays.class, sorted);
    for (Object keys : List.of(sorted, inputs(type, setting.length).get(2))) {
      assertArrayEquals(
          Keys.gathered(keys, startsOfRuns(keys)), Keys.bits(setting.call("unique", keys)));
    }
  }

  /** Runs of every scale of length, whose keys come again later. */
  private static int[] runs(int length) {
    SplittableRandom random = new SplittableRandom(length);
    int[] keys = new int[length];
    for (int from = 0, run = 0; from < length; run++) {
      int to = Math.min(length, from + 1 + random.nextInt(1 + (length >> random.nextInt(2, 14))));
      Arrays.fill(keys, from, to, run % 3);
      from = to;
    }
    return keys;
  }

  private static void checkReduceByKey(Setting setting) {
    int length = setting.length;
    long[] functions = functions(length);
    for (int[] keys :
        List.of(runs(length), new int[length], IntStream.range(0, length).toArray())) {
      int[] starts = startsOfRuns(keys);
      long[] expected = new long[starts.length];
      long[] lasts = new long[starts.length];
      for (int run = 0; run < starts.length; run++) {
        int end = run + 1 < starts.length ? starts[run + 1] : length;
        expected[run] =
            Arrays.stream(functions, starts[run], end).reduce(UNCHANGED, ReductionsTest::compose);
        lasts[run] = end - 1L;
      }
      assertArrayEquals(
          expected,
          (long[])
              setting.call(
                  "reduceByKey", keys, functions, (LongBinaryOperator) ReductionsTest::compose));
      Object wideKeys = Keys.of(double.class, length, i -> keys[i]);
      List<Object> last =
          List.of(
              (IntBinaryOperator) (x, y) -> y,
              (LongBinaryOperator) (x, y) -> y,
              (FloatBinaryOperator) (x, y) -> y,
              (DoubleBinaryOperator) (x, y) -> y);
      for (Class<?> type : TYPES) {
        Object values = Keys.of(type, length, i -> i);
        Object op = last.get(TYPES.indexOf(type));
        assertArrayEquals(lasts, Keys.bits(setting.call("reduceByKey", wideKeys, values, op)));
      }
    }
  }

  /** Their bits depend on the grouping. */
  private static double[] inexactSums() {
    try (var keys = DeviceArray.of(runs(3001));
        var values = DeviceArray.of(new SplittableRandom(3).doubles(3001).toArray());
        var sums = GpuReductions.reduceByKey(keys, values, Double::sum)) {
      assertEquals(keys.isOnDevice(), !keys.copies.isMirrored() && !values.copies.isMirrored());
      return sums.toArray();
    }
  }

  private static void aFaultAtEachOperationInTurnLeaksNothing() {
    boolean fired = true;
    for (int operation = 1; fired; operation++) {
      try (var keys = DeviceArray.of(new double[] {1, 1, 2, 1})) {
        TestDevice.failAt(operation, false);
        try (var unique = GpuReductions.unique(keys)) {
          fired = TestDevice.faultFired();
          TestDevice.failAt(0, false);
          assertArrayEquals(new double[] {1, 2, 1}, unique.toArray(), "operation " + operation);
          assertTrue(fired || (operation > 5 && Decided.last().ranOnGpu()));
        }
      }
    }
    assertFalse(DeviceMemory.anyLive());
  }

  /** Too little memory for the whole call, so that the results of shards are put together. */
  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void heapArraysLargerThanTheCardGoInShards(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=elementwise", "-Dgpu.memory=4m")
        .run(
            () -> {
              int[] keys = new SplittableRandom(4).ints(1_200_000, 0, 100).toArray();
              int[] passing = Arrays.stream(keys).filter(key -> key == 7).toArray();
              assertArrayEquals(passing, GpuReductions.filter(keys, key -> key == 7));
              Decided.assertDetailHas("shards");
              assertEquals(passing.length, GpuReductions.histogram(keys, 100)[7]);
              Decided.assertDetailHas("shards");
            });
  }

  @Test
  void emptyInputHasAnAnswer() {
    assertEquals(5, GpuReductions.mapReduceInt(0, i -> i, 5, Math::min));
    assertEquals(-1, GpuReductions.argMin(new float[0]));
    assertArrayEquals(new int[2], GpuReductions.histogram(new int[0], 2));
    assertArrayEquals(new long[0], GpuReductions.filter(new long[0], x -> true));
    assertArrayEquals(new int[0], GpuReductions.reduceByKey(new long[0], new int[0], Math::max));
    try (var empty = DeviceArray.ofDoubles(0);
        var unique = GpuReductions.unique(empty);
        var totals = GpuReductions.reduceByKey(empty, empty, Double::sum)) {
      assertEquals(-1, GpuReductions.argMax(empty));
      assertEquals(0, unique.length() + totals.length());
    }
  }

  @Test
  void badArgumentsAreRefused() {
    int[] three = new int[3];
    DeviceArray.OfInt closed = DeviceArray.ofInts(0);
    closed.close();
    assertThrows(IllegalStateException.class, () -> GpuReductions.argMax(closed));
    assertThrows(IllegalArgumentException.class, () -> GpuReductions.histogram(three, -1));
    assertThrows(IllegalArgumentException.class, () -> GpuReductions.filterIndices(-1, i -> true));
    assertThrows(
        IllegalArgumentException.class, () -> GpuReductions.mapReduceInt(-1, i -> i, 0, Math::max));
    for (Object keys : List.of(new int[2], "abc", new boolean[3], DeviceArray.ofInts(3))) {
      assertThrows(
          IllegalArgumentException.class, () -> GpuReductions.reduceByKey(keys, three, Math::max));
    }
    assertThrows(ArithmeticException.class, () -> GpuReductions.filter(three, x -> 1 / x > 0));
  }
}
