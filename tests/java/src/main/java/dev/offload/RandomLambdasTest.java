package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Keeping.Heap;
import dev.offload.Keeping.Kind;
import dev.offload.fuzz.BatchRun;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the small batches of random programs that the build compiles. */
class RandomLambdasTest extends AgentFixture {
  @ParameterizedTest
  @EnumSource
  void randomProgramsRunOnTheGpuWithTheResultsOfTheJvm(Backend backend) throws Exception {
    String counts = run(backend, "random-lambdas");
    assertTrue(counts.matches("(?s)equal on gpu: [1-9]\\d+\n.*equal after trap: [1-9].*"), counts);
    assertTrue(counts.matches("(?s).*programs spread: [1-9].*not spread: [1-9].*"), counts);
  }

  @ParameterizedTest
  @EnumSource
  void randomPipelinesKeepTheResultsAndIdentitiesOfTheJvm(Backend backend) throws Exception {
    String counts = run(backend, "random-lambdas/pipelines");
    assertTrue(counts.matches("(?s)equal on gpu: [1-9]\\d+\nequal when split: [1-9].*"), counts);
    assertTrue(
        counts.matches("(?s).*equal after trap: [1-9]\\d*\nequal when refused: 0\n.*"), counts);
  }

  @ParameterizedTest
  @EnumSource
  void randomLoopsOfCallsSeeNothingStale(Backend backend) throws Exception {
    String counts = run(backend, "random-lambdas/sequences");
    assertTrue(counts.matches("(?s).*equal on gpu: [1-9]\\d+\n.*"), counts);
    Keeping keeping = Keeping.on(Heap.G1);
    assertTrue(!keeping.keeps(Kind.ARRAY) || counts.matches("(?s).*they read: [1-9].*"), counts);
    assertEquals(keeping.keeps(Kind.RESULT), counts.matches("(?s).*they wrote: [1-9].*"), counts);
  }

  private static String run(Backend backend, String folder) throws Exception {
    String batch = ChildJvm.BUILD.resolve(folder).toString();
    return backend.jvm(AGENT, "-Dgpu.enforce=all").run(() -> BatchRun.main(new String[] {batch}));
  }
}
