package dev.offload.internal.bridge;

import dev.offload.Reason;

/** Each reason in words, for a decision that has no more to say. */
final class Summaries {
  private Summaries() {}

  static String of(Reason reason) {
    return switch (reason) {
      case FASTER -> "the GPU is faster";
      case ENFORCED -> "gpu.enforce, gpu.require or gpu.verify is set";
      case ABOVE_THRESHOLD -> "at least gpu.threshold elements";
      case DISABLED ->
          "not enabled; name sort, elementwise or streams in -Dgpu.enable, and check gpu.disable";
      case TOO_SMALL -> "too few elements for a GPU";
      case BELOW_THRESHOLD -> "fewer than gpu.threshold elements";
      case CPU_FASTER -> "the JVM is faster";
      case PRESORTED -> "the elements look ordered, and the JVM needs one pass";
      case MEASURING -> "the two sides are being timed";
      case WARMING_UP -> "the GPU is not ready, and this call would not repay the wait";
      case EXPLAINED -> "gpu.explain is set";
      case VERIFIED -> "the GPU gave the same result";
      case MISMATCH -> "the GPU gave another result";
      case UNTRANSLATABLE -> "the code cannot run on a GPU";
      case TRAP -> "the kernel trapped, and the JVM ran the call again";
      case NO_COMPILER -> "no NVRTC";
      case TOO_LARGE -> "too many elements";
      case DEVICE_MEMORY -> "not enough device memory";
      case HOST_MEMORY -> "not enough host memory";
      case DEVICE_FAULT -> "the GPU failed";
      case UNSUPPORTED_PLATFORM -> "unsupported platform";
      case NO_LIBRARY -> "no native library";
      case NO_DRIVER -> "no NVIDIA driver";
      case OLD_DRIVER -> "the NVIDIA driver is too old";
      case NO_DEVICE -> "no GPU";
      case UNSUPPORTED_DEVICE -> "unsupported GPU";
      case DEVICE_LOST -> "the GPU was lost";
      case SHUTTING_DOWN -> "the JVM is exiting";
    };
  }
}
