package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Keeping.Heap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A fault while results are only on the card loses nothing, and applies each step once. */
@OnOneJdk
class DeferredFaultsTest {
  /** One for each of the loop's calls. */
  private static final int FEWEST_OPERATIONS = 22;

  /** Of the way through the loop's operations. The last lie in its write-back. */
  private static final int[] PERCENTS = {35, 70, 97};

  @ParameterizedTest
  @EnumSource
  void atEachOperationAndForGoodAtSome(Backend backend) throws Exception {
    Keeping usual = Keeping.on(Heap.G1);
    String output =
        usual
            .jvm(backend)
            .run(() -> System.out.println("last=" + new DeferredFaults(usual).inTurn(1)));
    int operations = Integer.parseInt(output.replaceAll("(?s).*last=(\\d+).*", "$1"));
    assertTrue(operations > FEWEST_OPERATIONS, output);

    // Each of these ends the GPU for its JVM. The heaps take turns.
    List<Heap> heaps = Stream.of(Heap.values()).filter(Heap::isAvailable).toList();
    int turn = 0;
    for (boolean fatal : new boolean[] {true, false}) {
      for (int percent : PERCENTS) {
        Keeping keeping = Keeping.on(heaps.get(turn++ % heaps.size()));
        int operation = operations * percent / 100;
        keeping.jvm(backend).run(() -> failForGood(keeping, operation, fatal));
      }
    }
  }

  private static void failForGood(Keeping keeping, int latest, boolean fatal) {
    DeferredFaults faults = new DeferredFaults(keeping);
    // The count of operations varies a little with the heap, and from run to run.
    int operation = latest;
    while (!faults.survives(
        fatal ? at -> TestDevice.failAt(at, true) : TestDevice::failFrom, operation)) {
      operation -= 3;
      assertTrue(operation > 0, "no fault has fired");
    }
    Simulation later = new Simulation(true);
    later.run(3);
    later.assertSameAs(Simulation.after(simulation -> simulation.run(3)), "after the fault");
    if (fatal) {
      assertEquals(Reason.DEVICE_LOST, Decided.last().reason());
    }
  }
}
