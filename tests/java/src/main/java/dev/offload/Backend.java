package dev.offload;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Where a child JVM's sorts run. Tests on {@link #CUDA} are skipped where there is no GPU. */
enum Backend {
  HOST,
  CUDA;

  private static final Path TEST_LIBRARY_FILE =
      ChildJvm.BUILD.resolve("lib/liboffload-jni-test.so");
  static final String TEST_LIBRARY = "-Dgpu.library=" + TEST_LIBRARY_FILE;

  /** On CUDA, with the library that ships. */
  ChildJvm jvm(String... options) {
    return this == HOST ? jvmWithFaults(options) : requiringDevice().with(options);
  }

  /** With the test library, so that {@link TestDevice} works. */
  ChildJvm jvmWithFaults(String... options) {
    ChildJvm jvm = requiringDevice().with(options);
    jvm.with(TEST_LIBRARY);
    return this == CUDA ? jvm.env("OFFLOAD_TEST_ON_CUDA", "1") : jvm;
  }

  /** A jar that unpacks its own library, as the shipped one does, and so needs no gpu.library. */
  Path selfContainedJar(Path folder) throws IOException {
    requireDevice();
    Path shipped = ChildJvm.BUILD.resolve("offload.jar");
    if (this == CUDA) {
      return shipped;
    }
    Map<String, byte[]> entries = Jars.read(shipped);
    byte[] library = Files.readAllBytes(TEST_LIBRARY_FILE);
    entries.replaceAll((name, bytes) -> name.endsWith(".so") ? library : bytes);
    return Jars.write(folder.resolve("offload.jar"), entries);
  }

  private void requireDevice() {
    assumeFalse(this == HOST && System.getenv("OFFLOAD_TESTS_SKIP_HOST") != null, "left out");
    assumeFalse(this == CUDA && Gpu.devices().isEmpty(), "no GPU");
  }

  private ChildJvm requiringDevice() {
    requireDevice();
    return new ChildJvm().with("--enable-native-access=ALL-UNNAMED");
  }
}
