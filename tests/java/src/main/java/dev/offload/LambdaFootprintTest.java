package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call with lambdas takes of the program's heap, the host's memory and its own stack. */
class LambdaFootprintTest extends AgentFixture {
  private static final class Cell {
    int value;
  }

  private static Cell[] cells(int count) {
    Cell[] cells = new Cell[count];
    Arrays.setAll(cells, i -> new Cell());
    return cells;
  }

  private static void number(Cell[] cells) {
    GpuArrays.forEach(cells.length, i -> cells[i].value = i);
    assertEquals(cells.length - 1, cells[cells.length - 1].value);
  }

  @ParameterizedTest
  @EnumSource
  void nothingOutlivesItsCall(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enable=all", AGENT, "-Xmx64m")
        .run(
            () -> {
              // Calls end while the library loads, while they are translated, and afterwards.
              for (int millis = 0; millis < 60; millis += 3) {
                WeakReference<?> array = fillAndDrop(millis);
                assertTrue(ForkJoinPool.commonPool().awaitQuiescence(1, TimeUnit.MINUTES));
                collectOnce();
                assertNull(array.get(), "after " + millis + " ms");
              }
              assertTrue(Engine.loaded());
            });
  }

  /**
   * Before JDK 21, a request is ignored while a thread inflates, as one that unpacks a jar does.
   */
  private static void collectOnce() {
    WeakReference<?> garbage = new WeakReference<>(new Object());
    do {
      System.gc();
    } while (!garbage.refersTo(null));
  }

  private static WeakReference<?> fillAndDrop(int millis) {
    double[] array = new double[2000];
    Cell[] cells = cells(20_000);
    // The time of a lone slow element would not count.
    int apart = array.length / Runtime.getRuntime().availableProcessors();
    IntStream.range(0, array.length)
        .parallel()
        .forEach(
            i -> {
              spinIf(i % apart == 0, millis);
              array[i] = Math.pow(i, 0.3) + Math.tan(cells[i].value);
            });
    return new WeakReference<>(array);
  }

  @ParameterizedTest
  @EnumSource
  void theListOfACallsObjectsCountsAgainstTheCap(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=elementwise", "-Dgpu.pinned=24m")
        .run(
            () -> {
              for (int round = 0; round < 3; round++) {
                Decided.run(Reason.HOST_MEMORY, () -> number(cells(2_000_000)));
                Decided.assertDetailHas("objects", "gpu.pinned");
                Decided.run(Reason.ENFORCED, () -> number(cells(30_000)));
              }
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dgpu.enable=elementwise", "-Dgpu.enforce=elementwise"})
  @OnOneJdk
  void withNoGpuNothingIsTranslated(String setting) throws Exception {
    new ChildJvm()
        .env("LD_LIBRARY_PATH", ChildJvm.BUILD + "/lib/old-driver")
        .with(setting, "--add-opens=java.base/java.lang=ALL-UNNAMED")
        .run(
            () -> {
              Cell[] cells = cells(100_000);
              do {
                // Translating this would load the class.
                GpuArrays.forEach(
                    cells.length, i -> cells[i].value = cells[i].value < 0 ? Unused.value : i);
              } while (Decided.last().reason() != Reason.OLD_DRIVER);
              var loaded = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
              loaded.setAccessible(true);
              assertNull(
                  loaded.invoke(
                      ClassLoader.getSystemClassLoader(),
                      LambdaFootprintTest.class.getName() + "$Unused"));
            });
  }

  private static final class Unused {
    static int value;
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private static void onSmallStack(Runnable body) throws Exception {
    FutureTask<?> task = new FutureTask<>(body, null);
    new Thread(null, task, "small", 180 << 10).start();
    task.get();
  }

  @ParameterizedTest
  @EnumSource
  void aSmallStackIsEnough(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=all", "-Xcheck:jni")
        .run(
            () -> {
              IntUnaryOperator nested = new MadeClass("Nested", "Nested.java").chain(38, 1, 0);
              onSmallStack(
                  () -> {
                    Decided.setAll(Reason.ENFORCED, 2000, i -> gcd(i, 720_720));
                    Decided.setAll(Reason.ENFORCED, 2000, nested);
                    int[] keys = {3, 1, 2};
                    Decided.run(Reason.ENFORCED, () -> GpuArrays.sort(keys));
                    assertArrayEquals(new int[] {1, 2, 3}, keys);
                  });
            });
  }

  /** NVRTC itself compiles it, with or without a GPU. */
  @Test
  void soItIsForOneLongExpression() throws Exception {
    new ChildJvm()
        .with("-Dgpu.explain", "-Dgpu.cache=off")
        .run(
            () -> {
              IntUnaryOperator sum = new MadeClass("Sum", "Sum.java").sumOfProducts(1500);
              onSmallStack(() -> Decided.setAll(Reason.EXPLAINED, 2000, sum));
            });
  }

  /** A translation that asked for a class from another thread would wait here for ever. */
  @Test
  void theCallerMayHoldItsClassLoadersLock() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.enforce=elementwise")
        .run(
            () -> {
              MadeClass loader = new MadeClass("Held", "Held.java");
              IntUnaryOperator function = loader.callOf("java/lang/Integer", "reverse");
              synchronized (loader) {
                GpuArrays.setAll(new int[1], function);
              }
              assertEquals(Reason.ENFORCED, Decided.last().reason());
              Decided.setAll(Reason.ENFORCED, 100, function);
            });
  }
}
