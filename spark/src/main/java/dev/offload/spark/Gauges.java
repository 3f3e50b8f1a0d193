package dev.offload.spark;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import dev.offload.Gpu;
import dev.offload.GpuDevice;
import dev.offload.GpuMXBean;
import dev.offload.GpuMXBean.Vitals;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@link Gpu#metrics()} as Spark metrics. Each is read when a sink asks. */
final class Gauges {
  private final GpuMXBean metrics = Gpu.metrics();
  private final MetricRegistry registry;

  private Gauges(MetricRegistry registry) {
    this.registry = registry;
  }

  static void register(MetricRegistry registry, List<GpuDevice> devices) {
    Gauges gauges = new Gauges(registry);
    gauges.addCounters();
    devices.forEach(gauges::addReadings);
  }

  private void addCounters() {
    add("gpuCalls", metrics::getGpuCalls);
    add("cpuCalls", metrics::getCpuCalls);
    add("fallBacks", metrics::getFallBacks);
    add("bytesUploaded", metrics::getBytesUploaded);
    add("bytesDownloaded", metrics::getBytesDownloaded);
    add("bytesSaved", metrics::getBytesSaved);
    add("devicePoolBytes", metrics::getDevicePoolBytes);
    add("pinnedPoolBytes", metrics::getPinnedPoolBytes);
    for (String reason : metrics.getCallsByReason().keySet()) {
      add("calls." + reason, () -> metrics.getCallsByReason().getOrDefault(reason, 0L));
    }
  }

  private void addReadings(GpuDevice device) {
    addReading(device, "loadPercent", Vitals::loadPercent);
    addReading(device, "memoryUsedBytes", Vitals::memoryUsedBytes);
    addReading(device, "memoryTotalBytes", Vitals::memoryTotalBytes);
    addReading(device, "temperatureCelsius", Vitals::temperatureCelsius);
  }

  /** A reading that the card lacks gets no gauge, as sinks expect numbers. */
  private void addReading(GpuDevice device, String name, Function<Vitals, @Nullable Number> of) {
    Gauge<Double> gauge =
        () -> {
          Vitals vitals = metrics.getDevices().get(device.index());
          Number reading = vitals == null ? null : of.apply(vitals);
          return reading == null ? Double.NaN : reading.doubleValue();
        };
    if (!gauge.getValue().isNaN()) {
      add("device." + device.index() + "." + name, gauge);
    }
  }

  private <T extends Number> void add(String name, Gauge<T> gauge) {
    registry.register(name, gauge);
  }
}
