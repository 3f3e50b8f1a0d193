package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportsTest {
  @TempDir Path folder;

  private List<JsonObject> trace(ChildJvm jvm, ChildJvm.Scenario scenario) throws Exception {
    Path file = Files.writeString(folder.resolve("a trace.jsonl"), "an earlier run\n");
    jvm.with("-Dgpu.trace=" + file).run(scenario);
    return Files.readAllLines(file).stream()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .toList();
  }

  private static void sortThreeSizesAndHalt() {
    GpuArrays.sort(new int[999]);
    GpuArrays.sort(new int[1000]);
    GpuArrays.sort(new char[6000], 500, 5500);
    Runtime.getRuntime().halt(0);
  }

  @Test
  void theTraceHasALineForEachCandidateEvenAfterAHalt() throws Exception {
    List<JsonObject> lines =
        trace(
            Backend.HOST.jvm("-Dgpu.enable=sort", "-Dgpu.threshold=5000", "-Duser.language=de"),
            ReportsTest::sortThreeSizesAndHalt);
    assertEquals(2, lines.size());
    assertEquals("cpu", lines.get(0).get("ran").getAsString());
    assertEquals("below-threshold", lines.get(0).get("reason").getAsString());

    JsonObject line = lines.get(1);
    assertEquals(Set.of("op", "n", "site", "ran", "reason", "detail", "ms"), line.keySet());
    assertEquals("sort", line.get("op").getAsString());
    assertEquals(5000, line.get("n").getAsInt());
    assertEquals("gpu", line.get("ran").getAsString());
    assertTrue(line.get("ms").getAsDouble() > 0);
    String site = line.get("site").getAsString();
    assertTrue(site.matches("dev.offload.ReportsTest.sortThreeSizesAndHalt:[1-9]\\d*"), site);
  }

  @Test
  void smallCallsAreTracedWhenEnforced() throws Exception {
    ChildJvm jvm = Backend.HOST.jvm("-Dgpu.enforce=sort");
    assertEquals(3, trace(jvm, ReportsTest::sortThreeSizesAndHalt).size());
  }

  @Test
  void usersTextStaysTextInTheTrace() throws Exception {
    String library = "/no\"such\\\nlibrary";
    List<JsonObject> lines =
        trace(
            new ChildJvm().with("-Dgpu.enforce=sort", "-Dgpu.library=" + library),
            () -> GpuArrays.sort(new int[5]));
    assertEquals(1, lines.size());
    assertTrue(lines.get(0).get("detail").getAsString().contains(library));
  }

  @Test
  void aTraceToStandardOutputErasesNothing() throws Exception {
    String output =
        new ChildJvm()
            .with("-Dgpu.trace=/dev/stdout")
            .run(
                () -> {
                  System.out.println("earlier");
                  GpuArrays.sort(new int[1000]);
                });
    assertTrue(output.startsWith("earlier\n{\"op\":\"sort\""), output);
  }

  @Test
  void aTraceThatCannotBeWrittenCostsOneWarning() throws Exception {
    for (String path : List.of(folder + "/missing/trace", "/dev/full")) {
      String output =
          new ChildJvm().with("-Dgpu.trace=" + path).run(ReportsTest::sortThreeSizesAndHalt);
      assertEquals(1, output.lines().filter(line -> line.contains("gpu.trace")).count(), output);
    }
  }

  @Test
  void theTraceNeverReplacesAFileOnTheCommandLine() throws Exception {
    Path options = Files.writeString(folder.resolve("options"), "-Xss1m");
    Path link = Files.createLink(folder.resolve("link"), options);
    String output =
        new ChildJvm()
            .with("@" + options, "-Dgpu.trace=" + link)
            .run(ReportsTest::sortThreeSizesAndHalt);
    assertTrue(output.contains("it is an input of this program"), output);
    assertEquals("-Xss1m", Files.readString(options));
  }

  @Test
  void verboseGivesOneLineForEachDecision() throws Exception {
    String output =
        Backend.HOST
            .jvm("-Dgpu.enable=sort", "-Dgpu.threshold=5000", "-Dcom.ibm.gpu.verbose")
            .run(ReportsTest::sortThreeSizesAndHalt);
    List<String> lines = output.lines().filter(line -> line.contains("offload: ")).toList();
    assertEquals(2, lines.size(), output);
    assertTrue(lines.get(1).contains("sort of 5000 elements ran on the gpu (above-threshold)"));
  }

  @Test
  void aMistypedSettingIsWarnedOfOnce() throws Exception {
    String output =
        new ChildJvm().with("-Dgpu.enable=srot").run(ReportsTest::sortThreeSizesAndHalt);
    assertEquals(1, output.lines().filter(line -> line.contains("srot")).count(), output);
  }
}
