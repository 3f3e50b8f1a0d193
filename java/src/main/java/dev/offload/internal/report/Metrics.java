package dev.offload.internal.report;

import dev.offload.GpuMXBean;
import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeMetrics;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Reads each figure when it is asked for, and so adds nothing to a call. */
public final class Metrics implements GpuMXBean {
  public static final Metrics INSTANCE = new Metrics();

  private Metrics() {}

  @Override
  public long getGpuCalls() {
    return calls(Call::isOnGpu);
  }

  @Override
  public long getCpuCalls() {
    return calls(reason -> !Call.isOnGpu(reason));
  }

  @Override
  public long getFallBacks() {
    return calls(Metrics::isFallBack);
  }

  /** Whether the GPU could not take the call. */
  private static boolean isFallBack(Reason reason) {
    return reason.compareTo(Reason.UNTRANSLATABLE) >= 0;
  }

  private static long calls(Predicate<Reason> wanted) {
    return CallCounts.byCode(wanted).values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public Map<String, Long> getCallsByReason() {
    return CallCounts.byCode(reason -> true);
  }

  @Override
  public Map<String, Long> getFallBacksByReason() {
    return CallCounts.byCode(Metrics::isFallBack);
  }

  @Override
  public long getBytesUploaded() {
    return CallCounts.bytesUp.get();
  }

  @Override
  public long getBytesDownloaded() {
    return CallCounts.bytesDown.get();
  }

  @Override
  public long getBytesSaved() {
    return CallCounts.bytesSaved.get();
  }

  @Override
  public long getDevicePoolBytes() {
    return Engine.loaded() ? NativeMetrics.devicePoolBytes() : 0;
  }

  @Override
  public long getPinnedPoolBytes() {
    return Engine.loaded() ? NativeMetrics.pinnedPoolBytes() : 0;
  }

  @Override
  public Map<Integer, Vitals> getDevices() {
    Map<Integer, Vitals> devices = new LinkedHashMap<>();
    if (Engine.load()) {
      for (Vitals vitals; (vitals = NativeMetrics.vitals(devices.size())) != null; ) {
        devices.put(devices.size(), vitals);
      }
    }
    return devices;
  }
}
