package dev.offload;

import static dev.offload.Keys.gathered;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Call;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The sorts and selections of DeviceArrays, against the JDK's stable sort of boxed indices. */
class DeviceSortsTest {
  @Test
  void theyWorkWithTheGpuOff() {
    checkEachType(Reason.DISABLED, 3001);
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void theDataStaysOnTheCard(Backend backend) throws Exception {
    int length = backend == Backend.CUDA ? 100_003 : 3001;
    ChildJvm jvm = backend.jvmWithFaults("-Dgpu.enable=sort", "-Xcheck:jni");
    String output =
        jvm.run(
            () -> {
              checkEachType(Reason.FASTER, length);
              aShortMirrorStaysOnTheJvm();
              pairsInOppositeOrdersDoNotWaitForEachOther();
              aFaultNeverPartsKeysFromValues();
            });
    assertEquals("", output);
  }

  private static void checkEachType(Reason reason, int length) {
    for (Class<?> type : Keys.DEVICE_TYPES) {
      SplittableRandom random = new SplittableRandom(length);
      for (Object keys :
          List.of(
              Keys.random(type, 1, random),
              Keys.random(type, length, random),
              Keys.withTies(type, length, random),
              Keys.of(type, length, i -> -1))) {
        for (Order order : Order.values()) {
          check(reason, keys, order, random);
        }
      }
    }
  }

  private static Object call(Reason reason, String name, Object... arguments) {
    Object result = Keys.call(GpuArrays.class, name, arguments);
    assertEquals(name, Decided.last().operation());
    assertEquals(reason, Decided.last().reason(), Decided.last()::toString);
    return result;
  }

  private static void check(Reason reason, Object keys, Order order, SplittableRandom random) {
    int[] expected = Keys.jdkOrder(keys, order);
    int length = expected.length;
    Object values = Keys.random(Keys.DEVICE_TYPES.get(random.nextInt(6)), length, random);
    try (DeviceArray array = Keys.onDevice(keys);
        DeviceArray payload = Keys.onDevice(values);
        DeviceArray.OfInt permutation = DeviceArray.ofInts(length)) {
      call(reason, "argsort", array, permutation, order);
      assertArrayEquals(expected, permutation.toArray());
      for (int k : new int[] {1, length / 70 + 1, length}) {
        int[] first = Arrays.copyOf(expected, k);
        int[] indices = new int[k];
        assertArrayEquals(
            gathered(keys, first), Keys.bits(call(reason, "topK", array, k, indices, order)));
        assertArrayEquals(first, indices);
        assertSameKeys(keys, first, call(reason, "topK", array, k, order));
      }
      if (order == Order.ASCENDING) {
        int[] ranks = random.ints(2000, 0, length).toArray();
        int[] atRanks = Arrays.stream(ranks).map(rank -> expected[rank]).toArray();
        assertSameKeys(keys, atRanks, call(reason, "select", array, ranks));
        assertEquals(Array.get(keys, atRanks[0]), call(reason, "select", array, ranks[0]));
      }
      assertArrayEquals(Keys.bits(keys), Keys.bits(array.toHeapArray()));

      call(reason, "sortPairs", array, payload, order);
      assertArrayEquals(gathered(keys, expected), Keys.bits(array.toHeapArray()));
      assertArrayEquals(gathered(values, expected), Keys.bits(payload.toHeapArray()));
      for (DeviceArray each : List.of(array, payload, permutation)) {
        assertEquals(Call.isOnGpu(reason), !each.copies.isMirrored());
      }
    }
  }

  /** As boxed values, to which all NaNs are equal. */
  private static void assertSameKeys(Object keys, int[] indices, Object actual) {
    assertEquals(indices.length, Array.getLength(actual));
    for (int i = 0; i < indices.length; i++) {
      assertEquals(Array.get(keys, indices[i]), Array.get(actual, i));
    }
  }

  private static void aShortMirrorStaysOnTheJvm() {
    try (var logits = DeviceArray.ofFloats(20_000)) {
      logits.set(7, 1);
      int[] token = new int[1];
      assertArrayEquals(new float[] {1}, GpuArrays.topK(logits, 1, token));
      assertEquals(7, token[0]);
      assertFalse(Decided.last().ranOnGpu());
    }
  }

  private static void pairsInOppositeOrdersDoNotWaitForEachOther() {
    int[] numbers = IntStream.range(0, 100).toArray();
    try (var up = DeviceArray.of(numbers);
        var down = DeviceArray.of(IntStream.of(numbers).map(i -> -i).toArray())) {
      var other =
          CompletableFuture.runAsync(
              () -> IntStream.range(0, 200).forEach(i -> GpuArrays.sortPairs(down, up)));
      IntStream.range(0, 200).forEach(i -> GpuArrays.sortPairs(up, down));
      other.join();
      GpuArrays.sortPairs(up, down);
      assertArrayEquals(numbers, up.toArray());
      assertEquals(-99, down.get(99));
    }
  }

  private static void aFaultNeverPartsKeysFromValues() {
    int[] keys = new SplittableRandom(2).ints(900).toArray();
    int[] order = Keys.jdkOrder(keys, Order.ASCENDING);
    boolean fired = true;
    for (int operation = 1; fired; operation++) {
      try (var array = DeviceArray.of(keys);
          var values = DeviceArray.of(IntStream.range(0, keys.length).toArray())) {
        // A mirror would undo the writes to this array alone.
        assertEquals(keys[0], array.get(0));
        TestDevice.failAt(operation, false);
        GpuArrays.sortPairs(array, values);
        fired = TestDevice.faultFired();
        TestDevice.failAt(0, false);
        assertArrayEquals(order, values.toArray(), "operation " + operation);
        assertArrayEquals(gathered(keys, order), Keys.bits(array.toArray()));
        assertTrue(fired || (operation > 5 && Decided.last().ranOnGpu()));
      }
    }
  }

  @Test
  void theShortFormsHaveTheUsualOrders() {
    try (var keys = DeviceArray.of(new short[] {5, 9, 5, 1});
        var values = DeviceArray.of(new byte[] {0, 1, 2, 3});
        var permutation = GpuArrays.argsort(keys)) {
      assertArrayEquals(new int[] {3, 0, 2, 1}, permutation.toArray());
      int[] indices = new int[2];
      assertArrayEquals(new short[] {9, 5}, GpuArrays.topK(keys, 2));
      assertArrayEquals(new short[] {9, 5}, GpuArrays.topK(keys, 2, indices));
      assertArrayEquals(new int[] {1, 0}, indices);
      GpuArrays.sortPairs(keys, values);
      assertArrayEquals(new byte[] {3, 0, 2, 1}, values.toArray());
      assertArrayEquals(new byte[] {3, 2}, GpuArrays.topK(values.toArray(), 2, indices));
      assertArrayEquals(new int[] {0, 2}, indices);
    }
  }

  @Test
  void nothingMayBeAskedFor() {
    try (var empty = DeviceArray.ofFloats(0);
        var some = DeviceArray.ofFloats(3);
        var permutation = GpuArrays.argsort(empty)) {
      GpuArrays.sortPairs(empty, permutation);
      assertEquals(0, permutation.length());
      assertEquals(0, GpuArrays.topK(empty, 0).length);
      assertEquals(0, GpuArrays.topK(some, 0, new int[0]).length);
      assertEquals(0, GpuArrays.topK(new long[3], 0, new int[0]).length);
      assertEquals(0, GpuArrays.select(some, new int[0]).length);
    }
  }

  @Test
  void badArgumentsChangeNothing() {
    int[] heap = {3, 2, 1};
    DeviceArray.OfInt closed = DeviceArray.ofInts(3);
    closed.close();
    try (var keys = DeviceArray.of(heap);
        var longer = DeviceArray.ofInts(4)) {
      assertThrows(IllegalArgumentException.class, () -> GpuArrays.argsort(keys, keys));
      assertThrows(IllegalArgumentException.class, () -> GpuArrays.argsort(keys, longer));
      assertThrows(IllegalArgumentException.class, () -> GpuArrays.sortPairs(keys, keys));
      assertThrows(IllegalArgumentException.class, () -> GpuArrays.sortPairs(keys, longer));
      assertThrows(IllegalArgumentException.class, () -> GpuArrays.topK(keys, 2, new int[3]));
      assertThrows(IllegalArgumentException.class, () -> GpuArrays.topK(heap, 3, heap));
      assertThrows(IndexOutOfBoundsException.class, () -> GpuArrays.topK(keys, 4));
      assertThrows(IndexOutOfBoundsException.class, () -> GpuArrays.topK(keys, 4, new int[4]));
      assertThrows(IndexOutOfBoundsException.class, () -> GpuArrays.select(keys, 3));
      assertThrows(IllegalStateException.class, () -> GpuArrays.sortPairs(keys, closed));
      assertThrows(IllegalStateException.class, () -> GpuArrays.topK(closed, 0));
      assertArrayEquals(new int[] {3, 2, 1}, keys.toArray());
      assertArrayEquals(new int[] {3, 2, 1}, heap);
    }
  }
}
