package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Sixteen threads make every kind of call while faults are injected, until a last fault loses the
 * device under them. Every result is checked. {@code OFFLOAD_SOAK_SECONDS} sets the length.
 */
class SoakTest {
  private static final int THREADS = 16;
  private static final int MOST_REPEATS = 20;

  /** Enough that three faults never meet, which would lose the device early. */
  private static final int GPU_CALLS_BETWEEN_FAULTS = 2 * THREADS;

  private static final Set<Reason> TROUBLES =
      EnumSet.of(Reason.DEVICE_FAULT, Reason.DEVICE_MEMORY, Reason.DEVICE_LOST);

  private static final LongAdder calls = new LongAdder();
  private static final LongAdder elements = new LongAdder();
  private static final LongAdder joined = new LongAdder();
  private static volatile boolean over;

  /** The caps are low enough that callers compete for memory, and some sorts run in pieces. */
  @ParameterizedTest
  @CsvSource({
    "HOST,enforce,5,16,36m",
    "HOST,enable,2,16,36m",
    "CUDA,enforce,180,24,512m",
    "CUDA,enable,10,22,512m"
  })
  void everyResultIsRight(Backend backend, String mode, int usualSeconds, int sizeBits, String cap)
      throws Exception {
    String asked = System.getenv("OFFLOAD_SOAK_SECONDS");
    int seconds = asked == null ? usualSeconds : Integer.parseInt(asked.strip());
    boolean enforced = mode.equals("enforce");
    String output =
        backend
            .jvmWithFaults(AgentFixture.AGENT, "-Dgpu." + mode + "=all", "-Dgpu.memory=" + cap)
            .with(SlowJvm.options())
            .with("-XX:MaxRAMPercentage=50")
            .lasting(Duration.ofSeconds(seconds))
            .run(() -> soak(seconds, sizeBits, enforced));
    List<String> messages = AgentFixture.messages(output);
    assertTrue(messages.stream().allMatch(line -> line.contains("device-lost")), output);
    assertTrue(messages.size() == 1 || (!enforced && messages.isEmpty()), output);
    System.out.println(backend + ", " + mode + ": " + output.lines().reduce("", (a, last) -> last));
  }

  private static void soak(int seconds, int sizeBits, boolean enforced) throws Exception {
    if (enforced) {
      // So that the seconds do not go on compiling.
      Stream.of(MixedCall.values())
          .parallel()
          .forEach(kind -> kind.assertRuns(kind.whenEnforced(), 1000));
    }
    long before = AgentFixture.decisions();
    List<Thread> callers =
        IntStream.range(0, THREADS)
            .mapToObj(
                seed ->
                    new Thread(
                        seed == 0
                            ? SoakTest::keepJoining
                            : () -> keepCalling(seed, sizeBits, enforced)))
            .toList();
    callers.forEach(Thread::start);
    int faults = injectFaults(System.nanoTime() + seconds * 1_000_000_000L, enforced);

    assertEquals(0, Gpu.callCount(Reason.DEVICE_LOST));
    TestDevice.failAt(1, true);
    while (enforced && Gpu.callCount(Reason.DEVICE_LOST) < 4 * THREADS) {
      Thread.sleep(1);
    }
    over = true;
    for (Thread caller : callers) {
      caller.join();
    }
    assertEquals(calls.sum(), AgentFixture.decisions() - before);
    System.out.printf(
        "%d s, %d calls, %d joined, %d elements, %d faults, %s%n",
        seconds,
        calls.sum(),
        joined.sum(),
        elements.sum(),
        faults,
        Gpu.metrics().getCallsByReason());
  }

  /** Returns how many fired. Under the cost model the host test device may get no call at all. */
  private static int injectFaults(long deadline, boolean untilOneIsFelt) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    int faults = 0;
    long due = 0;
    boolean armed = false;
    while (System.nanoTime() < deadline
        || (untilOneIsFelt && (Gpu.callCount(Reason.DEVICE_FAULT) == 0 || joined.sum() == 0))) {
      long onGpu = Gpu.metrics().getGpuCalls();
      if (armed && TestDevice.faultFired()) {
        armed = false;
        faults++;
        due = onGpu + GPU_CALLS_BETWEEN_FAULTS;
      } else if (!armed && onGpu > due) {
        TestDevice.failAt(1 + random.nextInt(200), false);
        armed = true;
      }
      Thread.sleep(2);
    }
    return faults;
  }

  private static void keepJoining() {
    int count = 100_000;
    while (!over) {
      long start = System.nanoTime();
      SlowJvm.runWithOneTrap(count);
      joined.add(Decided.last().ranOnGpu() ? 1 : 0);
      calls.increment();
      elements.add(count);
      // No GPU joins a short call, and the JVM's speed depends on the host.
      if (!Decided.last().ranOnGpu() && System.nanoTime() - start < 1e9) {
        count *= 2;
      }
    }
  }

  private static void keepCalling(int seed, int sizeBits, boolean enforced) {
    SplittableRandom random = new SplittableRandom(seed);
    while (!over) {
      MixedCall kind = MixedCall.values()[random.nextInt(MixedCall.values().length)];
      // Mostly small, since checking a large call takes far longer than making it.
      int count = (int) Math.pow(2, 10 + (sizeBits - 10) * Math.pow(random.nextDouble(), 4));
      Runnable call = kind.prepare(count, random);
      for (int left = 1 + random.nextInt(MOST_REPEATS); left > 0 && !over; left--) {
        call.run();
        Decision decision = Decided.last();
        assertEquals(count, decision.elements(), decision::toString);
        assertTrue(
            !enforced
                || decision.reason() == kind.whenEnforced()
                || TROUBLES.contains(decision.reason())
                || decision.detail().contains("a shard that went back"),
            () -> kind + ": " + decision);
        calls.increment();
        elements.add(count);
      }
    }
  }
}
