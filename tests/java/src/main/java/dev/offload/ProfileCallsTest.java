package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.config.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a profiled JVM writes of its calls. */
class ProfileCallsTest extends AgentFixture {
  private static final String ENABLE = "-Doffload.profile.enable=true";

  private Path profile;

  @BeforeEach
  void makeFolder() throws IOException {
    profile = Files.createDirectory(folder.resolve("a profile"));
  }

  private String profileOption() {
    return "-Doffload.profile=" + profile;
  }

  /** The records of one kind, from each folder in turn. */
  private List<JsonObject> records(String kind) throws IOException {
    List<JsonObject> records = new ArrayList<>();
    for (File jvm : Arrays.stream(profile.toFile().listFiles()).sorted().toList()) {
      for (String line : Files.readAllLines(jvm.toPath().resolve("calls.jsonl"))) {
        JsonObject record = JsonParser.parseString(line).getAsJsonObject();
        assertEquals(1, record.size(), line);
        if (record.has(kind)) {
          records.add(record.getAsJsonObject(kind));
        }
      }
    }
    return records;
  }

  private List<String> calls(String... fields) throws IOException {
    return records("call").stream().map(call -> String.join(" ", valuesOf(call, fields))).toList();
  }

  private static void useTheGpuInEveryWay() {
    GpuArrays.sort(randomInts());
    try (DeviceArray.OfInt array = DeviceArray.of(randomInts());
        GpuKernel kernel = GpuKernel.compile(GpuKernelTest.ADD, "add")) {
      GpuArrays.sort(array);
      array.set(0, 1);
      GpuArrays.map(array, array, x -> x + 1);
      kernel.launch(3000, new int[3000], array, array, 3000);
      GpuArrays.map(array, array, x -> (int) System.nanoTime());
    }
    GpuArrays.sort(new int[1500]);
  }

  @ParameterizedTest
  @EnumSource
  void everyUseOfTheGpuHasARecordWithItsSitePhasesAndBytes(Backend backend) throws Exception {
    ChildJvm jvm = backend.jvm(profileOption(), traceOption(), ENABLE, "-Dgpu.threshold=2000");
    assertEquals("", jvm.run(ProfileCallsTest::useTheGpuInEveryWay));
    assertEquals(
        List.of(
            "sort 3000 true above-threshold",
            "upload 3000 true ",
            "sort 3000 true above-threshold",
            "download 3000 true ",
            "upload 3000 true ",
            "map 3000 true above-threshold",
            "launch 3072 true ",
            "download 3000 true ",
            "map 3000 false untranslatable",
            "sort 1500 false below-threshold"),
        calls("op", "n", "on_gpu", "reason"));
    assertEquals(List.of("sort", "sort", "map", "map", "sort"), traced("op"));
    assertEquals(
        "{\"above-threshold\":3,\"below-threshold\":1,\"untranslatable\":1}",
        records("totals").get(0).get("calls").toString());
    assertEquals(10, Set.copyOf(calls("id")).size());

    List<String> bytes = calls("bytes_up", "bytes_down");
    assertEquals(List.of("12000 12000", "12000 0", "0 0", "0 12000"), bytes.subList(0, 4));
    assertEquals(List.of("12000 0", "0 12000", "0 0", "0 0"), bytes.subList(6, 10));
    for (JsonObject call : records("call")) {
      String site = call.get("site").getAsString();
      assertTrue(site.matches(".*Test.useTheGpuInEveryWay:[1-9]\\d*"), call::toString);
      double phases =
          valuesOf(call, "upload_ms", "kernel_ms", "download_ms").stream()
              .mapToDouble(Double::parseDouble)
              .sum();
      long start = call.get("start_ns").getAsLong();
      long uploadStart = call.get("upload_start_ns").getAsLong();
      if (call.get("on_gpu").getAsBoolean()) {
        long end = start + call.get("ns").getAsLong();
        assertTrue(phases > 0 && uploadStart >= start, call::toString);
        assertTrue(uploadStart + (long) (phases * 1e6) <= end, call::toString);
      } else {
        assertTrue(phases == 0 && uploadStart == 0, call::toString);
      }
    }
  }

  @Test
  void theProfilerEnablesTheAgentAndTimesTheJvmsOwnRun() throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT, profileOption(), ENABLE)
            .run(
                () -> {
                  Thread.currentThread().setName("a \"thread\"\n");
                  GpuArrays.sort(new int[999]);
                  Arrays.sort(randomInts());
                  GpuArrays.forEach(0, 1000, i -> spinIf(i == 0, 20));
                  System.out.print(ProcessHandle.current().pid());
                });
    assertEquals(
        List.of(output, System.getProperty("java.version"), "true"),
        valuesOf(records("jvm").get(0), "pid", "java_version", "enabled_by_profiler"));
    assertEquals(
        List.of("sort warming-up a \"thread\"\n", "forEach warming-up a \"thread\"\n"),
        calls("op", "reason", "thread"));
    JsonObject slow = records("call").get(1);
    assertTrue(slow.get("ns").getAsLong() >= 20_000_000, slow::toString);
    assertEquals(
        "id op n site thread on_gpu reason detail start_ns ns upload_start_ns upload_ms kernel_ms"
            + " download_ms bytes_up bytes_down bytes_saved profiler_ns nested_profiler_ns appraisal",
        String.join(" ", slow.keySet()));
    assertEquals(
        "{\"too-small\":1,\"warming-up\":2}", records("totals").get(0).get("calls").toString());
  }

  @Test
  void callsAtExitAndAGpuThatFailedAreNotLost() throws Exception {
    new ChildJvm()
        .with(profileOption(), "-Dgpu.enforce=sort")
        .env("CUDA_VISIBLE_DEVICES", "-1")
        .run(
            () -> {
              GpuArrays.sort(new int[1000]);
              Runnable late =
                  () -> {
                    spinIf(true, 200);
                    GpuArrays.sort(new int[2000]);
                  };
              Runtime.getRuntime().addShutdownHook(new Thread(late));
              GpuArrays.forEach(0, 3000, i -> System.exit(0));
            });
    assertEquals(List.of("1000", "2000"), calls("n"));
    List<JsonObject> totals = records("totals");
    assertTrue(
        totals.get(totals.size() - 1).toString().matches(".*\"no-d\\w+\":2.*"), totals::toString);
    List<JsonObject> notes = records("note");
    assertEquals(2, notes.size(), notes::toString);
    assertTrue(notes.get(0).toString().contains("could not be used (no-d"), notes::toString);
    assertTrue(notes.get(1).toString().contains("forEach of 3,000 elements at"), notes::toString);
  }

  @Test
  void whatTheProgramSetsInMainStillCounts() throws Exception {
    new ChildJvm()
        .with(AGENT, profileOption(), ENABLE)
        .run(
            () -> {
              System.setProperty("gpu.enable", "streams");
              GpuArrays.sort(randomInts());
              Runtime.getRuntime().halt(0);
            });
    assertFalse(records("jvm").get(1).get("enabled_by_profiler").getAsBoolean());
    assertEquals(List.of("sort disabled"), calls("op", "reason"));
    assertEquals(List.of(), records("totals"));
  }

  @Test
  void eachClassLoaderHasAFolder() throws Exception {
    new ChildJvm()
        .with(profileOption())
        .run(
            () -> {
              GpuArrays.sort(new int[1000]);
              sortInAnotherLoader(new int[2000]);
            });
    assertEquals(List.of("1 1000", "1 2000"), calls("id", "n"));
    assertEquals(2, records("totals").size());
  }

  @Test
  void aMissingFolderCostsOneWarning() throws Exception {
    String output =
        Backend.HOST
            .jvm(ENFORCE, profileOption() + "/missing")
            .run(
                () -> {
                  assertHooked(Reason.ENFORCED, GpuArrays::sort);
                  DeviceArray.of(randomInts()).close();
                });
    assertEquals(1, messages(output).size(), output);
    assertTrue(output.contains("offload.profile cannot be written to"), output);
  }

  @ParameterizedTest
  @EnumSource
  void startingAndStoppingACaptureIsHarmless(Backend backend) throws Exception {
    ChildJvm.Scenario scenario =
        () -> {
          Gpu.profilerStop();
          Gpu.profilerStart();
          boolean on = Settings.CURRENT.anyFeatureOn();
          assertEquals(on, Engine.loaded());
          assertHooked(on ? Reason.ENFORCED : Reason.DISABLED, GpuArrays::sort);
          Gpu.profilerStop();
        };
    assertEquals("", backend.jvm(ENFORCE).run(scenario));
    assertEquals("", backend.jvm().run(scenario));
  }

  @Test
  void aCaptureWithNoGpuDoesNothing() throws Exception {
    new ChildJvm()
        .with(ENFORCE)
        .env("CUDA_VISIBLE_DEVICES", "")
        .run(
            () -> {
              Gpu.profilerStart();
              assertEquals(1, checkedSort(randomInts(), 0, 3000, GpuArrays::sort));
              assertFalse(Decided.last().ranOnGpu());
              Gpu.profilerStop();
            });
  }
}
