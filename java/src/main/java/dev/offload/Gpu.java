package dev.offload;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeDevices;
import dev.offload.internal.bridge.NativeProfile;
import dev.offload.internal.bridge.NativeRuntime;
import dev.offload.internal.bridge.Verdict;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.report.Metrics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Tells a program which GPUs it has, and where its calls ran. */
public final class Gpu {
  private Gpu() {}

  /**
   * Returns the CUDA devices that this process can see, or none if there is no working driver. One
   * that is too old, or whose driver is, has a {@link GpuDevice#problem()}. Works without {@code
   * gpu.enable}, and creates no CUDA context.
   */
  public static List<GpuDevice> devices() {
    return Engine.load() ? GpuDevice.readAll(NativeDevices.facts()) : List.of();
  }

  /** Returns where the current thread's last {@link GpuArrays} call or hooked call ran, and why. */
  public static Optional<Decision> lastDecision() {
    Verdict verdict = Call.ofThisThread().verdict();
    return verdict == null ? Optional.empty() : Optional.of(new Decision(verdict));
  }

  /** Returns how many calls, on all threads, have been decided for this reason. */
  public static long callCount(Reason reason) {
    return CallCounts.totals()[reason.ordinal()];
  }

  /** Returns the live counts and readings that {@code -Dgpu.jmx} shows. It needs no JMX. */
  public static GpuMXBean metrics() {
    return Metrics.INSTANCE;
  }

  /**
   * Starts and measures the GPU now, which otherwise happens in the background while early calls
   * run on the JVM. Blocks for some hundreds of milliseconds the first time.
   *
   * @return whether the GPU is enabled and usable
   */
  public static boolean warmUp() {
    return Settings.CURRENT.anyFeatureOn() && Engine.warmUp();
  }

  /**
   * Returns about how many random elements it takes for a sort to go to the GPU on this host, or
   * nothing if none would. Calls {@link #warmUp()}. The figure follows the times of real calls.
   *
   * @param elementType {@code int.class}, {@code double.class} and so on
   * @throws IllegalArgumentException if {@link GpuArrays} cannot sort that type
   */
  public static OptionalInt sortThreshold(Class<?> elementType) {
    ElementType type = ElementType.of(elementType);
    boolean usable = Settings.CURRENT.mode(Feature.SORT) != Mode.OFF && warmUp();
    int threshold = usable ? NativeRuntime.threshold(type.descriptor) : NativeRuntime.NEVER;
    return NativeRuntime.unlessNever(threshold);
  }

  /**
   * Begins the capture of a tool that waits for it, such as {@code nsys profile
   * --capture-range=cudaProfilerApi}. Starts the GPU if need be, and does nothing if the GPU is off
   * or unusable.
   */
  public static void profilerStart() {
    capture(true);
  }

  /** Ends the capture that {@link #profilerStart()} began. */
  public static void profilerStop() {
    capture(false);
  }

  private static void capture(boolean on) {
    if (Settings.CURRENT.anyFeatureOn() && Engine.load() && Engine.problem() == null) {
      NativeProfile.capture(on);
    }
  }
}
