package dev.offload.internal.bridge;

/** The native library's entry points for profilers. {@link Engine#load()} must have succeeded. */
public final class NativeProfile {
  private NativeProfile() {}

  /**
   * Records the kernels of calls that have a {@link Call#profileId} in this folder, given in UTF-8.
   * Called at most once, before any use of the GPU. The record ends with the JVM.
   */
  public static native void record(byte[] folder, boolean counters);

  /** Starts or stops the capture of a tool such as Nsight Systems. Opens the GPU if need be. */
  public static native void capture(boolean on);
}
