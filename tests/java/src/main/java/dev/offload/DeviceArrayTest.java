package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.sort.SortInternals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DeviceArrayTest {
  private static final int INTS_IN_A_MIB = 1 << 18;

  @ParameterizedTest
  @CsvSource({"HOST,-Xcheck:jni", "CUDA,-Xcheck:jni", "CUDA,-Xshare:auto"})
  void itBehavesAsAnArrayOnTheGpu(Backend backend, String option) throws Exception {
    ChildJvm jvm = backend.jvm("-Dgpu.enforce=sort", option);
    assertEquals("", jvm.run(() -> behavesAsAnArray(Reason.ENFORCED)));
  }

  @Test
  void itBehavesTheSameWithTheGpuOff() {
    behavesAsAnArray(Reason.DISABLED);
    assertFalse(DeviceMemory.anyLive());
  }

  @Test
  void itBehavesTheSameWithNoUsableGpu() throws Exception {
    new ChildJvm()
        .env("LD_LIBRARY_PATH", ChildJvm.BUILD + "/lib/old-driver")
        .with("-Dgpu.enforce=all")
        .run(() -> behavesAsAnArray(Reason.OLD_DRIVER));
  }

  private static void behavesAsAnArray(Reason sorts) {
    for (Class<?> type : Keys.DEVICE_TYPES) {
      sortsLikeTheJdk(type, 1, 0, 1, sorts);
      sortsLikeTheJdk(type, 20_011, 0, 20_011, sorts);
      sortsLikeTheJdk(type, 3000, 3, 2990, sorts);
    }
    eachTypeStartsAsZerosAndKeepsWhatIsSet();
    anyMixOfAccessesAgreesWithAHeapArray(Call.isOnGpu(sorts));
    manyThreadsFetchAndWriteAtOnce();
    badUseIsRefusedAndChangesNothing();
  }

  private static void sortsLikeTheJdk(Class<?> type, int length, int from, int to, Reason reason) {
    Object keys = Keys.random(type, length, new SplittableRandom(length));
    try (DeviceArray up = (DeviceArray) Keys.call(DeviceArray.class, "of", keys);
        DeviceArray down = (DeviceArray) Keys.call(DeviceArray.class, "of", keys)) {
      assertArrayEquals(Keys.bits(keys), Keys.bits(up.toHeapArray()));
      Keys.sort(Arrays.class, keys, from, to);
      if (to - from == length) {
        GpuArrays.sort(up);
        GpuArrays.sortDescending(down);
      } else {
        GpuArrays.sort(up, from, to);
        GpuArrays.sortDescending(down, from, to);
      }
      Decision decision = Gpu.lastDecision().orElseThrow();
      assertEquals(reason, decision.reason(), decision::toString);
      assertEquals(to - from, decision.elements());
      Object reversed = down.toHeapArray();
      SortInternals.reverse(reversed, from, to);
      long[] expected = Keys.canonicalBits(keys, from, to);
      assertArrayEquals(expected, Keys.canonicalBits(up.toHeapArray(), from, to));
      assertArrayEquals(expected, Keys.canonicalBits(reversed, from, to));
      assertEquals(Call.isOnGpu(reason), up.isOnDevice());
      assertEquals(Call.isOnGpu(reason), !up.copies.isMirrored());
    }
  }

  private static void eachTypeStartsAsZerosAndKeepsWhatIsSet() {
    try (var ints = DeviceArray.ofInts(3);
        var longs = DeviceArray.ofLongs(3);
        var floats = DeviceArray.ofFloats(3);
        var doubles = DeviceArray.ofDoubles(3);
        var empty = DeviceArray.of(new double[0])) {
      ints.set(0, ints.get(1) + 7);
      longs.set(0, longs.get(1) + Long.MAX_VALUE);
      floats.set(0, floats.get(1) + 1.5f);
      doubles.set(0, doubles.get(1) + 0.1);
      List.of(ints, longs, floats, doubles, empty).forEach(GpuArrays::sort);
      assertArrayEquals(new int[] {0, 0, 7}, ints.toArray());
      assertArrayEquals(new long[] {0, 0, Long.MAX_VALUE}, longs.toArray());
      assertArrayEquals(new float[] {0, 0, 1.5f}, floats.toArray());
      assertArrayEquals(new double[] {0, 0, 0.1}, doubles.toArray());
      assertArrayEquals(new double[0], empty.toArray());
    }
    // The second gets the memory of the first.
    DeviceArray.of(IntStream.range(0, 4 * INTS_IN_A_MIB).toArray()).close();
    try (var zeros = DeviceArray.ofInts(4 * INTS_IN_A_MIB)) {
      assertArrayEquals(new int[zeros.length()], zeros.toArray());
    }
  }

  private static void anyMixOfAccessesAgreesWithAHeapArray(boolean onDevice) {
    SplittableRandom random = new SplittableRandom(1);
    int[] model = random.ints(200).toArray();
    try (var array = DeviceArray.of(model)) {
      for (int step = 0; step < 1500; step++) {
        int at = random.nextInt(model.length);
        int count = random.nextInt(model.length - at + 1);
        int[] other = random.ints(model.length).toArray();
        int otherAt = random.nextInt(model.length - count + 1);
        switch (random.nextInt(7)) {
          case 0 -> assertEquals(model[at], array.get(at));
          case 1 -> {
            array.set(at, other[0]);
            model[at] = other[0];
          }
          case 2 -> {
            GpuArrays.sort(array, at, at + count);
            Arrays.sort(model, at, at + count);
          }
          case 3 -> {
            array.copyFrom(other, otherAt, at, count);
            System.arraycopy(other, otherAt, model, at, count);
          }
          case 4 -> {
            int[] expected = other.clone();
            System.arraycopy(model, at, expected, otherAt, count);
            array.copyTo(at, other, otherAt, count);
            assertArrayEquals(expected, other);
          }
          case 5 -> {
            array.copyFrom(other);
            model = other;
          }
          default -> {
            array.copyTo(other);
            assertArrayEquals(model, other);
          }
        }
      }
      assertEquals(onDevice, array.isOnDevice());
    }
  }

  private static void manyThreadsFetchAndWriteAtOnce() {
    int length = 200_000;
    try (var array = DeviceArray.of(IntStream.range(0, length).toArray())) {
      for (int round = 0; round < 4; round++) {
        List<CompletableFuture<Void>> parts = new ArrayList<>();
        for (int part = 0; part < 8; part++) {
          int first = part;
          Runnable raise =
              () -> {
                for (int i = first; i < length; i += 8) {
                  array.set(i, array.get(i) + 1);
                }
              };
          parts.add(CompletableFuture.runAsync(raise, task -> new Thread(task).start()));
        }
        parts.forEach(CompletableFuture::join);
        GpuArrays.sort(array);
      }
      assertArrayEquals(IntStream.range(4, length + 4).toArray(), array.toArray());
    }
  }

  private static void badUseIsRefusedAndChangesNothing() {
    var array = DeviceArray.of(new int[] {3, 1, 2});
    int[] heap = new int[4];
    assertAllThrow(
        ArrayIndexOutOfBoundsException.class,
        () -> array.copyFrom(heap, 0, 0, 4),
        () -> array.copyFrom(heap, 3, 0, 2),
        () -> array.copyFrom(heap, 0, 1, Integer.MAX_VALUE),
        () -> array.copyTo(-1, heap, 0, 1),
        () -> array.copyTo(0, heap, 0, -1),
        () -> array.copyTo(0, heap, 2, 3),
        () -> GpuArrays.sort(array, 0, 4),
        () -> array.get(3),
        () -> array.set(-1, 0));
    assertAllThrow(
        IllegalArgumentException.class,
        () -> array.copyFrom(heap),
        () -> array.copyTo(heap),
        () -> GpuArrays.sort(array, 2, 1));
    assertThrows(NegativeArraySizeException.class, () -> DeviceArray.ofLongs(-1));
    assertArrayEquals(new int[] {3, 1, 2}, array.toArray());
    assertArrayEquals(new int[4], heap);

    array.close();
    array.close();
    assertAllThrow(
        IllegalStateException.class,
        () -> array.get(0),
        () -> array.set(0, 0),
        array::toArray,
        () -> array.copyFrom(new int[3]),
        () -> GpuArrays.sort(array));
    assertEquals(0, array.copies.acquire(true));
    assertFalse(array.isOnDevice());
  }

  private static void assertAllThrow(Class<? extends Throwable> type, Executable... calls) {
    for (Executable call : calls) {
      assertThrows(type, call);
    }
  }

  @ParameterizedTest
  @EnumSource
  void memoryIsCappedAndComesBack(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=sort", "-Dgpu.memory=8m", "-Dgpu.pinned=2m")
        .run(
            () -> {
              closeWaitsForACallInFlight();
              forgottenArraysMakeRoom();
              smallArraysTakeLittle();
              anArrayBeyondTheCapLivesOnTheHeap();
              assertFalse(DeviceMemory.anyLive());
            });
  }

  private static void closeWaitsForACallInFlight() {
    var held = DeviceArray.ofInts(5 * INTS_IN_A_MIB);
    assertNotEquals(0, held.copies.acquire(true));
    held.close();
    assertTrue(DeviceMemory.anyLive());
    held.copies.release(true, true);
    assertFalse(DeviceMemory.anyLive());

    for (int round = 0; round < 20; round++) {
      var array = DeviceArray.ofInts(5000);
      var sorting =
          CompletableFuture.runAsync(
              () ->
                  assertThrows(
                      IllegalStateException.class,
                      () -> IntStream.range(0, 1 << 30).forEach(i -> GpuArrays.sort(array))));
      for (long before = Gpu.callCount(Reason.ENFORCED);
          Gpu.callCount(Reason.ENFORCED) == before && !sorting.isDone(); ) {
        Thread.onSpinWait();
      }
      array.close();
      sorting.join();
    }
  }

  private static void forgottenArraysMakeRoom() throws InterruptedException {
    for (int round = 0; round < 6; round++) {
      assertTrue(DeviceArray.ofInts(5 * INTS_IN_A_MIB).isOnDevice());
    }
    // With no allocation to prompt it, the Cleaner frees the last.
    while (DeviceMemory.anyLive()) {
      System.gc();
      Thread.sleep(5);
    }
  }

  private static void smallArraysTakeLittle() {
    var arrays = IntStream.range(0, 1000).mapToObj(i -> DeviceArray.of(new int[] {i})).toList();
    for (int i = 0; i < arrays.size(); i++) {
      assertTrue(arrays.get(i).isOnDevice());
      assertEquals(i, arrays.get(i).get(0));
      arrays.get(i).close();
    }
  }

  private static void anArrayBeyondTheCapLivesOnTheHeap() {
    int[] keys = IntStream.range(0, 5 * INTS_IN_A_MIB + 3).map(i -> -i).toArray();
    try (var first = DeviceArray.of(keys);
        var second = DeviceArray.of(keys)) {
      assertTrue(first.isOnDevice() && !first.copies.isMirrored());
      assertFalse(second.isOnDevice());
      assertEquals(0, second.copies.acquire(true));
      // It is larger than all pinned memory, and leaves no room to be sorted where it is.
      assertArrayEquals(keys, first.toArray());
      GpuArrays.sort(first);
      assertEquals(Reason.HOST_MEMORY, Gpu.lastDecision().orElseThrow().reason());
      Arrays.sort(keys);
      assertArrayEquals(keys, first.toArray());
    }
  }

  @ParameterizedTest
  @EnumSource
  void faultsLoseOnlyWhatWasOnALostDevice(Backend backend) throws Exception {
    backend
        .jvmWithFaults("-Dgpu.enforce=sort")
        .run(
            () -> {
              aFaultAtEachOperationInTurnLosesNothing();
              aLostDeviceLeavesMirrorsWorking();
            });
  }

  private static void aFaultAtEachOperationInTurnLosesNothing() {
    assertTrue(Gpu.warmUp());
    int[] keys = new SplittableRandom(2).ints(40_000).toArray();
    int[] expected = keys.clone();
    Arrays.sort(expected);
    for (int operation = 1; operation == 1 || TestDevice.faultFired(); operation++) {
      TestDevice.failAt(operation, false);
      try (var array = DeviceArray.ofInts(keys.length)) {
        array.copyFrom(keys, 1, 1, keys.length - 1);
        array.set(0, keys[0]);
        GpuArrays.sort(array);
        assertArrayEquals(expected, array.toArray(), "operation " + operation);
        assertTrue(TestDevice.faultFired() || (array.isOnDevice() && operation > 20));
      }
    }
  }

  private static void aLostDeviceLeavesMirrorsWorking() {
    TestDevice.failAt(0, false);
    try (var onlyThere = DeviceArray.of(new int[] {2, 1});
        var mirrored = DeviceArray.of(new int[] {4, 3})) {
      assertEquals(4, mirrored.get(0));
      TestDevice.failAt(1, true);
      GpuArrays.sort(mirrored);
      assertEquals(Reason.DEVICE_LOST, Gpu.lastDecision().orElseThrow().reason());
      assertArrayEquals(new int[] {3, 4}, mirrored.toArray());
      assertFalse(mirrored.isOnDevice());

      assertEquals(0, onlyThere.copies.acquire(true));
      String message =
          assertThrows(IllegalStateException.class, () -> onlyThere.get(0)).getMessage();
      assertTrue(message.contains("device-lost"), message);
      assertAllThrow(
          IllegalStateException.class,
          onlyThere::toArray,
          () -> onlyThere.set(0, 1),
          () -> GpuArrays.sort(onlyThere));
      onlyThere.copyFrom(new int[] {5, 6});
      assertEquals(6, onlyThere.get(1));
    }
    assertEquals(7, DeviceArray.of(new int[] {7}).get(0));
  }

  @ParameterizedTest
  @EnumSource
  void aSortGoesWhereTheElementsAreAndIsTraced(Backend backend, @TempDir Path folder)
      throws Exception {
    Path trace = folder.resolve("trace.json");
    backend
        .jvm("-Dgpu.enable=sort", "-Dgpu.trace=" + trace)
        .run(
            () -> {
              try (var array = DeviceArray.of(new long[] {3, 1, 2})) {
                GpuArrays.sort(array);
                assertEquals(Reason.FASTER, Gpu.lastDecision().orElseThrow().reason());
                assertEquals(1, array.get(0));
                GpuArrays.sortDescending(array);
                assertEquals(Reason.TOO_SMALL, Gpu.lastDecision().orElseThrow().reason());
                assertArrayEquals(new long[] {3, 2, 1}, array.toArray());
              }
            });
    List<String> lines = Files.readAllLines(trace);
    assertEquals(1, lines.size(), lines::toString);
    assertTrue(
        lines.get(0).contains("\"ran\":\"gpu\"") && lines.get(0).contains("DeviceArrayTest"),
        lines::toString);
  }
}
