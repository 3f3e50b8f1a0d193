package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RecoveryTest {
  @ParameterizedTest
  @CsvSource({"HOST,-Xshare:auto", "HOST,-Xcheck:jni", "CUDA,-Xshare:auto"})
  void aFaultAtEachOperationInTurnLosesNothing(Backend backend, String option) throws Exception {
    backend
        .jvmWithFaults("-Dgpu.enforce=sort", option)
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              for (int operation = 1; ; operation++) {
                Object keys = Keys.random(float.class, 300_000, new SplittableRandom(operation));
                TestDevice.failAt(operation, false);
                Decision decision = Keys.checkedSort(keys, 11, 299_990);
                if (!TestDevice.faultFired()) {
                  assertTrue(decision.ranOnGpu() && operation > 30, "operation " + operation);
                  return;
                }
                assertEquals(Reason.DEVICE_FAULT, decision.reason());
                Keys.assertSorts(Reason.ENFORCED, int.class, 2000);
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void aFaultWhileTheArrayIsBeingWrittenLosesNothing(Backend backend) throws Exception {
    backend
        .jvmWithFaults("-Dgpu.enforce=sort", "-Xmx1g")
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              // Descending, so that the JVM's own sort is quick. The
              // ring holds 16 transfers, so the 50th is queued after over 30 have been written.
              int length = 40_000_000;
              long[] keys = LongStream.range(0, length).map(i -> length - i).toArray();
              TestDevice.failAtDownload(50);
              GpuArrays.sort(keys);
              assertTrue(IntStream.range(0, length).allMatch(i -> keys[i] == i + 1));
              assertEquals(1, Gpu.callCount(Reason.DEVICE_FAULT));
            });
  }

  @ParameterizedTest
  @EnumSource
  void aLostDeviceIsReportedOnceAndNotUsedAgain(Backend backend) throws Exception {
    String output =
        backend
            .jvmWithFaults("-Dgpu.enforce=sort")
            .run(
                () -> {
                  Keys.assertSorts(Reason.ENFORCED, long.class, 300_000);
                  TestDevice.failAt(30, true);
                  Keys.assertSorts(Reason.DEVICE_LOST, long.class, 300_000);
                  TestDevice.failAt(0, false);
                  Keys.assertSorts(Reason.DEVICE_LOST, long.class, 300_000);
                });
    assertEquals(1, output.lines().filter(line -> line.contains("device-lost")).count(), output);
  }
}
