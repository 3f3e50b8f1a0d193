package dev.offload;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.fuzz.BatchRun;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the small batch of random programs that the build compiles. */
class RandomLambdasTest extends AgentFixture {
  @ParameterizedTest
  @EnumSource
  void randomProgramsRunOnTheGpuWithTheResultsOfTheJvm(Backend backend) throws Exception {
    String batch = ChildJvm.BUILD.resolve("random-lambdas").toString();
    String counts =
        backend.jvm(AGENT, "-Dgpu.enforce=all").run(() -> BatchRun.main(new String[] {batch}));
    assertTrue(counts.matches("equal on gpu: [1-9]\\d+\nequal after trap: [1-9](?s).*"), counts);
    assertTrue(counts.matches("(?s).*programs spread: [1-9].*not spread: [1-9].*"), counts);
  }
}
