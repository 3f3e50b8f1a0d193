package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.offload.internal.bridge.ElementType;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** The ways that an operation can run, all of which must give the same result. */
enum Route {
  JVM(Backend.HOST, "-Dgpu.disable=sort"),
  HOST(Backend.HOST, "-Xcheck:jni"),
  HOST_IN_PIECES(Backend.HOST, "-Dgpu.memory=64k"),
  CUDA(Backend.CUDA, "-Xshare:auto"),
  CUDA_IN_PIECES(Backend.CUDA, "-Dgpu.memory=64k");

  private static final int CAP_BYTES = 64 << 10;

  private final Backend backend;
  private final String option;

  Route(Backend backend, String option) {
    this.backend = backend;
    this.option = option;
  }

  /** Also fails on any message, such as one from {@code -Xcheck:jni}. */
  void run(ChildJvm.Scenario scenario) throws Exception {
    assertEquals("", backend.jvm("-Dgpu.enforce=sort", option).run(scenario));
  }

  /** A count of keys that is too large for one piece, if this route has pieces. */
  int count(Class<?> type) {
    return inPieces() ? CAP_BYTES / ElementType.of(type).bytes + 1 : 20_011;
  }

  /** Gives arrays of each type: random ones, and ones with many ties. */
  void forEachInput(Consumer<Object> test) {
    for (Class<?> type : Keys.TYPES) {
      for (int count : inPieces() ? new int[] {count(type)} : new int[] {1, 300, count(type)}) {
        SplittableRandom random = new SplittableRandom(count);
        Object keys = Keys.random(type, count, random);
        test.accept(Keys.copy(keys));
        // Some of these differ in their low bits only.
        test.accept(
            Keys.of(type, count, i -> Keys.getBits(keys, random.nextInt(count) % 60) ^ (i % 3)));
      }
    }
  }

  void assertTaken(String operation) {
    Decision decision = Gpu.lastDecision().orElseThrow();
    assertEquals(operation, decision.operation());
    assertEquals(
        this == JVM ? Reason.DISABLED : Reason.ENFORCED, decision.reason(), decision::toString);
    assertEquals(inPieces(), decision.detail().contains("pieces"), decision::toString);
  }

  private boolean inPieces() {
    return this == HOST_IN_PIECES || this == CUDA_IN_PIECES;
  }
}
