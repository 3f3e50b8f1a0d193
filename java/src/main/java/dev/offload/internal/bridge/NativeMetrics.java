package dev.offload.internal.bridge;

import dev.offload.GpuMXBean;
import org.jspecify.annotations.Nullable;

/**
 * The native library's entry points for {@code Metrics}. {@link Engine#load()} must have succeeded.
 * None opens a GPU.
 */
public final class NativeMetrics {
  private NativeMetrics() {}

  public static native long devicePoolBytes();

  public static native long pinnedPoolBytes();

  /** Returns null past the last device. */
  public static native GpuMXBean.@Nullable Vitals vitals(int device);
}
