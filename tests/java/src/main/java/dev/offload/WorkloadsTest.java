package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The programs in workloads/ give their usual output under the agent, and use the GPU for it. */
class WorkloadsTest extends AgentFixture {
  private static final Path WORKLOADS = ChildJvm.BUILD.resolve("workloads");

  /** The cases of Semantics that make more than one call. */
  private static final Map<String, Integer> CALLS =
      Map.of(
          "gpu.aliased-arrays", 2,
          "gpu.array-changed-between-calls", 4,
          "gpu.static-fields-change", 3,
          "gpu.bound-method-reference", 3,
          "gpu.captured-function", 3,
          "gpu.interface-changes-between-calls", 3,
          "gpu.max-of-zeros-and-nothing", 2,
          "gpu.sort-nan-and-zero", 2,
          "gpu.sort-subrange", 2);

  /** A line of output, and the decisions that were made since the line before. */
  private record Case(String line, List<JsonObject> decisions) {
    List<String> field(String name) {
      return decisions.stream().map(decision -> decision.get(name).getAsString()).toList();
    }
  }

  private static List<Case> runEnforced(Backend backend, String... program) throws Exception {
    ChildJvm jvm = backend.jvm(AGENT, "-Dgpu.enforce=all", "-Dgpu.trace=/dev/stdout");
    List<Case> cases = new ArrayList<>();
    List<JsonObject> decisions = new ArrayList<>();
    for (String line : jvm.with("-cp", WORKLOADS.toString()).launch(program).lines().toList()) {
      if (line.startsWith("{")) {
        decisions.add(JsonParser.parseString(line).getAsJsonObject());
      } else {
        cases.add(new Case(line, List.copyOf(decisions)));
        decisions.clear();
      }
    }
    return cases;
  }

  @ParameterizedTest
  @EnumSource
  void semanticsPrintsWhatIsExpectedAndEachCaseRunsWhereItsNameSays(Backend backend)
      throws Exception {
    List<Case> cases = runEnforced(backend, "Semantics");
    assertEquals(
        Files.readAllLines(WORKLOADS.resolve("Semantics.expected")),
        cases.stream().map(Case::line).toList());
    for (Case one : cases) {
      String name = one.line.substring(0, one.line.indexOf(' '));
      if (name.startsWith("gpu.")) {
        String reason = one.line.endsWith("Exception") ? "trap" : "enforced";
        List<String> expected = Collections.nCopies(CALLS.getOrDefault(name, 1), reason);
        assertEquals(expected, one.field("reason"), one::toString);
      } else {
        assertFalse(one.field("ran").contains("gpu"), one::toString);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void speedGivesTheChecksumsOfThePlainJvmWithEveryJobOnTheGpu(Backend backend) throws Exception {
    List<Case> jobs = runEnforced(backend, "Speed", "0");
    String plain = new ChildJvm().launch("-cp", WORKLOADS.toString(), "Speed", "0");
    assertEquals(withoutTimes(plain.lines()), withoutTimes(jobs.stream().map(Case::line)));
    for (Case job : jobs) {
      assertEquals(List.of("gpu"), job.field("ran").stream().distinct().toList(), job::toString);
    }
  }

  private static List<String> withoutTimes(Stream<String> lines) {
    return lines.map(line -> line.replaceFirst(" first_ms=.*", "")).toList();
  }
}
