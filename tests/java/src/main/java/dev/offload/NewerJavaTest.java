package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Switches on patterns, and memory segments. The build compiles NewerJava if it finds a JDK that
 * can.
 */
class NewerJavaTest extends AgentFixture {
  @ParameterizedTest
  @EnumSource
  void patternsAndSegmentsRunOnTheGpu(Backend backend) throws Exception {
    Path classes = ChildJvm.BUILD.resolve("samples/22");
    assumeTrue(Runtime.version().feature() >= 22 && Files.exists(classes), "no JDK 22");
    String path = classes + ":" + JAR + ":" + ChildJvm.BUILD.resolve("offload-tests.jar");
    assertEquals(
        "",
        backend
            .jvm(AGENT, "-Dgpu.enforce=all", "-Xcheck:jni")
            .launch("-cp", path, "dev.offload.NewerJava"));
  }
}
