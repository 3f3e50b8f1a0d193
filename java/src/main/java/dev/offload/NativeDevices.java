package dev.offload;

/** The native side of {@link GpuDevice}. The library must have been loaded. */
final class NativeDevices {
  private NativeDevices() {}

  /** Returns a JSON array, with an object for each card. */
  static native String facts();

  /** Starts the card, and returns a count or {@link NativeRuntime#NEVER} for each descriptor. */
  static native int[] measureThresholds(int device, boolean vectorisedJdk, byte[] types);
}
