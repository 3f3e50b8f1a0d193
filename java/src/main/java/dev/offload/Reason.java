package dev.offload;

import java.util.Locale;

/** Why a call ran where it did. Later releases may add reasons. */
public enum Reason {
  /** On the GPU, which was expected to be faster. */
  FASTER("the GPU is faster"),
  /** On the GPU, because of {@code gpu.enforce}. */
  ENFORCED("gpu.enforce is set"),
  /** On the GPU: the call had at least {@code gpu.threshold} elements. */
  ABOVE_THRESHOLD("at least gpu.threshold elements"),
  /** The operation is not enabled, or {@code gpu.disable} names it. */
  DISABLED("not enabled; name sort, elementwise or streams in -Dgpu.enable, and check gpu.disable"),
  /** Too few elements for any GPU to win. */
  TOO_SMALL("too few elements for a GPU"),
  /** The call had fewer than {@code gpu.threshold} elements. */
  BELOW_THRESHOLD("fewer than gpu.threshold elements"),
  /** The JVM was expected to be faster. */
  CPU_FASTER("the JVM is faster"),
  /** The elements look ordered, and the JVM finishes those in one pass. */
  PRESORTED("the elements look ordered, and the JVM needs one pass"),
  /** The two sides are close, so the JVM ran the call to be timed. */
  MEASURING("the two sides are close, so the JVM is being timed"),
  /** The GPU or its memory was not ready, and the call would not have repaid the wait. */
  WARMING_UP("the GPU is not ready, and this call would not repay the wait"),
  /** {@code gpu.explain} is set: the code was translated and compiled, and ran on the JVM. */
  EXPLAINED("gpu.explain is set"),
  /** The code uses something that a kernel cannot do, or is past a limit. */
  UNTRANSLATABLE("the code cannot run on a GPU"),
  /**
   * The kernel met an exception or a path that it lacks, so the JVM ran the call from the start.
   */
  TRAP("the kernel trapped, and the JVM ran the call again"),
  /** NVRTC, which compiles kernels, is missing or failed. */
  NO_COMPILER("no NVRTC"),
  /** More elements than the GPU takes in one call. */
  TOO_LARGE("too many elements"),
  /** Too little device memory is free, or allowed by {@code gpu.memory}. */
  DEVICE_MEMORY("not enough device memory"),
  /** The host could not spare or pin memory for the transfer. */
  HOST_MEMORY("not enough host memory"),
  /** The GPU failed during the call, and will be tried again. */
  DEVICE_FAULT("the GPU failed"),
  /** Not Linux on x86-64. */
  UNSUPPORTED_PLATFORM("unsupported platform"),
  /** The native library could not be loaded. */
  NO_LIBRARY("no native library"),
  /** There is no NVIDIA driver. */
  NO_DRIVER("no NVIDIA driver"),
  /** The NVIDIA driver is too old for this build. */
  OLD_DRIVER("the NVIDIA driver is too old"),
  /** No GPU is visible, or CUDA could not start. */
  NO_DEVICE("no GPU"),
  /** This build has no code for the GPU. */
  UNSUPPORTED_DEVICE("unsupported GPU"),
  /** The GPU failed for good; it is not used again in this process. */
  DEVICE_LOST("the GPU was lost"),
  /** The JVM is exiting. */
  SHUTTING_DOWN("the JVM is exiting");

  final String summary;

  Reason(String summary) {
    this.summary = summary;
  }

  /** Returns the name that traces and logs use, such as {@code no-driver}. */
  public String code() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static Reason ofCode(String code) {
    return valueOf(code.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** Whether the GPU could not take the call. Such reasons are declared last. */
  boolean isFallBack() {
    return compareTo(UNTRANSLATABLE) >= 0;
  }

  boolean onGpu() {
    return this == FASTER || this == ENFORCED || this == ABOVE_THRESHOLD;
  }
}
