package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.Advised;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What the profile and {@code gpu.explain} say of a program on a machine with no GPU. */
class AdvisorTest extends AgentFixture {
  private static final String JAVA = System.getProperty("java.home") + "/bin/java";
  private static final String TESTS_JAR = ChildJvm.BUILD.resolve("offload-tests.jar").toString();

  private static ChildJvm withNoGpu() {
    return new ChildJvm().env("CUDA_VISIBLE_DEVICES", "-1").with("-cp", TESTS_JAR);
  }

  private JsonObject profileFromJar(String... parts) throws Exception {
    Path file = folder.resolve("report.json");
    withNoGpu()
        .under(JAVA, "-jar", JAR.toString(), "profile", "--json", "-o", file.toString(), "--")
        .with(Advised.class.getName())
        .launch(parts);
    return JsonParser.parseString(Files.readString(file)).getAsJsonObject();
  }

  private static void assertHas(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text != null && text.contains(part), () -> part + " is not in " + text);
    }
  }

  @Test
  void everySiteHasAVerdict() throws Exception {
    JsonObject report = profileFromJar("long", "sites");
    Map<String, String> verdicts =
        report.getAsJsonArray("sites").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .collect(
                Collectors.toMap(
                    site -> site.get("site").getAsString().replaceAll(".*\\.|:\\d+", ""),
                    site -> String.join(" ", valuesOf(site, "cpu_calls", "outlook", "advice"))));
    assertEquals(11, verdicts.size(), verdicts::toString);
    assertHas(verdicts.get("rows"), " would-run ");
    for (String fit : List.of("lateClass", "fromSet", "sortByNumber")) {
      assertTrue(verdicts.get(fit).matches("1 (would-run|too-short) .*"), verdicts::toString);
      assertFalse(verdicts.get(fit).contains("traps"), verdicts::toString);
    }
    assertHas(verdicts.get("sharedMap"), "1 blocked ", "Advised.java:", "atomic array");
    assertHas(verdicts.get("inLoop"), "1 blocked ", "loops", "nanoTime", "outside the stream");
    assertHas(verdicts.get("underCondition"), "traps if any element reaches", "println");
    assertHas(verdicts.get("chunks"), "1 blocked ", "at most 4 elements");
    assertHas(verdicts.get("tiny"), "500 too-short ", "at most 10 elements");
    assertHas(verdicts.get("endless"), "1 blocked ", "not known in advance");
    assertHas(verdicts.get("sortByName"), "1 blocked ", "String");
    assertTrue(report.get("most_gain").getAsDouble() > 1, report::toString);
  }

  /** Its source is copied before anything else has loaded the native library. */
  @Test
  void aCollectionIsJudgedInTheProgramsFirstCall() throws Exception {
    JsonObject site = profileFromJar("deque").getAsJsonArray("sites").get(0).getAsJsonObject();
    assertHas(site.get("advice").getAsString(), "Suits a GPU");
    String output = withNoGpu().with(AGENT, "-Dgpu.explain").launch("app.Advised", "deque");
    assertHas(output, "Advised.fromDeque", "(explained): translated");
  }

  @Test
  void aProgramWithNoCallIsToldWhereItsTimeLies() throws Exception {
    JsonObject report = profileFromJar("executor");
    assertEquals(0, report.getAsJsonArray("sites").size());
    assertEquals(1, report.get("most_gain").getAsDouble());
    assertFalse(report.get("notes").toString().contains("No JVM left"), report::toString);
    assertTrue(
        report.getAsJsonArray("elsewhere").asList().stream()
            .map(place -> valuesOf(place.getAsJsonObject(), "runs_in"))
            .anyMatch(List.of("executor")::equals),
        report::toString);
    assertHas(report.get("elsewhere").toString(), "app.Advised.churn");
  }

  @Test
  void theJarPassesOnASignalAndStillReports() throws Exception {
    String script = "trap 'exit 7' TERM; kill -TERM $PPID; while :; do sleep 0.01; done";
    String output =
        new ChildJvm()
            .expectingExit(7)
            .launch("-jar", JAR.toString(), "profile", "sh", "-c", script);
    assertHas(output, "Exit code 7");
  }

  @Test
  void explainCoversFewRowsAndSaysWhereAKernelTraps() throws Exception {
    String output = withNoGpu().with(AGENT, "-Dgpu.explain").launch("app.Advised", "sites");
    Map<String, String> lines =
        messages(output).stream()
            .filter(line -> line.contains("app.Advised."))
            .collect(
                Collectors.toMap(
                    line -> line.replaceAll(".*?Advised\\.(\\w+):.*", "$1"), line -> line));
    assertHas(lines.get("rows"), "720 elements", "(explained): translated");
    assertFalse(lines.get("lateClass").contains("traps"), lines::toString);
    assertHas(lines.get("tiny"), "10 elements", "(explained): translated");
    assertHas(lines.get("inLoop"), "(trap): no path through its loops avoids", "nanoTime");
    assertHas(lines.get("underCondition"), "(explained)", "traps if any element reaches");
    assertHas(lines.get("endless"), "(untranslatable)");
  }
}
