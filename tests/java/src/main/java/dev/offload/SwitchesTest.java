package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.ElementType;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sizes on each side of a change of path. The keys include NaNs, both zeros and infinities. */
class SwitchesTest extends AgentFixture {
  private static final int MIB = 1 << 20;

  @ParameterizedTest
  @EnumSource
  void theSmallestCandidate(Backend backend) throws Exception {
    backend
        .jvm(AGENT, "-Dgpu.enable=all", "-Dgpu.threshold=1000")
        .run(
            () -> {
              for (Class<?> type : Keys.TYPES) {
                Keys.assertSorts(Reason.BELOW_THRESHOLD, type, 999);
                Keys.assertSorts(Reason.ABOVE_THRESHOLD, type, 1000);
              }
              MixedCall.STREAM_SUM.assertRuns(Reason.BELOW_THRESHOLD, 999);
              MixedCall.STREAM_SUM.assertRuns(Reason.ABOVE_THRESHOLD, 1000);
            });
  }

  /** Helpers and streaming stores, the largest transfer, narrow keys, and the early start. */
  @ParameterizedTest
  @EnumSource
  void theStepsForLargerArrays(Backend backend) throws Exception {
    backend
        .jvmWithFaults(ENFORCE, "-Xmx2g")
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              for (int bytes : new int[] {MIB / 2, MIB, 4 * MIB}) {
                for (int step = -1; step <= 1; step++) {
                  Keys.assertSorts(Reason.ENFORCED, float.class, bytes / Float.BYTES + step);
                  Keys.assertSorts(Reason.ENFORCED, double.class, bytes / Double.BYTES + step);
                }
              }
              assertFalse(comesDownNarrow(32 * MIB / Double.BYTES));
              assertTrue(comesDownNarrow(32 * MIB / Double.BYTES + 1));
              assertTrue(comesDownNarrow(64 * MIB / Double.BYTES - 1));
              assertTrue(comesDownNarrow(64 * MIB / Double.BYTES));
            });
  }

  /** A few thousand keys that lie close together, and now and then any other. */
  private static boolean comesDownNarrow(int count) {
    SplittableRandom random = new SplittableRandom(count);
    Object values = Keys.random(double.class, 2000, random);
    long one = Double.doubleToLongBits(1);
    Object keys =
        Keys.of(
            double.class,
            count,
            i ->
                i % 4096 == 0
                    ? Keys.getBits(values, random.nextInt(2000))
                    : one + random.nextInt(2000));
    TestDevice.takeBytesDown();
    assertEquals(Reason.ENFORCED, Keys.checkedSort(keys, 0, count).reason());
    return TestDevice.takeBytesDown() < (long) count * Double.BYTES;
  }

  @ParameterizedTest
  @EnumSource
  void theFirstSizeThatRunsInPieces(Backend backend) throws Exception {
    backend
        .jvm(ENFORCE, "-Dgpu.memory=512k")
        .run(
            () -> {
              for (Class<?> type : Keys.TYPES) {
                // The search ends on two neighbours, having sorted both.
                int whole = 1;
                int inPieces = MIB / ElementType.of(type).bytes;
                assertTrue(!runsInPieces(type, whole) && runsInPieces(type, inPieces));
                while (inPieces - whole > 1) {
                  int middle = (whole + inPieces) / 2;
                  if (runsInPieces(type, middle)) {
                    inPieces = middle;
                  } else {
                    whole = middle;
                  }
                }
              }
            });
  }

  private static boolean runsInPieces(Class<?> type, int count) {
    Keys.assertSorts(Reason.ENFORCED, type, count);
    return Decided.last().detail().contains("pieces");
  }
}
