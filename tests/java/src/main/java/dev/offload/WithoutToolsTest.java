package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.MeteredApp;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** With JFR and JMX off or missing. Apart from their tests, whose very linking loads them. */
class WithoutToolsTest extends AgentFixture {
  static void decideInEveryWay() {
    GpuArrays.sort(randomInts());
    Arrays.sort(new long[1500]);
    GpuArrays.sort(new int[999]);
    Arrays.sort(new long[4000]);
    assertEquals(12_497_500, IntStream.range(0, 5000).parallel().sum());
    GpuArrays.setAll(new int[6000], i -> (int) System.nanoTime());
    try (DeviceArray.OfInt array = DeviceArray.of(randomInts())) {
      GpuArrays.sort(array);
    }
  }

  @Test
  void neitherToolIsLoaded() throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT, "-Dgpu.enable=all", "-Dgpu.threshold=2000", "-Xlog:class+load::none")
            .run(
                () -> {
                  decideInEveryWay();
                  assertEquals(4, Gpu.metrics().getGpuCalls());
                });
    assertEquals(
        List.of("dev.offload.internal.report.Jfr", "jdk.jfr.FlightRecorder"),
        output
            .lines()
            .map(line -> line.split(" ", -1)[0])
            .filter(name -> name.matches("(?i).*(jfr|jmx|management|DecisionEvent|\\.Span).*"))
            .toList());
  }

  @Test
  void aPlainSortAllocatesNothing() throws Exception {
    new ChildJvm()
        .with("-Dgpu.enable=sort", "-Dgpu.threshold=5000", "-Xint")
        .run(
            () -> {
              ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
              int[] keys = new int[1000];
              long allocated = -1;
              for (int round = 0; round < 2; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                GpuArrays.sort(keys);
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
              }
              assertEquals(0, allocated);
            });
  }

  @Test
  void javaBaseAloneHasTheMetricsAndOneWarning() throws Exception {
    String output =
        Backend.HOST
            .jvm("-Dgpu.jmx", ENFORCE, "--limit-modules=java.base")
            .run(
                () -> {
                  GpuArrays.sort(randomInts());
                  MeteredApp.awaitRegistration();
                  assertEquals(1, Gpu.metrics().getGpuCalls());
                  assertEquals(1, Gpu.metrics().getDevices().size());
                });
    assertEquals(1, output.lines().count(), output);
    assertTrue(output.contains("gpu.jmx is ignored") && output.contains("java.management"), output);
  }
}
