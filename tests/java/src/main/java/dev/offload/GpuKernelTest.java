package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.GpuKernel.CompileException;
import dev.offload.GpuKernel.Grid;
import dev.offload.internal.memory.DeviceMemory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GpuKernelTest {
  private static final String ENABLED = "-Dgpu.enable=elementwise";

  static final String ADD =
      """
      extern "C" __global__ void add(const int* a, int* b, int* c, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (n < 0) __trap();
        if (i >= n) return;
        b[i] += a[i];
        c[i] += 1;
      }""";

  private static final String TYPES =
      """
      #define T 1
      enum Colour { RED, GREEN };
      struct Pair { float x, y; };
      struct Opaque;
      extern "C" __global__ void types(bool z, signed char b, unsigned short c, const int i,
          Colour e, size_t j, float f, double d, double* __restrict__ out,
          const volatile float* fs, Pair* pairs, const void* any, Opaque*, bool* flags,
          unsigned char* text) {
        double all[] = {(double) z, (double) b, (double) c, (double) i, (double) e, (double) j, f, d,
                        fs[0], pairs[0].y, (double) *(const short*) any};
        for (int k = 0; k < 11; ++k) out[k] = all[k];
        flags[0] = true;
        for (int k = 0; k < 4; ++k) text[k] = "\uD83D\uDE00"[k];
      } // \\""";

  private static <T extends Throwable> T assertSays(Class<T> type, String text, Executable call) {
    T thrown = assertThrows(type, call);
    assertTrue(thrown.getMessage().contains(text), thrown::getMessage);
    return thrown;
  }

  private static void assertRefused(String text, Executable call) {
    assertSays(IllegalArgumentException.class, text, call);
  }

  private static int[] filled(int length, int value) {
    return IntStream.range(0, length).map(i -> value).toArray();
  }

  @ParameterizedTest
  @EnumSource
  void kernelsRunWithCheckedArguments(Backend backend) throws Exception {
    ChildJvm jvm = backend.jvm(ENABLED, "-Xcheck:jni", "-Dgpu.memory=6m");
    String output =
        jvm.run(
            () -> {
              everyKindOfParameterArrives();
              everyThreadOfTheGridRuns();
              try (GpuKernel add = GpuKernel.compile(ADD, "add")) {
                arraysMayBeAnywhereAndTheSame(add);
                badArgumentsAreRefused(add);
              }
              badSourceIsExplained();
            });
    assertEquals("", output);
  }

  private static void everyKindOfParameterArrives() {
    try (GpuKernel kernel = GpuKernel.compile(TYPES, "types")) {
      assertEquals(
          "types(boolean, byte, short, int, int, long, float, double, double[], const float[],"
              + " any[], const any[], any[], byte[], byte[])",
          kernel.toString());
      double[] out = new double[11];
      byte[] flags = new byte[1];
      byte[] text = new byte[4];
      Object[] numbers = {true, (byte) -2, '\uFFFF', -4, 1, 1L << 40, 0.5f, 0.1};
      Object[] arrays = {
        out, new float[] {7}, new float[] {0, 8}, new short[] {9}, new long[0], flags, text
      };
      kernel.launch(
          Grid.blocks(1), List.of(numbers, arrays).stream().flatMap(Arrays::stream).toArray());
      assertArrayEquals(new double[] {1, -2, 65_535, -4, 1, 0x1p40, 0.5, 0.1, 7, 8, 9}, out);
      assertEquals(1, flags[0]);
      assertArrayEquals(new byte[] {(byte) 0xF0, (byte) 0x9F, (byte) 0x98, (byte) 0x80}, text);
    }
  }

  private static void everyThreadOfTheGridRuns() {
    String source =
        """
        extern "C" __global__ void __launch_bounds__(128) count(int* threads, int* sizes) {
          atomicAdd(threads, 1);
          unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
          for (int k = 0; k < 6; ++k) sizes[k] = all[k];
        }""";
    try (GpuKernel kernel = GpuKernel.compile(source, "count")) {
      int[] threads = {0};
      int[] sizes = new int[6];
      Grid grid = Grid.blocks(2, 3, 4).threads(5, 1, 7);
      kernel.launch(grid, threads, sizes);
      assertArrayEquals(new int[] {2, 3, 4, 5, 1, 7}, sizes);
      kernel.launch(0, threads, sizes);
      assertEquals(24 * 35, threads[0]);

      assertEquals(128, kernel.maxThreadsPerBlock());
      assertRefused("at most 128", () -> kernel.launch(grid.threads(16, 16), threads, sizes));
      // More refusals than would retire a GPU that had failed.
      for (int i = 0; i < 4; i++) {
        assertThrows(
            GpuException.class, () -> kernel.launch(grid.sharedBytes(1 << 30), threads, sizes));
      }
      kernel.launch(129, threads, sizes);
      assertArrayEquals(new int[] {2, 1, 1, 128, 1, 1}, sizes);
    }
  }

  private static void arraysMayBeAnywhereAndTheSame(GpuKernel add) {
    int n = 100_003;
    int[] twice = filled(n, 5);
    add.launch(n, twice, twice, twice, n);
    assertArrayEquals(filled(n, 11), twice);

    try (var a = DeviceArray.of(filled(n, 2));
        var b = DeviceArray.ofInts(n)) {
      a.set(0, 10);
      add.launch(n, a, b, twice, n);
      add.launch(n, a, b, b, n);
      assertTrue(a.copies.isMirrored() && !b.copies.isMirrored() && b.isOnDevice());
      assertEquals(List.of(21, 5, 12), List.of(b.get(0), b.get(n - 1), twice[0]));
    }

    DeviceArray.OfInt onHeap;
    try (var hog = DeviceArray.ofInts(5 << 18)) {
      onHeap = DeviceArray.of(filled(1 << 19, 3));
      assertTrue(hog.isOnDevice() && !onHeap.isOnDevice());
      GpuException full =
          assertSays(GpuException.class, "gpu.memory", () -> add.launch(1, hog, onHeap, hog, 1));
      assertEquals(Reason.DEVICE_MEMORY, full.reason());
    }
    // This one is forgotten, and must make room.
    assertTrue(DeviceArray.ofInts(5 << 18).isOnDevice());
    add.launch(1, onHeap, onHeap, onHeap, 1);
    assertEquals(List.of(7, 3), List.of(onHeap.get(0), onHeap.get(1)));
  }

  private static void badArgumentsAreRefused(GpuKernel add) {
    int[] a = {1};
    assertRefused("takes 4 arguments, not 3", () -> add.launch(1, a, a, a));
    assertRefused(
        "argument 4 of add(const int[], int[], int[], int) must be int, not java.lang.Float",
        () -> add.launch(1, a, a, a, 1f));
    try (var floats = DeviceArray.ofFloats(1)) {
      Object[] wrong = {
        1L, (short) 1, "1", null, new float[1], new int[1][], new boolean[4], floats
      };
      for (Object value : wrong) {
        assertRefused("argument 2 ", () -> add.launch(1, a, value, a, 1));
        assertRefused("argument 4 ", () -> add.launch(1, a, a, a, value));
      }
    }
    assertRefused("argument 4 ", () -> add.launch(1, a, a, a, a));
    assertRefused("threads(-1)", () -> add.launch(-1, a, a, a, 1));

    var open = DeviceArray.ofInts(1);
    var closed = DeviceArray.ofInts(1);
    closed.close();
    assertSays(IllegalStateException.class, "closed", () -> add.launch(1, a, open, closed, 1));
    open.close();
    assertFalse(DeviceMemory.anyLive());
    assertEquals(1, a[0]);
  }

  private static void closeWaitsForLaunches(GpuKernel add) throws InterruptedException {
    CountDownLatch launched = new CountDownLatch(20);
    Runnable launchUntilClosed =
        () -> {
          int[] a = filled(1000, 1);
          int[] sums = new int[a.length];
          int[] counts = new int[a.length];
          assertSays(
              IllegalStateException.class,
              "add is closed",
              () -> {
                while (true) {
                  add.launch(a.length, a, sums, counts, a.length);
                  launched.countDown();
                }
              });
          assertArrayEquals(filled(a.length, counts[0]), sums);
        };
    List<CompletableFuture<Void>> threads =
        IntStream.range(0, 3)
            .mapToObj(
                i -> CompletableFuture.runAsync(launchUntilClosed, r -> new Thread(r).start()))
            .toList();
    launched.await();
    add.close();
    threads.forEach(CompletableFuture::join);
  }

  private static void assertNotCompiled(String text, String source) {
    String log =
        assertSays(CompileException.class, text, () -> GpuKernel.compile(source, "k")).getMessage();
    assertFalse(log.contains("offload_"), log);
  }

  private static void badSourceIsExplained() {
    assertNotCompiled("caf\u00E9", "#error \"caf\u00E9\"");
    assertNotCompiled("no kernel named k", "extern \"C\" __global__ void other() {}");
    assertNotCompiled("mangled", "__global__ void k() {}");
    assertNotCompiled(
        "parameter 2 of k", "extern \"C\" __global__ void k(int, float* __restrict__*) {}");
  }

  @ParameterizedTest
  @EnumSource
  void closingAndFaultsLeaveHeapArraysWhole(Backend backend) throws Exception {
    backend
        .jvmWithFaults("-Dgpu.enforce=all", "-javaagent:" + ChildJvm.BUILD.resolve("offload.jar"))
        .run(
            () -> {
              closeWaitsForLaunches(GpuKernel.compile(ADD, "add"));
              try (GpuKernel add = GpuKernel.compile(ADD, "add")) {
                aFaultAtEachOperationInTurn(add);
                aKernelThatKillsTheContext(add);
              }
            });
  }

  private static void aFaultAtEachOperationInTurn(GpuKernel add) {
    int n = 70_000;
    int[] a = filled(n, 2);
    int[] b = filled(n, 3);
    int[] c = filled(n, 4);
    for (int operation = 1; ; operation++) {
      TestDevice.failAt(operation, false);
      try {
        add.launch(n, a, b, c, n);
        assertTrue(!TestDevice.faultFired() && operation > 15, "operation " + operation);
        break;
      } catch (GpuException e) {
        assertEquals(Reason.DEVICE_FAULT, e.reason());
        assertArrayEquals(filled(n, 3), b);
        assertArrayEquals(filled(n, 4), c);
      }
    }
    TestDevice.failAt(0, false);
    assertArrayEquals(filled(n, 5), b);
    assertArrayEquals(filled(n, 5), c);
  }

  private static void aKernelThatKillsTheContext(GpuKernel add) {
    Keys.assertSorts(Reason.ENFORCED, int.class, 5000);
    int[] heap = {1};
    try (var onlyThere = DeviceArray.of(heap);
        var mirrored = DeviceArray.of(heap)) {
      mirrored.set(0, 2);
      for (int i = 0; i < 2; i++) {
        GpuException lost =
            assertSays(GpuException.class, "", () -> add.launch(1, heap, heap, mirrored, -1));
        assertEquals(Reason.DEVICE_LOST, lost.reason());
      }
      assertEquals(List.of(1, 2), List.of(heap[0], mirrored.get(0)));
      assertSays(IllegalStateException.class, "device-lost", () -> onlyThere.get(0));
    }
    Keys.assertSorts(Reason.DEVICE_LOST, int.class, 5000);
    assertEquals(5000, IntStream.range(0, 5000).parallel().map(i -> 1).sum());
    assertEquals(Reason.DEVICE_LOST, Gpu.lastDecision().orElseThrow().reason());
    assertEquals("sum", Gpu.lastDecision().orElseThrow().operation());
    assertSays(GpuException.class, "device-lost", () -> GpuKernel.compile(ADD, "add"));
  }

  @ParameterizedTest
  @EnumSource
  void blocksShareMemory(Backend backend) throws Exception {
    String source =
        """
        extern "C" __global__ void reverse(int* values, int n) {
          extern __shared__ int copy[];
          for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = values[i];
          __syncthreads();
          for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = copy[n - 1 - i];
        }""";
    backend
        .jvm(ENABLED)
        .run(
            () -> {
              try (GpuKernel reverse = GpuKernel.compile(source, "reverse")) {
                // The second is more than a block gets without asking.
                for (int n : new int[] {1000, 15_000}) {
                  int[] values = IntStream.range(0, n).toArray();
                  reverse.launch(Grid.blocks(1).threads(256).sharedBytes(4 * n), values, n);
                  assertArrayEquals(IntStream.range(0, n).map(i -> n - 1 - i).toArray(), values);
                }
              }
            });
  }

  @Test
  void badNamesAndGridsAreRefused() {
    assertRefused("plain name", () -> GpuKernel.compile(ADD, "add)>(); //"));
    assertRefused("NUL at index 1", () -> GpuKernel.compile(" \0", "add"));
    assertRefused("blocks in x, not 0", () -> Grid.blocks(0));
    assertRefused("65535 blocks in y", () -> Grid.blocks(1, 65_536));
    assertRefused("dimensions", () -> Grid.blocks(1, 1, 1, 1));
    assertRefused("64 threads in z", () -> Grid.blocks(1).threads(1, 1, 65));
    assertRefused("shared bytes", () -> Grid.blocks(1).sharedBytes(-1));
  }

  private static void assertUnavailable(Reason reason, String cure) {
    assertEquals(
        reason, assertSays(GpuException.class, cure, () -> GpuKernel.compile(ADD, "add")).reason());
  }

  @Test
  void whatIsMissingIsNamedWithItsCure() throws Exception {
    assertUnavailable(Reason.DISABLED, ENABLED);
    new ChildJvm()
        .env("LD_LIBRARY_PATH", ChildJvm.BUILD + "/lib/old-driver")
        .with(ENABLED)
        .run(() -> assertUnavailable(Reason.OLD_DRIVER, "update the driver"));
    Backend.HOST
        .jvm(ENABLED)
        .env("PATH", "/nonexistent")
        .env("XDG_CACHE_HOME", "/dev/null")
        .run(() -> assertUnavailable(Reason.NO_COMPILER, "g++"));
  }
}
