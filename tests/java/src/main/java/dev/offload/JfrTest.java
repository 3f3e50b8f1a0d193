package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.MixedApp;
import app.OtherAgent;
import dev.offload.internal.report.Jfr;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.ObjectName;
import jdk.jfr.EventType;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JfrTest extends AgentFixture {
  private static final String NAME = "dev.offload.Decision";
  private static final String QUIET = "-Xlog:jfr+startup=off";

  private static Object[] ballast;

  private Path recording() {
    return folder.resolve("run.jfr");
  }

  private ChildJvm recorded(ChildJvm jvm) {
    String stackTraces = ",+" + NAME + "#stackTrace=true";
    return jvm.with("-XX:StartFlightRecording:filename=" + recording() + stackTraces, QUIET);
  }

  private List<RecordedEvent> events() throws IOException {
    return RecordingFile.readAllEvents(recording()).stream()
        .filter(event -> event.getEventType().getName().equals(NAME))
        .sorted(Comparator.comparing(RecordedEvent::getEndTime))
        .toList();
  }

  private static List<String> fields(List<RecordedEvent> events, String... names) {
    return events.stream()
        .map(
            event ->
                Stream.of(names)
                    .map(name -> String.valueOf(event.<Object>getValue(name)))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void aRecordingFromLaunchHasEachDecision(Backend backend) throws Exception {
    ChildJvm jvm = recorded(backend.jvm(AGENT, "-Dgpu.enable=all", "-Dgpu.threshold=2000"));
    assertEquals("", jvm.run(WithoutToolsTest::decideInEveryWay));
    List<RecordedEvent> events = events();
    assertEquals(
        List.of(
            "sort 3000 gpu above-threshold",
            "sort 1500 cpu below-threshold",
            "sort 4000 gpu above-threshold",
            "sum 5000 gpu above-threshold",
            "setAll 6000 cpu untranslatable",
            "sort 3000 gpu above-threshold"),
        fields(events, "operation", "elements", "side", "reason"));
    assertEquals(
        List.of("12000 12000", "0 0", "32000 32000"),
        fields(events, "bytesUploaded", "bytesDownloaded").subList(0, 3));
    assertTrue(events.get(0).getLong("upload") > 0, events::toString);
    assertTrue(events.get(4).getString("detail").contains("nanoTime"), events::toString);

    for (RecordedEvent event : events) {
      String site = event.getString("site");
      assertTrue(site.matches("dev.offload.WithoutToolsTest.decideInEveryWay:[1-9]\\d*"), site);
      assertTrue(
          event.getStackTrace().getFrames().stream()
              .anyMatch(
                  frame ->
                      site.endsWith(frame.getMethod().getName() + ":" + frame.getLineNumber())),
          event::toString);
      boolean onGpu = event.getString("side").equals("gpu");
      assertEquals(onGpu ? 0 : Integer.MIN_VALUE, event.getInt("device"));
      Duration kernel = event.getDuration("kernel");
      assertEquals(onGpu, !kernel.isNegative(), event::toString);
      assertTrue(kernel.compareTo(event.getDuration()) < 0, event::toString);
    }

    EventType type = events.get(0).getEventType();
    assertEquals("GPU Decision [Offload]", type.getLabel() + " " + type.getCategoryNames());
    assertTrue(type.getFields().stream().allMatch(field -> field.getLabel() != null));
    assertEquals("jdk.jfr.Timespan", type.getField("upload").getContentType());
    assertEquals("jdk.jfr.DataAmount", type.getField("bytesUploaded").getContentType());
  }

  /** What jcmd would send, which a small runtime lacks. */
  private static void command(String operation, String... arguments) throws Exception {
    ManagementFactory.getPlatformMBeanServer()
        .invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"),
            operation,
            new Object[] {arguments},
            new String[] {String[].class.getName()});
  }

  private static void sortZeros(int times) {
    for (int call = 0; call < times; call++) {
      GpuArrays.sort(new long[5000]);
    }
  }

  @Test
  void aLaterRecordingHasEvenTheCallsOfAStreakAndTheEstimates() throws Exception {
    String file = "filename=" + recording();
    Backend.HOST
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              sortZeros(9);
              assertEquals(Reason.CPU_FASTER, Decided.last().reason());
              command("jfrStart", "name=later");
              sortZeros(20);
              GpuArrays.argsort(randomInts());
              command("jfrStop", "name=later", file);
              assertFalse(Jfr.recording());
              sortZeros(2);
              assertEquals(Reason.CPU_FASTER, Decided.last().reason());
            });
    List<RecordedEvent> events = events();
    assertEquals(21, events.size());
    assertNull(events.get(0).getStackTrace());
    assertEquals(
        Collections.nCopies(20, "presorted " + Long.MIN_VALUE),
        fields(events.subList(0, 20), "reason", "gpuEstimate"));
    RecordedEvent planned = events.get(20);
    assertTrue(planned.getLong("gpuEstimate") > 0, planned::toString);
    assertTrue(planned.getLong("cpuEstimate") > 0, planned::toString);
  }

  @Test
  void aReportThatFindsNoStackOrHeapDoesNotFailTheCall() throws Exception {
    // Other collectors may refuse allocations for a while after the heap has been full.
    recorded(new ChildJvm().with("-Xmx32m", "-Xss256k", "-XX:+UseSerialGC"))
        .run(
            () -> {
              int[] keys = new int[2000];
              GpuArrays.sort(keys);
              sortOnTheFullestStack(keys);
              Arrays.setAll(keys, i -> -i); // The JDK reverses these without allocating.
              for (int size = 1 << 20; size > 0; ) {
                try {
                  Object[] more = new Object[size];
                  more[0] = ballast;
                  ballast = more;
                } catch (OutOfMemoryError full) {
                  size /= 2;
                }
              }
              GpuArrays.sort(keys);
              ballast = null;
              assertEquals(-1999, keys[0]);
              GpuArrays.sort(new int[2345]);
            });
    assertTrue(fields(events(), "elements").contains("2345"));
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void sortOnTheFullestStack(int[] keys) {
    try {
      sortOnTheFullestStack(keys);
    } catch (StackOverflowError full) {
      GpuArrays.sort(keys);
    }
  }

  @Test
  void aStreamGetsTheCallsThatPassItsThreshold() throws Exception {
    new ChildJvm()
        .run(
            () -> {
              GpuArrays.forEach(0, 1000, i -> {});
              CompletableFuture<RecordedEvent> first = new CompletableFuture<>();
              try (RecordingStream stream = new RecordingStream()) {
                stream.enable(NAME).withThreshold(Duration.ofMillis(300));
                stream.onEvent(NAME, first::complete);
                stream.startAsync();
                GpuArrays.sort(new int[1000]);
                GpuArrays.forEach(0, 2000, i -> spinIf(i == 0, 301));
                assertEquals(
                    List.of("forEach 2000 disabled"),
                    fields(
                        List.of(first.get(1, TimeUnit.MINUTES)),
                        "operation",
                        "elements",
                        "reason"));
              }
            });
  }

  @Test
  void theModulePathWorksWithTheToolsModulesAndWithout() throws Exception {
    String app = jarOf(MixedApp.class).toString();
    for (String modules : List.of("java.instrument", "java.instrument,jdk.jfr")) {
      ChildJvm jvm = Backend.HOST.jvm(AGENT, ENFORCE, "-Dgpu.threshold=5000");
      jvm.with("-p", JAR.toString(), "--add-modules=dev.offload", "--limit-modules=" + modules);
      jvm.with("--enable-native-access=dev.offload");
      String output = (modules.endsWith("jfr") ? recorded(jvm) : jvm).launch("-jar", app);
      assertEquals("dev.offload 2000 2001 6000 6001\n", output);
    }
    assertEquals(
        List.of("2000 cpu", "2001 cpu", "6000 gpu", "6001 gpu"),
        fields(events(), "elements", "side"));
  }

  @Test
  void anAgentThatSortsWhileJfrLoadsBreaksNothing() throws Exception {
    String file = "filename=" + recording();
    String output =
        Backend.HOST
            .jvm(AGENT, ENFORCE, "-javaagent:" + jarOf(OtherAgent.class))
            .run(
                () -> {
                  Arrays.sort(randomInts());
                  OtherAgent.instrumentation.addTransformer(new OtherAgent(), true);
                  command("jfrStart", "name=later");
                  Arrays.sort(randomInts());
                  command("jfrStop", "name=later", file);
                });
    assertEquals("", output);
    assertEquals(1, Collections.frequency(fields(events(), "elements", "side"), "3000 gpu"));
  }
}
