package dev.offload;

import dev.offload.Keeping.Kind;
import java.util.function.IntConsumer;

/** Injects faults into a loop whose results are on the card. */
final class DeferredFaults {
  private static final int STEPS = 10;

  private final Keeping keeping;
  private final Simulation expected = Simulation.after(DeferredFaults::loop);

  DeferredFaults(Keeping keeping) {
    this.keeping = keeping;
  }

  private static void loop(Simulation simulation) {
    for (int step = 0; step < STEPS; step++) {
      simulation.step();
      if (step % 4 == 3 && simulation.residual(-1) == 0) {
        break;
      }
    }
  }

  /** Checks the loop's outcome, and returns whether it had that many operations. */
  boolean survives(IntConsumer fault, int operation) {
    // This also outlasts any back-off, and keeps faults from coming in a row.
    keeping.assertStays(
        Kind.RESULT,
        "before a fault at " + operation,
        () -> Simulation.downloadsLittle(DeferredFaults::loop, expected, "no fault"));
    Simulation actual = new Simulation(true);
    fault.accept(operation);
    loop(actual);
    boolean fired = TestDevice.faultFired();
    TestDevice.failAt(0, false);
    actual.assertSameAs(expected, "a fault at operation " + operation);
    return fired;
  }

  /** Returns the last operation that failed, or 0. */
  int inTurn(int stride) {
    int operation = stride;
    while (survives(at -> TestDevice.failAt(at, false), operation)) {
      operation += stride;
    }
    return operation - stride;
  }
}
