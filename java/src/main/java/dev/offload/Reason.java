package dev.offload;

import java.util.Locale;

/**
 * Why a call ran where it did. A call that both sides ran counts as on the GPU. Later releases may
 * add reasons.
 */
public enum Reason {
  /** On the GPU, which was expected to be faster. */
  FASTER,
  /** On the GPU, because of {@code gpu.enforce}. */
  ENFORCED,
  /** On the GPU: the call had at least {@code gpu.threshold} elements. */
  ABOVE_THRESHOLD,
  /** The operation is not enabled, or {@code gpu.disable} names it. */
  DISABLED,
  /** Too few elements for any GPU to win. */
  TOO_SMALL,
  /** The call had fewer than {@code gpu.threshold} elements. */
  BELOW_THRESHOLD,
  /** The JVM was expected to be faster. */
  CPU_FASTER,
  /** The elements look ordered, and the JVM finishes those in one pass. */
  PRESORTED,
  /** The JVM ran the call so that the two sides could be compared. */
  MEASURING,
  /** The GPU or its memory was not ready, and the call would not have repaid the wait. */
  WARMING_UP,
  /** {@code gpu.explain} is set: the code was translated and compiled, and ran on the JVM. */
  EXPLAINED,
  /** {@code gpu.verify} ran the call on both sides, and they agreed. */
  VERIFIED,
  // This and all that follow count as fall-backs.
  /** The code uses something that a kernel cannot do, or is past a limit. */
  UNTRANSLATABLE,
  /**
   * The kernel met an exception or a path that it lacks, so the JVM ran the call from the start.
   */
  TRAP,
  /** {@code gpu.verify} ran the call on both sides, they differed, and the JVM's result counts. */
  MISMATCH,
  /** NVRTC, which compiles kernels, is missing or failed. */
  NO_COMPILER,
  /** More elements than the GPU takes in one call. */
  TOO_LARGE,
  /** Too little device memory is free, or allowed by {@code gpu.memory}. */
  DEVICE_MEMORY,
  /** The host could not spare or pin memory for the transfer. */
  HOST_MEMORY,
  /** The GPU failed during the call, and will be tried again. */
  DEVICE_FAULT,
  /** Not Linux on x86-64. */
  UNSUPPORTED_PLATFORM,
  /** The native library could not be loaded. */
  NO_LIBRARY,
  /** There is no NVIDIA driver. */
  NO_DRIVER,
  /** The NVIDIA driver is too old for this build. */
  OLD_DRIVER,
  /** No GPU is visible, or CUDA could not start. */
  NO_DEVICE,
  /** This build has no code for the GPU. */
  UNSUPPORTED_DEVICE,
  /** The GPU failed for good; it is not used again in this process. */
  DEVICE_LOST,
  /** The JVM is exiting. */
  SHUTTING_DOWN;

  /** Returns the name that traces and logs use, such as {@code no-driver}. */
  public String code() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
