package dev.offload;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Offload has done in this JVM, and how its GPUs are now. {@link Gpu#metrics()} returns it,
 * and {@code -Dgpu.jmx} registers it as {@code dev.offload:type=Gpu}. Reading it creates no CUDA
 * context. Later releases may add attributes, so applications should not implement it.
 */
public interface GpuMXBean {
  /** Returns how many calls were decided for the GPU. Launches and transfers are no decisions. */
  long getGpuCalls();

  /** Returns how many calls ran on the JVM, for whatever reason. */
  long getCpuCalls();

  /** Returns how many of those ran on the JVM because the GPU could not take them. */
  long getFallBacks();

  /** Returns the count of calls under every {@link Reason#code()}. */
  Map<String, Long> getCallsByReason();

  /** Returns the same for the reasons that are fall-backs, such as {@code trap}. */
  Map<String, Long> getFallBacksByReason();

  /** Returns the bytes sent to GPUs by calls, launches and {@link DeviceArray}s. */
  long getBytesUploaded();

  /** Returns the bytes that they fetched. */
  long getBytesDownloaded();

  /** Returns the bytes that calls have not had to move, since those had stayed on a GPU. */
  long getBytesSaved();

  /** Returns the memory that Offload holds on all GPUs, in use or idle, CUDA's contexts aside. */
  long getDevicePoolBytes();

  /** Returns the pinned host memory that Offload holds, in use or idle. */
  long getPinnedPoolBytes();

  /** Returns each visible GPU under its {@link GpuDevice#index()}; none if there is no driver. */
  Map<Integer, Vitals> getDevices();

  /**
   * The state of a whole GPU, other processes included. A reading that it lacks is null.
   *
   * @param name the product name
   * @param loadPercent the share of the driver's last sampling period in which a kernel ran
   * @param memoryUsedBytes as nvidia-smi counts it
   * @param memoryTotalBytes as nvidia-smi counts it
   * @param temperatureCelsius of the chip
   */
  record Vitals(
      String name,
      @Nullable Double loadPercent,
      @Nullable Long memoryUsedBytes,
      @Nullable Long memoryTotalBytes,
      @Nullable Double temperatureCelsius) {}
}
