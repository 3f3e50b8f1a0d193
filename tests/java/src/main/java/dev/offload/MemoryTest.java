package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Memory outside the Java heap: what is held, and what happens when there is too little. */
class MemoryTest extends AgentFixture {
  private static final int MIB = 1 << 20;
  private static final int CALLS = 10_000;

  private record Held(long device, long pinned, long resident, long threads, long files) {
    static Held now() throws IOException {
      long pages = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", 3)[1]);
      return new Held(
          Gpu.metrics().getDevicePoolBytes(),
          Gpu.metrics().getPinnedPoolBytes(),
          4096 * pages,
          entriesIn("/proc/self/task"),
          entriesIn("/proc/self/fd"));
    }

    private static long entriesIn(String folder) throws IOException {
      try (Stream<Path> entries = Files.list(Path.of(folder))) {
        return entries.count();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void itLevelsOffAndIsGivenBackWhenIdle(Backend backend) throws Exception {
    // A heap of fixed size and only the quick JIT, so that any growth is Offload's.
    ChildJvm jvm =
        backend.jvm(AGENT, "-Dgpu.enforce=all", "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
    jvm.with("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    // Or the JVM's own threads open cgroup files now and then, and one may be counted.
    jvm.with("-XX:-UseContainerSupport");
    Keeping keeping = Keeping.on(Keeping.Heap.SERIAL);
    System.out.print(backend + ": " + jvm.run(() -> callAndThenRest(keeping)));
  }

  private static void callAndThenRest(Keeping keeping) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    List<Runnable> calls = new ArrayList<>();
    for (MixedCall kind : MixedCall.values()) {
      for (int count : new int[] {1000, 1777, 2500, 4100, 9000}) {
        Runnable call = kind.prepare(count, random);
        calls.add(() -> Decided.run(kind.whenEnforced(), call));
      }
    }
    calls.forEach(Runnable::run);
    List<Held> samples = new ArrayList<>();
    for (int call = 1; call <= CALLS; call++) {
      if (call % 500 == 1) {
        MixedCall.RAISE.assertRuns(Reason.ENFORCED, call == 1 ? 4 * MIB : 1 + random.nextInt(MIB));
        MixedCall.SORT.assertRuns(Reason.ENFORCED, call == 1 ? MIB : 1 + random.nextInt(MIB / 8));
      }
      calls.get(random.nextInt(calls.size())).run();
      if (call == CALLS / 5 || call == CALLS) {
        samples.add(Held.now());
      }
    }
    Held early = samples.get(0);
    Held late = samples.get(1);
    assertTrue(early.device > 0 && early.pinned > 0, samples::toString);
    assertTrue(late.device <= early.device && late.pinned <= early.pinned, samples::toString);
    assertTrue(late.threads <= early.threads + 2 && late.files <= early.files, samples::toString);
    boolean quarantined = System.getenv("ASAN_OPTIONS") != null;
    assertTrue(quarantined || late.resident < early.resident + 8 * MIB, samples::toString);

    Input<byte[]> kept = Input.array(1).settle(keeping);
    Held idle = Held.now();
    for (int second = 0; second < 60 && idle.device + idle.pinned > 0; second++) {
      Thread.sleep(1000);
      idle = Held.now();
    }
    assertEquals(List.of(0L, 0L), List.of(idle.device, idle.pinned));
    assertTrue(quarantined || idle.resident < late.resident - 8 * MIB, idle::toString);
    assertFalse(kept.uploadsLittle(1, () -> {}));
    calls.forEach(Runnable::run);
    System.out.println("early " + early + ", late " + late + ", idle " + idle);
  }

  @ParameterizedTest
  @EnumSource
  void aCrowdedCardTakesPiecesAndAFullOneNothing(Backend backend) throws Exception {
    backend
        .jvmWithFaults(AGENT, "-Dgpu.enforce=all")
        .run(
            () -> {
              assertTrue(Engine.load());
              TestDevice.leaveOnly(0);
              assertAllRun(Reason.DEVICE_MEMORY);
              TestDevice.leaveOnly(3 * MIB);
              Keys.assertSorts(Reason.ENFORCED, long.class, MIB);
              Decided.assertDetailHas("pieces");
              MixedCall.RAISE.assertRuns(Reason.ENFORCED, 2 * MIB);
              Decided.assertDetailHas("shards");
              MixedCall.PREFIX_SUM.assertRuns(Reason.DEVICE_MEMORY, 2 * MIB);
              TestDevice.leaveOnly(1024 * MIB);
              MixedCall.PREFIX_SUM.assertRuns(Reason.ENFORCED, 2 * MIB);
            });
  }

  @ParameterizedTest
  @EnumSource
  void whilePinningIsRefusedTheJvmWorks(Backend backend) throws Exception {
    backend
        .jvmWithFaults(AGENT, "-Dgpu.enforce=all")
        .run(
            () -> {
              assertTrue(Engine.load());
              TestDevice.refusePinning(true);
              assertAllRun(Reason.HOST_MEMORY);
              TestDevice.refusePinning(false);
              for (MixedCall kind : MixedCall.values()) {
                kind.assertRuns(kind.whenEnforced(), 50_000);
              }
            });
  }

  private static void assertAllRun(Reason reason) {
    for (MixedCall kind : MixedCall.values()) {
      kind.assertRuns(reason, 50_000);
    }
  }
}
