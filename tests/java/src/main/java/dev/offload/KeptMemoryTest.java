package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Keeping.Heap;
import dev.offload.Keeping.Kind;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What is kept on the card is in nobody's way. {@link KeptInputs} also drops its inputs, and {@link
 * MemoryTest} waits for the card to empty.
 */
class KeptMemoryTest extends AgentFixture {
  private static final int MIB = 1 << 20;
  private static final int CAP = 16 * MIB;

  /** An application in one class, whose objects are inputs and whose array is a result. */
  public static final class Tenant implements BooleanSupplier {
    private static final int COUNT = 40_000;
    private static final long[] TOTALS = new long[COUNT];
    private static final Tenant[] ALL = new Tenant[COUNT];

    private long weight;

    /** Says whether its loop was right. */
    @Override
    public boolean getAsBoolean() {
      for (int i = 0; i < COUNT; i++) {
        ALL[i] = new Tenant();
        ALL[i].weight = i;
      }
      long sum = 0;
      for (int call = 0; call < 10; call++) {
        sum += Arrays.stream(ALL).parallel().mapToLong(tenant -> tenant.weight).sum();
      }
      for (int call = 0; call < 10; call++) {
        IntStream.range(0, COUNT).parallel().forEach(i -> TOTALS[i] += i);
      }
      return Arrays.stream(TOTALS).sum() == sum;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDroppedLoaderAndItsDataAreCollected(Backend backend) throws Exception {
    Keeping.on(Heap.G1).jvm(backend).run(() -> awaitCollection(deploy()));
  }

  private static WeakReference<?> deploy() throws Exception {
    byte[] code = classFile(Tenant.class);
    var loader =
        new ClassLoader() {
          final Class<?> app = defineClass(null, code, 0, code.length);
        };
    assertTrue(((BooleanSupplier) loader.app.getConstructor().newInstance()).getAsBoolean());
    assertEquals(20, Gpu.callCount(Reason.ENFORCED));
    return new WeakReference<>(loader);
  }

  @ParameterizedTest
  @EnumSource
  void whatIsKnownOfADeadGraphGivesWayOnTheHeap(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping
        .jvm(backend)
        .run(
            () -> {
              sumManyRows(keeping);
              List<byte[]> ballast = new ArrayList<>();
              while (ballast.size() < 170 * 16) {
                ballast.add(new byte[MIB / 16 - 64]);
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void aLargeArrayThatWasMetOnceDiesYoung(Backend backend) throws Exception {
    Keeping.on(Heap.G1)
        .jvm(
            backend,
            "-Xms192m",
            "-Xmn16m",
            "-XX:-G1UseAdaptiveIHOP",
            "-XX:InitiatingHeapOccupancyPercent=100")
        .run(
            () -> {
              sumOnce();
              for (var young = new WeakReference<>(new Object()); !young.refersTo(null); ) {
                LeftRow.garbage = new byte[10_000];
              }
              Runtime heap = Runtime.getRuntime();
              assertTrue(heap.totalMemory() - heap.freeMemory() < 64 * MIB);
            });
  }

  private static void sumOnce() {
    int[] large = new int[16 * MIB];
    assertEquals(0, Decided.get(Reason.ENFORCED, () -> Arrays.stream(large).parallel().sum()));
  }

  private static void sumManyRows(Keeping keeping) {
    int[][] rows = new int[160_000][12];
    keeping.assertStays(
        Kind.GRAPH,
        "rows",
        () -> {
          long before = Gpu.metrics().getBytesUploaded();
          assertEquals(
              0,
              IntStream.range(1, rows.length).parallel().filter(i -> rows[i] == rows[0]).count());
          return Gpu.metrics().getBytesUploaded() - before < MIB / 4;
        });
  }

  @ParameterizedTest
  @EnumSource
  void itLiesUnderTheCapAndGivesWay(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping.jvm(backend, "-Dgpu.memory=" + CAP).run(() -> crowd(keeping));
  }

  private static void crowd(Keeping keeping) {
    List<Input<byte[]>> inputs = new ArrayList<>();
    IntStream.range(0, CAP / MIB + 4).forEach(seed -> inputs.add(Input.array(seed)));
    // A prefix sum is never cut, and so needs most of the cap at once.
    for (MixedCall call : List.of(MixedCall.PREFIX_SUM, MixedCall.SORT, MixedCall.RAISE)) {
      for (Input<byte[]> input : inputs) {
        input.settle(keeping);
        assertUnderTheCap();
      }
      long held = Gpu.metrics().getDevicePoolBytes();
      assertTrue(!keeping.keeps(Kind.ARRAY) || held > CAP / 3, "held: " + held);
      call.assertRuns(Reason.ENFORCED, MIB);
      assertUnderTheCap();
    }
    KeptResults.assertStays(keeping, "a loop on a full card", simulation -> simulation.run(20));
    assertUnderTheCap();
  }

  private static void assertUnderTheCap() {
    long held = Gpu.metrics().getDevicePoolBytes();
    assertTrue(held <= CAP, "held: " + held);
  }
}
