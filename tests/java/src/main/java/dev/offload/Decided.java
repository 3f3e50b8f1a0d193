package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.Supplier;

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

  static void never(Runnable call) {
    long before = AgentFixture.decisions();
    call.run();
    assertEquals(before, AgentFixture.decisions(), "decisions");
  }

  static Decision last() {
    return Gpu.lastDecision().orElseThrow();
  }
}
