package dev.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import app.OtherAgent;
import dev.offload.Keeping.Heap;
import dev.offload.Keeping.Kind;
import dev.offload.RacedLoop.Race;
import java.lang.instrument.ClassDefinition;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.logging.Logger;
import javax.management.NotificationEmitter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nothing outside a loop's own code makes it lose the results that it has left on the card. */
class InterferenceTest extends AgentFixture {
  private static final int ROUNDS = 15;

  /** Keeps a callback from the collector. */
  static Object registered;

  private interface Turn {
    void take(int number) throws Exception;
  }

  /** Runs `work` while a thread of that name takes turn after turn. */
  private static void beside(String name, Turn turn, Runnable work) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    FutureTask<Void> turns =
        new FutureTask<>(
            () -> {
              for (int number = 0; !done.get(); number++) {
                turn.take(number);
              }
              return null;
            });
    Thread thread = new Thread(turns, name);
    thread.setDaemon(true);
    thread.start();
    work.run();
    done.set(true);
    turns.get();
    thread.join();
  }

  @ParameterizedTest
  @EnumSource
  void races(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping.jvm(backend).run(() -> race(keeping));
  }

  private static void race(Keeping keeping) throws Exception {
    RacedLoop loop = new RacedLoop();
    for (Race race : loop.races()) {
      keeping.assertStays(Kind.RESULT, "alone", () -> loop.downloadsLittle(race.place()));
      beside(
          "slider",
          turn -> {
            race.change().accept(turn);
            LockSupport.parkNanos(1);
          },
          () -> repeat(() -> assertFalse(loop.downloadsLittle(race.place()))));
      String why = Decided.last().detail();
      assertTrue(why.matches(".*other thread.*") || !keeping.keeps(Kind.RESULT), why);
    }
  }

  private static void repeat(Runnable round) {
    for (int count = 0; count < ROUNDS; count++) {
      round.run();
    }
  }

  /** As a signal's handler and the shutdown hooks do, they come from a thread of the JVM's. */
  @ParameterizedTest
  @EnumSource
  void threadsThatStartDuringALoop(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping.jvm(backend).run(() -> raceFromNewThreads(keeping));
  }

  private static void raceFromNewThreads(Keeping keeping) throws Exception {
    RacedLoop loop = new RacedLoop();
    Race race = loop.races().get(0);
    keeping.assertStays(Kind.RESULT, "alone", () -> loop.downloadsLittle(race.place()));
    beside(
        "Signal Dispatcher",
        turn -> {
          new Thread(() -> race.change().accept(turn), "SIGINT handler").start();
          LockSupport.parkNanos(2_000_000);
        },
        () -> repeat(() -> repeat(() -> loop.downloadsLittle(race.place()))));
  }

  /** Code of the program's that a thread of the JDK's may run at any time. */
  enum Callback {
    CLEANER(Cleaner::create),
    FINALIZER(
        () ->
            new Object() {
              @Override
              @SuppressWarnings({"deprecation", "removal", "Finalize"})
              protected void finalize() {
                Thread.onSpinWait();
              }
            }),
    JMX_LISTENER(
        () -> {
          NotificationEmitter memory = (NotificationEmitter) ManagementFactory.getMemoryMXBean();
          memory.addNotificationListener((notice, token) -> {}, null, null);
          return memory;
        });

    @SuppressWarnings("ImmutableEnumChecker")
    private final Supplier<Object> register;

    Callback(Supplier<Object> register) {
      this.register = register;
    }
  }

  @ParameterizedTest
  @EnumSource
  void callbacksCountAsThreads(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    for (Callback callback : Callback.values()) {
      keeping
          .jvm(backend)
          .run(
              () -> {
                RacedLoop loop = new RacedLoop();
                IntSupplier place = loop.races().get(0).place();
                keeping.assertStays(Kind.RESULT, "alone", () -> loop.downloadsLittle(place));
                registered = callback.register.get();
                repeat(() -> assertFalse(loop.downloadsLittle(place), callback.name()));
              });
    }
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aLoggerMayChangeTheLoop(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping.jvm(backend, "-Dgpu.verbose=true").run(() -> raceFromALogger(keeping));
  }

  private static void raceFromALogger(Keeping keeping) {
    RacedLoop loop = new RacedLoop();
    Race race = loop.races().get(0);
    AtomicInteger lines = new AtomicInteger();
    Logger.getLogger("")
        .getHandlers()[0]
        .setFilter(
            line -> {
              race.change().accept(lines.incrementAndGet());
              return false;
            });
    keeping.assertStays(Kind.RESULT, "logged", () -> loop.downloadsLittle(race.place()));
    assertTrue(lines.get() > 0);
  }

  static final class Probe {
    static final int PLACE = 33_333;

    private Probe() {}

    static int place() {
      return PLACE;
    }
  }

  @ParameterizedTest
  @EnumSource
  void redefinitions(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping
        .jvm(backend, "-javaagent:" + jarOf(OtherAgent.class))
        .run(() -> redefineTheProbe(keeping));
  }

  private static String textOf(int constant) {
    return new String(ByteBuffer.allocate(Integer.BYTES).putInt(constant).array(), ISO_8859_1);
  }

  private static void redefineTheProbe(Keeping keeping) throws Exception {
    String original = new String(classFile(Probe.class), ISO_8859_1);
    RacedLoop loop = new RacedLoop();
    Runnable stays =
        () -> keeping.assertStays(Kind.RESULT, "probed", () -> loop.downloadsLittle(Probe::place));
    stays.run();
    beside(
        "Attach Listener",
        turn -> {
          String changed = original.replace(textOf(Probe.PLACE), textOf(Probe.PLACE + turn % 9));
          OtherAgent.instrumentation.redefineClasses(
              new ClassDefinition(Probe.class, changed.getBytes(ISO_8859_1)));
          LockSupport.parkNanos(10_000_000);
        },
        () -> repeat(() -> repeat(() -> loop.downloadsLittle(Probe::place))));
    stays.run();
  }

  /** This collector's survivor space counts as free, though nothing can be made there. */
  @ParameterizedTest
  @EnumSource
  void aHeapThatFillsBetweenTwoCalls(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.PARALLEL);
    keeping
        .jvm(backend, "-Xms192m", "-Xmn96m", "-XX:InitialSurvivorRatio=3")
        .with("-XX:-UseAdaptiveSizePolicy", "-XX:-UseGCOverheadLimit")
        .run(() -> keeping.assertStays(Kind.RESULT, "a full heap", InterferenceTest::fillTheHeap));
  }

  private static Object[] link(Object[] next) {
    return new Object[] {next, new long[8000]};
  }

  /** Checks the state at the error, and says whether the results had stayed until then. */
  private static boolean fillTheHeap() {
    Object[] chain = null;
    try {
      while (true) {
        chain = link(chain);
      }
    } catch (OutOfMemoryError expected) {
      // The survivor space, and a few MB.
      for (int dropped = 0; dropped < 600; dropped++) {
        chain = (Object[]) chain[0];
      }
    }
    SteadyLoop actual = new SteadyLoop(true);
    long calls = Gpu.callCount(Reason.ENFORCED);
    long bytes = Gpu.metrics().getBytesDownloaded();
    int steps = 0;
    boolean isBetweenCalls = false;
    try {
      for (; ; steps++) {
        actual.sweep();
        isBetweenCalls = true;
        chain = link(chain);
        isBetweenCalls = false;
        actual.poke(steps);
      }
    } catch (OutOfMemoryError e) {
      chain = null;
    }
    if (!isBetweenCalls) {
      return false;
    }
    SteadyLoop expected = new SteadyLoop(false);
    expected.run(steps);
    expected.sweep();
    actual.assertSameAs(expected);
    // The JVM's own calls would download nothing too.
    return Gpu.callCount(Reason.ENFORCED) - calls == 2L * (steps + 1)
        && Gpu.metrics().getBytesDownloaded() - bytes < steps * SteadyLoop.STEP_BYTES / 2;
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aDebugger(Backend backend) throws Exception {
    assumeTrue(ModuleLayer.boot().findModule("jdk.jdwp.agent").isPresent());
    Keeping keeping = Keeping.on(Heap.G1);
    keeping
        .jvm(backend, "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0")
        .run(
            () -> {
              repeat(() -> assertFalse(SteadyLoop.downloadsLittle()));
              assertEquals(
                  keeping.keeps(Kind.RESULT), Decided.last().detail().contains("a debugger"));
            });
  }

  @ParameterizedTest
  @EnumSource
  void aThreadThatPaintsSeesTheGridMove(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping.jvm(backend).run(() -> paint(keeping));
  }

  private static void paint(Keeping keeping) {
    SteadyLoop loop = new SteadyLoop(true);
    // A flag to stop it would itself bring the results down.
    Thread endless = new Thread(() -> loop.run(Integer.MAX_VALUE));
    endless.setDaemon(true);
    endless.start();
    keeping.assertStays(Kind.RESULT_BESIDE_THREADS, "endless", () -> movesWithFewDownloads(loop));
  }

  private static boolean movesWithFewDownloads(SteadyLoop loop) {
    long calls = Gpu.callCount(Reason.ENFORCED);
    long bytes = Gpu.metrics().getBytesDownloaded();
    Set<Integer> seen = new HashSet<>();
    await(
        () -> {
          seen.add(loop.flat[loop.flat.length / 3]);
          return seen.size() > 6 && Gpu.callCount(Reason.ENFORCED) > calls + 40;
        });
    long written = (Gpu.callCount(Reason.ENFORCED) - calls) * SteadyLoop.STEP_BYTES / 2;
    return Gpu.metrics().getBytesDownloaded() - bytes < written / 2;
  }
}
