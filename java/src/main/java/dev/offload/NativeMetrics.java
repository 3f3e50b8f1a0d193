package dev.offload;

import org.jspecify.annotations.Nullable;

/**
 * The native library's entry points for {@link Metrics}. {@link Engine#load()} must have succeeded.
 * None opens a GPU.
 */
final class NativeMetrics {
  private NativeMetrics() {}

  static native long devicePoolBytes();

  static native long pinnedPoolBytes();

  /** Returns null past the last device. */
  static native GpuMXBean.@Nullable Vitals vitals(int device);
}
