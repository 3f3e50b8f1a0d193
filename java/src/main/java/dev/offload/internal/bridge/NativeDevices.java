package dev.offload.internal.bridge;

import dev.offload.GpuDevice;

/** The native side of {@link GpuDevice}. The library must have been loaded. */
public final class NativeDevices {
  private NativeDevices() {}

  /** Returns a JSON array, with an object for each card. */
  public static native String facts();

  /** Starts the card, and returns a count or {@link NativeRuntime#NEVER} for each descriptor. */
  public static native int[] measureThresholds(int device, boolean vectorisedJdk, byte[] types);
}
