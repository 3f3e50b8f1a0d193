package dev.offload;

import static dev.offload.LookAheadProbe.REACHES;
import static dev.offload.LookAheadProbe.STALE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.ChildJvm.Scenario;
import dev.offload.LookAheadProbe.Look;
import java.util.List;
import java.util.stream.IntStream;

/** What the tests of the look-ahead share. */
abstract class LookAheadFixture extends AgentFixture {
  static ChildJvm probed(String... options) {
    return Backend.HOST.jvm(AGENT, "-Dgpu.enable=streams").with(options);
  }

  /** Runs each part in one child, with the probe as its hook. */
  static void check(ChildJvm jvm, Scenario... parts) throws Exception {
    jvm.run(
        () -> {
          LookAheadProbe.install();
          for (Scenario part : parts) {
            part.run();
          }
        });
  }

  static void pass() {
    IntStream.range(0, 2).parallel().forEach(index -> STALE[index] += 0.5);
  }

  /** The look from one terminal through this code to another. */
  static Look across(Scenario code) throws Exception {
    return LookAheadProbe.warmLooksOf(
            () -> {
              pass();
              try {
                code.run();
              } catch (RuntimeException expected) {
                return;
              }
              pass();
            })
        .get(0);
  }

  static void assertFollows(Scenario code, String... told) throws Exception {
    assertEquals(new Look(REACHES, List.of(told)), across(code));
  }

  static void assertStops(String words, Scenario code) throws Exception {
    assertSays(words, across(code));
  }

  static void assertSays(String words, Look look) {
    assertTrue(look.verdict().contains(words), look::toString);
  }

  /** Checks that each terminal but the last is known to reach the next. */
  static void assertLoops(int terminals, Scenario program) throws Exception {
    List<Look> looks = LookAheadProbe.warmLooksOf(program);
    assertEquals(terminals, looks.size());
    for (Look look : looks.subList(0, terminals - 1)) {
      assertEquals(REACHES, look.verdict());
    }
    assertNotEquals(REACHES, looks.get(terminals - 1).verdict());
  }

  /** Writes an element that depends on all the bits, so that the probe notices a wrong one. */
  static void show(long bits) {
    STALE[(int) ((bits >>> 1) % (STALE.length - 1) + (bits & 1))] = 1;
  }
}
