package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.MeteredApp;
import dev.offload.GpuMXBean.Vitals;
import dev.offload.internal.bridge.Engine;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.openmbean.OpenType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JmxTest extends AgentFixture {
  private static final String NAME = "dev.offload:type=Gpu";
  private static final String JMX_ON = "-Dgpu.jmx";

  private static GpuMXBean proxy(String name) throws Exception {
    return JMX.newMXBeanProxy(
        ManagementFactory.getPlatformMBeanServer(), new ObjectName(name), GpuMXBean.class);
  }

  private static void assertOnlyOpenTypes() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName(NAME);
    for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
      OpenType<?> type =
          assertInstanceOf(OpenType.class, attribute.getDescriptor().getFieldValue("openType"));
      assertTrue(type.isValue(server.getAttribute(name, attribute.getName())), type::toString);
    }
  }

  private static List<Long> bytes(GpuMXBean bean) {
    return List.of(bean.getBytesUploaded(), bean.getBytesDownloaded());
  }

  @ParameterizedTest
  @EnumSource
  void theBeanCountsCallsBytesAndPools(Backend backend) throws Exception {
    ChildJvm jvm = backend.jvm(JMX_ON, "-Dgpu.enforce=all", "-Dgpu.threshold=2000", "-Xcheck:jni");
    String output =
        jvm.run(
            () -> {
              GpuArrays.sort(randomInts());
              GpuArrays.sort(randomInts());
              GpuArrays.sort(new int[10]);
              GpuArrays.setAll(new int[3000], i -> (int) System.nanoTime());
              MeteredApp.awaitRegistration();
              assertOnlyOpenTypes();

              GpuMXBean bean = proxy(NAME);
              assertEquals(
                  List.of(2L, 2L, 1L),
                  List.of(bean.getGpuCalls(), bean.getCpuCalls(), bean.getFallBacks()));
              assertEquals(Gpu.metrics().getCallsByReason(), bean.getCallsByReason());
              assertEquals(2, bean.getCallsByReason().get("enforced"));
              assertEquals(1, bean.getFallBacksByReason().get("untranslatable"));
              assertEquals(0, bean.getFallBacksByReason().get("no-driver"));
              assertNull(bean.getFallBacksByReason().get("below-threshold"));
              assertEquals(List.of(24_000L, 24_000L), bytes(bean));
              assertTrue(bean.getPinnedPoolBytes() >= 12_000);

              long pool = bean.getDevicePoolBytes();
              try (DeviceArray.OfInt array = DeviceArray.of(new int[8 << 20]);
                  GpuKernel kernel = GpuKernel.compile(GpuKernelTest.ADD, "add")) {
                assertTrue(bean.getDevicePoolBytes() >= Math.max(pool, 32 << 20));
                array.copyTo(0, new int[250], 0, 250);
                kernel.launch(1000, new int[1000], new int[1000], array, 1000);
              }
              assertEquals(List.of(32_000L + (32 << 20), 29_000L), bytes(bean));
              assertEquals(2, bean.getGpuCalls());
            });
    assertEquals("", output);
  }

  @ParameterizedTest
  @EnumSource
  void readingOpensNoGpuAndWhatIsMissingIsNull(Backend backend) throws Exception {
    backend
        .jvmWithFaults(ENFORCE)
        .run(
            () -> {
              GpuMXBean bean = Gpu.metrics();
              assertEquals(0, bean.getDevicePoolBytes() + bean.getPinnedPoolBytes());
              assertFalse(Engine.loaded());
              assertTrue(Engine.load());
              TestDevice.failAt(1, true);
              Map<Integer, Vitals> devices = bean.getDevices();
              assertEquals(0, bean.getDevicePoolBytes() + bean.getPinnedPoolBytes());
              assertFalse(TestDevice.faultFired());

              Vitals first = devices.get(0);
              if (backend == Backend.HOST) {
                assertEquals(new Vitals("host test device", null, null, null, null), first);
              } else {
                assertEquals(Gpu.devices().size(), devices.size());
                assertEquals(Gpu.devices().get(0).name(), first.name());
                assertTrue(first.memoryTotalBytes() >= Gpu.devices().get(0).memoryBytes());
                assertTrue(first.memoryUsedBytes() < first.memoryTotalBytes());
                assertTrue(first.temperatureCelsius() > 0, first::toString);
              }
            });
  }

  @Test
  void theReadingsAreNvmls() throws Exception {
    String mock = ChildJvm.BUILD.resolve("lib/mock-nvml").toString();
    Vitals expected = new Vitals("host test device", 87.0, 41_000L << 20, 81_559L << 20, 54.0);
    String printed =
        Backend.HOST
            .jvm("-Xcheck:jni")
            .env("LD_LIBRARY_PATH", mock + ":" + System.getenv("LD_LIBRARY_PATH"))
            .run(() -> System.out.print(Gpu.metrics().getDevices()));
    assertEquals(Map.of(0, expected).toString(), printed);
  }

  public static final class OwnLogManager extends LogManager {}

  @Test
  void underTheAgentItWaitsForTheApplicationAndEachLoaderHasAName() throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT, JMX_ON, "-Dgpu.enable=sort")
            .run(
                () -> {
                  Thread.sleep(700);
                  assertEquals(List.of(), MBeanServerFactory.findMBeanServer(null));
                  System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
                  ManagementFactory.getPlatformMBeanServer(); // As JConsole does by attaching.
                  assertInstanceOf(OwnLogManager.class, LogManager.getLogManager());
                  MeteredApp.awaitRegistration();
                  sortInAnotherLoader(new int[10]);
                  MeteredApp.awaitRegistration();
                  assertEquals(0, proxy(NAME).getCpuCalls());
                  assertEquals(1, proxy(NAME + ",copy=2").getCpuCalls());
                });
    assertEquals("", output);
  }

  @Test
  void theBeanRegistersOnTheModulePath() throws Exception {
    ChildJvm jvm = new ChildJvm().with(JMX_ON, "-p", JAR.toString(), "--add-modules=dev.offload");
    assertEquals("1\n", jvm.launch("-jar", jarOf(MeteredApp.class).toString()));
  }
}
