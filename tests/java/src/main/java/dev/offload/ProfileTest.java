package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.PlainApp;
import app.Spills;
import app.Strides;
import app.Updates;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs real JVMs under {@code bin/offload profile}. */
class ProfileTest {
  private static final String ENFORCED = "-Dgpu.enforce=all";
  private static final String TESTS_JAR = ChildJvm.BUILD.resolve("offload-tests.jar").toString();

  @TempDir Path folder;
  private JsonObject report;

  /** Returns what the program printed. It finds Offload's classes through the agent. */
  private String profile(ChildJvm jvm, String... program) throws Exception {
    Path file = folder.resolve("report.json");
    String offload = ChildJvm.BUILD.resolve("bin/offload").toString();
    jvm.under(offload, "profile", "--json", "-o", file.toString(), "--");
    String printed = jvm.with("-cp", TESTS_JAR).launch(program);
    report = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    return printed;
  }

  private static List<JsonObject> list(JsonObject owner, String key) {
    return owner.getAsJsonArray(key).asList().stream().map(JsonElement::getAsJsonObject).toList();
  }

  private static String text(JsonObject owner, String key) {
    return owner.get(key).isJsonNull() ? "" : owner.get(key).getAsString();
  }

  private static double number(JsonObject owner, String key) {
    return owner.get(key).getAsDouble();
  }

  private JsonObject site(String method, String op) {
    return list(report, "sites").stream()
        .filter(site -> text(site, "site").startsWith(method + ":") && text(site, "op").equals(op))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no " + op + " at " + method + " in " + report));
  }

  private static JsonObject kernel(JsonObject site, String name) {
    JsonObject kernel =
        list(site, "kernels").stream()
            .filter(found -> text(found, "kernel").contains(name))
            .findFirst()
            .orElseThrow(() -> new AssertionError("no " + name + " in " + site));
    for (String key : List.of("launches_ms", "registers", "threads", "occupancy")) {
      assertTrue(number(kernel, key) > 0, () -> key + " in " + kernel);
    }
    assertFalse(text(kernel, "local_bytes").isEmpty(), kernel::toString);
    return kernel;
  }

  private String notes() {
    return report.get("notes").toString();
  }

  private static List<String> checksums(String printed) {
    return printed.lines().filter(line -> line.startsWith("checksums ")).toList();
  }

  @Test
  void anUnchangedProgramGetsTheAgentAndIsToldOfIt() throws Exception {
    Path temp = Files.createDirectory(folder.resolve("it's \"odd\""));
    ChildJvm jvm = Backend.HOST.jvm("-Dgpu.threshold=50000").env("TMPDIR", temp.toString());
    profile(jvm, PlainApp.class.getName(), "100000", "100000", "100000");

    JsonObject sort = site("app.PlainApp.sort", "sort");
    assertEquals(3, number(sort, "gpu_calls"));
    assertEquals("above-threshold", text(list(sort, "reasons").get(0), "reason"));
    assertEquals(1_200_000, number(sort, "bytes_up"));
    assertTrue(number(sort, "upload_ms") > 0 && number(sort, "ms") > number(sort, "upload_ms"));
    assertTrue(notes().contains("offload.jar -Dgpu.enable=all"), this::notes);
    assertTrue(list(report, "jvms").get(0).get("complete").getAsBoolean());
    Files.delete(temp); // It must be empty.
  }

  @Test
  void withNoGpuTheReportGivesTheReason() throws Exception {
    ChildJvm jvm = new ChildJvm().with(ENFORCED).env("CUDA_VISIBLE_DEVICES", "-1");
    profile(jvm, PlainApp.class.getName(), "100000");

    JsonObject reason = list(site("app.PlainApp.sort", "sort"), "reasons").get(0);
    assertEquals("cpu", text(reason, "ran"));
    assertTrue(text(reason, "reason").matches("no-driver|no-device"), reason::toString);
    assertFalse(text(reason, "detail").isEmpty());
    assertTrue(notes().contains("The profiler added the agent"), this::notes);
    assertFalse(notes().contains("-Dgpu.enable=all"), this::notes);
  }

  @ParameterizedTest
  @EnumSource
  void updatesInPlaceGiveTheSameResultsAndEachKindOfCallHasItsKernels(Backend backend)
      throws Exception {
    String classPath = ChildJvm.BUILD.resolve("offload.jar") + ":" + TESTS_JAR;
    List<String> plain =
        checksums(backend.jvm(ENFORCED).launch("-cp", classPath, Updates.class.getName()));
    assertEquals(3, plain.size());
    assertEquals(plain, checksums(profile(backend.jvm(ENFORCED), Updates.class.getName())));

    JsonObject onHeap = site("app.Updates.onHeap", "forEach");
    JsonObject onDevice = site("app.Updates.onDevice", "forEach");
    JsonObject launch = site("app.Updates.update", "launch");
    JsonObject sort = site("app.Updates.update", "sort");
    for (JsonObject site : List.of(onHeap, onDevice, launch, sort)) {
      assertEquals(12, number(site, "gpu_calls"), site::toString);
      assertEquals(backend == Backend.HOST, list(site, "kernels").isEmpty(), report::toString);
    }
    assertEquals(1_200_000, number(site("app.Updates.update", "upload"), "bytes_up"));
    assertEquals(1_200_000, number(site("app.Updates.update", "download"), "bytes_down"));
    if (backend == Backend.HOST) {
      assertTrue(notes().contains("No kernels were recorded"), this::notes);
      return;
    }
    assertTrue(text(kernel(onHeap, "java_run"), "method").contains("Updates.lambda$onHeap$"));
    assertEquals(12, number(kernel(onDevice, "java_run"), "launches"));
    assertEquals(12, number(kernel(launch, "triple"), "launches"));
    assertEquals("", text(kernel(sort, "DeviceRadixSort"), "verdict"));
  }

  @Test
  void spillsAreToldFromALocalArray() throws Exception {
    profile(Backend.CUDA.jvm(ENFORCED), Spills.class.getName());
    JsonObject spilling = kernel(site("app.Spills.main", "launch"), "spilling");
    assertTrue(number(spilling, "spill_bytes") > 0, spilling::toString);
    assertTrue(number(spilling, "local_bytes") > 0, spilling::toString);
    JsonObject indexing = kernel(site("app.Spills.main", "launch"), "indexing");
    assertEquals(0, number(indexing, "spill_bytes"));
    assertEquals(64 * Float.BYTES, number(indexing, "local_bytes"));
  }

  @Test
  void countersTellAUnitStrideFromAStrideOfEight() throws Exception {
    profile(Backend.CUDA.jvm(ENFORCED), Strides.class.getName());
    JsonObject unit = kernel(site("app.Strides.unitStride", "forEach"), "java_run");
    JsonObject eight = kernel(site("app.Strides.strideOfEight", "forEach"), "java_run");
    if (number(unit, "counted_launches") == 0) {
      // One note gives the cause, and one what is missing.
      assertTrue(notes().contains("Without counters"), this::notes);
      assertTrue(notes().contains("No hardware counters were read"), this::notes);
      assertTrue(unit.get("bandwidth_estimated").getAsBoolean());
      return;
    }
    assertEquals(4, number(unit, "load_sectors_per_request"), 0.2);
    assertEquals(32, number(eight, "load_sectors_per_request"), 1.6);
    assertEquals("coalesced", text(unit, "coalescing"));
    assertEquals("scattered", text(eight, "coalescing"));
    assertTrue(text(eight, "verdict").contains("Strides.lambda$strideOfEight$"), eight::toString);
  }
}
