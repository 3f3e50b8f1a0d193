package dev.offload;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

/** Where a child JVM's sorts run. Tests on {@link #CUDA} are skipped where there is no GPU. */
enum Backend {
  HOST,
  CUDA;

  static final String TEST_LIBRARY =
      "-Dgpu.library=" + ChildJvm.BUILD.resolve("lib/liboffload-jni-test.so");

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

  private ChildJvm requiringDevice() {
    assumeFalse(this == CUDA && Gpu.devices().isEmpty(), "no GPU");
    return new ChildJvm().with("--enable-native-access=ALL-UNNAMED");
  }
}
