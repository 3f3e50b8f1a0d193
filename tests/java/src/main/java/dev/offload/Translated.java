package dev.offload;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Checks what becomes of lambdas in a child JVM whose calls are enforced. */
final class Translated {
  static final int COUNT = 100;

  private Translated() {}

  /** The scenario must print nothing. */
  static void in(Backend backend, ChildJvm.Scenario scenario) throws Exception {
    assertEquals(
        "", backend.jvm(AgentFixture.AGENT, "-Dgpu.enforce=all", "-Xcheck:jni").run(scenario));
  }

  /** Each runs on the GPU, with the JVM's results. */
  static void same(IntToLongFunction... functions) {
    assertAll(
        IntStream.range(0, functions.length)
            .mapToObj(
                nth ->
                    () -> {
                      try {
                        run(Reason.ENFORCED, functions[nth]);
                      } catch (AssertionError e) {
                        throw new AssertionError("function " + nth + ": " + e.getMessage(), e);
                      }
                    }));
  }

  /** It stays on the JVM, and the reason has these parts. */
  static void refused(IntToLongFunction function, String... parts) {
    Decided.run(Reason.UNTRANSLATABLE, () -> GpuArrays.setAll(new long[COUNT], function));
    Decided.assertDetailHas(parts);
  }

  /** It starts on the GPU, and the caller gets the JVM's exception. */
  static void throwing(Class<? extends Throwable> type, IntToLongFunction function) {
    Decided.run(
        Reason.TRAP, () -> assertThrows(type, () -> GpuArrays.setAll(new long[COUNT], function)));
  }

  static void run(Reason reason, IntToLongFunction function) {
    long[] expected = IntStream.range(0, COUNT).mapToLong(function).toArray();
    long[] actual = new long[COUNT];
    Decided.run(reason, () -> GpuArrays.setAll(actual, function));
    assertArrayEquals(expected, actual);
  }

  /** Runs a parallel stream over so many indices on the GPU. */
  static void forEach(int count, IntConsumer action) {
    Decided.run(Reason.ENFORCED, () -> IntStream.range(0, count).parallel().forEach(action));
  }

  static long bits(double value) {
    return Double.doubleToLongBits(value);
  }
}
