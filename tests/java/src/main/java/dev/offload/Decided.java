package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Checks that a call makes exactly one decision, and which. */
final class Decided {
  private Decided() {}

  static <T> T get(Reason reason, Supplier<T> call) {
    long before = AgentFixture.decisions();
    T result = call.get();
    assertEquals(1, AgentFixture.decisions() - before, "decisions");
    assertEquals(reason, last().reason(), last()::toString);
    return result;
  }

  static void run(Reason reason, Runnable call) {
    get(
        reason,
        () -> {
          call.run();
          return reason;
        });
  }

  /** Checks that {@code setAll} has this reason, and gives what the JVM gives afterwards. */
  static void setAll(Reason reason, int count, IntUnaryOperator function) {
    int[] actual = new int[count];
    run(reason, () -> GpuArrays.setAll(actual, function));
    assertArrayEquals(IntStream.range(0, count).map(function).toArray(), actual);
  }

  static void assertDetailHas(String... parts) {
    for (String part : parts) {
      assertTrue(last().detail().contains(part), () -> part + " is not in " + last());
    }
  }

  static void never(Runnable call) {
    long before = AgentFixture.decisions();
    call.run();
    assertEquals(before, AgentFixture.decisions(), "decisions");
  }

  static Decision last() {
    return Gpu.lastDecision().orElseThrow();
  }
}
