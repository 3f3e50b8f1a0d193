package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Call;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code gpu.devices}. The host test device stands for three GPUs. */
class DeviceChoiceTest {
  private static ChildJvm jvm(Backend backend, String... options) {
    return backend.jvm(options).with("-Dgpu.enforce=all").env("OFFLOAD_TEST_DEVICES", "3");
  }

  private static List<Integer> allowed() {
    return Gpu.devices().stream().filter(d -> d.problem().isEmpty()).map(GpuDevice::index).toList();
  }

  @Test
  void sortsAndLambdasRunOnTheChosenGpu() throws Exception {
    jvm(Backend.HOST, "-Dgpu.devices= 2 , gpu-00000001")
        .run(
            () -> {
              Keys.assertSorts(Reason.ENFORCED, int.class, 5000);
              Decided.assertDetailHas("on device 1");
              Decided.setAll(Reason.ENFORCED, 5000, i -> 3 * i);
              assertEquals(1, Call.ofThisThread().device);
              assertEquals(List.of(1, 2), allowed());
              GpuDevice leftOut = Gpu.devices().get(0);
              assertTrue(leftOut.problem().orElseThrow().contains("gpu.devices"));
              assertTrue(leftOut.sortThreshold(int.class).isEmpty());
            });
  }

  @ParameterizedTest
  @EnumSource
  void aUuidNamesTheSameCardAsItsIndex(Backend backend) throws Exception {
    String uuids =
        jvm(backend).run(() -> Gpu.devices().forEach(d -> System.out.println(uuidOf(d))));
    List<String> cards = uuids.lines().filter(line -> line.startsWith("GPU-")).toList();
    int last = cards.size() - 1;
    jvm(backend, "-Dgpu.devices=" + cards.get(last))
        .run(
            () -> {
              Keys.assertSorts(Reason.ENFORCED, long.class, 5000);
              assertEquals(last, Call.ofThisThread().device);
              assertEquals(List.of(last), allowed());
            });
  }

  private static Object uuidOf(GpuDevice device) {
    return device.properties().get("uuid");
  }

  @ParameterizedTest
  @CsvSource({"NONE,is none", "'1,3',3 names no visible GPU", "'',names no GPU"})
  void aWrongValueLeavesTheWorkToTheJvm(String value, String fault) throws Exception {
    String output =
        jvm(Backend.HOST, "-Dgpu.devices=" + value)
            .run(
                () -> {
                  Keys.assertSorts(Reason.NO_DEVICE, int.class, 5000);
                  Decided.assertDetailHas("gpu.devices", fault);
                  assertFalse(Gpu.warmUp());
                  assertEquals(List.of(), allowed());
                });
    assertEquals(1, output.lines().filter(line -> line.contains(fault)).count(), output);
  }

  @Test
  void aProgramUnderTheAgentMayStillChoose() throws Exception {
    Backend.HOST
        .jvm(AgentFixture.AGENT, "-Dgpu.enable=sort", "-Dgpu.threshold=5000")
        .env("OFFLOAD_TEST_DEVICES", "3")
        .run(
            () -> {
              System.setProperty("gpu.devices", "2");
              Keys.assertSorts(Reason.ABOVE_THRESHOLD, int.class, 5000);
              Decided.assertDetailHas("on device 2");
            });
  }
}
