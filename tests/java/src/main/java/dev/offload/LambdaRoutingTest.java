package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which calls with lambdas reach the native library, and what is said of them. */
class LambdaRoutingTest extends AgentFixture {
  private static void increment(int[] a) {
    GpuArrays.map(a, a, x -> x + 1);
  }

  @Test
  void theLibraryLoadsOnlyBehindALongCall() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=elementwise")
        .run(
            () -> {
              Decided.run(Reason.TOO_SMALL, () -> increment(new int[999]));
              assertFalse(Engine.loaded());
              WeakReference<int[]> array = runUntilLoaded();
              await(
                  () -> {
                    System.gc();
                    return array.get() == null;
                  });
              await(
                  () ->
                      Thread.getAllStackTraces().keySet().stream()
                          .noneMatch(thread -> thread.getName().equals("offload-watcher")));

              int[] small = new int[1000];
              await(
                  () -> {
                    increment(small);
                    return Decided.last().detail().equals("the JVM is faster");
                  });
            });
  }

  private static WeakReference<int[]> runUntilLoaded() throws ReflectiveOperationException {
    int[] array = new int[1000];
    IntConsumer action =
        i -> {
          await(() -> i > 0 || loaderWaits());
          array[i]++;
        };
    // The load must outlast the call: a loaded library gives the call a reason of its own.
    var loadLock = Engine.class.getDeclaredField("LOCK");
    loadLock.setAccessible(true);
    synchronized (loadLock.get(null)) {
      Decided.run(Reason.WARMING_UP, () -> GpuArrays.forEach(array.length, action));
    }
    await(Engine::loaded);
    assertEquals(1000, IntStream.of(array).sum());
    return new WeakReference<>(array);
  }

  private static boolean loaderWaits() {
    return Thread.getAllStackTraces().values().stream()
        .filter(stack -> stack.length > 0)
        .anyMatch(stack -> stack[0].toString().contains("Engine.load("));
  }

  @Test
  void aFewIndicesAreConsideredOnceTheyProveHeavy() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=elementwise")
        .run(
            () -> {
              IntConsumer heavy =
                  i -> {
                    long start = System.nanoTime();
                    await(() -> i > 0 || System.nanoTime() - start > 110e6);
                  };
              Decided.run(Reason.TOO_SMALL, () -> GpuArrays.forEach(300, heavy));
              GpuArrays.forEach(300, heavy);
              assertNotEquals(Reason.TOO_SMALL, Decided.last().reason());
              Decided.run(Reason.TOO_SMALL, () -> GpuArrays.forEach(20, heavy));
              IntUnaryOperator heavyValue =
                  i -> {
                    heavy.accept(i);
                    return i;
                  };
              Decided.run(Reason.TOO_SMALL, () -> GpuArrays.setAll(new int[300], heavyValue));
              GpuArrays.setAll(new int[300], heavyValue);
              assertNotEquals(Reason.TOO_SMALL, Decided.last().reason());
              for (int call = 0; call < 3; call++) {
                Decided.run(Reason.TOO_SMALL, () -> GpuArrays.forEach(300, i -> {}));
              }
            });
  }

  /** Most of them skip the router. */
  @Test
  void eachShortStreamHasItsResultItsExceptionAndOneDecision() throws Exception {
    Backend.HOST
        .jvm(AGENT, "-Dgpu.enable=streams")
        .run(
            () -> {
              for (int call = 0; call < 3000; call++) {
                int count = (call % 500 < 250 ? 100 : 2000) - call % 3;
                int divisor = call % 7;
                IntStream ones =
                    IntStream.range(0, count)
                        .parallel()
                        .map(i -> 7 / (7 * divisor / Math.max(divisor, 1)));
                long before = decisions();
                if (divisor == 0) {
                  assertThrows(ArithmeticException.class, ones::sum);
                } else {
                  assertEquals(count, ones.sum());
                }
                assertEquals(1, decisions() - before);
                assertEquals(count, Decided.last().elements());
                assertEquals("sum", Decided.last().operation());
                assertTrue(count < 1000 || Decided.last().reason() != Reason.TOO_SMALL);
              }
            });
  }

  @Test
  void shortCallsAddUpUntilTheirSiteIsTranslated() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enable=elementwise")
        .run(
            () -> {
              await(
                  () -> {
                    GpuArrays.forEach(20_000, i -> System.out.flush());
                    return Decided.last().reason() != Reason.WARMING_UP;
                  });
              assertEquals(Reason.UNTRANSLATABLE, Decided.last().reason());
            });
  }

  @Test
  void soDoShortStreamsWhoseDecisionIsRepeated() throws Exception {
    Backend.HOST
        .jvm(AGENT, "-Dgpu.enable=streams")
        .run(
            () -> {
              await(
                  () -> {
                    for (int call = 0; call < 50; call++) {
                      IntStream.range(0, 10_000).parallel().forEach(i -> System.out.flush());
                    }
                    return Decided.last().reason() == Reason.UNTRANSLATABLE;
                  });
              assertEquals(10_000, Decided.last().elements());
            });
  }

  @ParameterizedTest
  @EnumSource
  void aThresholdDecidesAndTheTraceSaysSo(Backend backend) throws Exception {
    backend
        .jvm(
            AGENT,
            "-Dgpu.enable=all",
            "-Dgpu.disable=streams",
            "-Dgpu.threshold=5000",
            traceOption())
        .run(
            () -> {
              for (int length : new int[] {999, 4999, 5000}) {
                int[] a = new int[length];
                increment(a);
                Decided.never(() -> assertEquals(length, IntStream.of(a).parallel().sum()));
              }
              assertThrows(
                  ArithmeticException.class, () -> GpuArrays.setAll(new int[5000], i -> 1 / i));
              assertTrue(Gpu.warmUp());
            });
    assertEquals(
        List.of(
            "map 4999 cpu below-threshold false",
            "map 5000 gpu above-threshold true",
            "setAll 5000 cpu trap true"),
        traced("op", "n", "ran", "reason", "translated"));
    assertTrue(traced("site").get(0).startsWith("dev.offload.LambdaRoutingTest.increment:"));
  }

  /** With the host's compiler, and with the library that ships but no GPU. */
  @Test
  void explainNeedsNoGpuAndNamesEachSiteOnce() throws Exception {
    for (ChildJvm jvm :
        List.of(Backend.HOST.jvm(), new ChildJvm().env("CUDA_VISIBLE_DEVICES", ""))) {
      String output =
          jvm.with(AGENT, "-Dgpu.explain", traceOption())
              .run(
                  () -> {
                    for (int round = 0; round < 2; round++) {
                      assertEquals(
                          2999, IntStream.range(0, 3000).parallel().map(i -> i / 2999 * i).sum());
                      GpuArrays.forEach(3000, i -> System.out.flush());
                      assertNotHooked();
                      Gpu.warmUp(); // A failure here does not end the explanations.
                    }
                  });
      List<String> lines = traced("op", "ran", "translated");
      assertEquals(
          List.of("sum cpu true", "forEach cpu false", "sum cpu true", "forEach cpu false"), lines);
      assertTrue(List.of("explained", "no-compiler").contains(traced("reason").get(2)), output);
      assertEquals("untranslatable", traced("reason").get(3));
      assertEquals(
          2, messages(output).stream().filter(line -> line.contains(" ms: ")).count(), output);
    }
  }
}
