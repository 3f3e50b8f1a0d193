package dev.offload.bench;

import dev.offload.DeviceArray;
import dev.offload.Gpu;
import dev.offload.GpuArrays;
import dev.offload.GpuReductions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * Times the selections and reductions of random ints, on heap arrays under the cost model and, if
 * there is a GPU, on device arrays. It prints the medians as CSV, and the results must be equal.
 *
 * <p>Usage: {@code java [-Dgpu.enable=sort,elementwise] ... ArrayTimes SIZE...}
 */
public final class ArrayTimes {
  private static final int K = 100;
  private static final int BINS = 256;

  /** Long enough for the JIT and the cost model. */
  private static final long HEAP_WARM_UP_NANOS = 400_000_000;

  private static final long TIMED_NANOS = 60_000_000;

  private final int size;
  private final boolean hasGpu;

  private ArrayTimes(int size, boolean hasGpu) {
    this.size = size;
    this.hasGpu = hasGpu;
  }

  public static void main(String[] args) {
    boolean hasGpu = System.getProperty("gpu.enable") != null && Gpu.warmUp();
    System.out.println("case,n,heap_ms,device_ms,hash");
    for (String size : args) {
      new ArrayTimes((int) Double.parseDouble(size), hasGpu).measureAll();
    }
  }

  private void measureAll() {
    int[] keys = new SplittableRandom(1).ints(size).toArray();
    int[] bins = new SplittableRandom(2).ints(size, 0, BINS).toArray();
    int[] runs = Arrays.stream(bins).sorted().toArray();
    int[] indices = new int[K];
    int[] order = new int[size];
    ByteBuffer buffer = ByteBuffer.allocateDirect(4 * size).order(ByteOrder.nativeOrder());
    try (var dKeys = DeviceArray.of(keys);
        var dBins = DeviceArray.of(bins);
        var dRuns = DeviceArray.of(runs);
        var dOrder = DeviceArray.ofInts(size)) {
      measure(
          "argsort",
          () -> GpuArrays.argsort(keys, order),
          () -> new Kept(GpuArrays.argsort(dKeys, dOrder)));
      measure("topK", () -> GpuArrays.topK(keys, K), () -> GpuArrays.topK(dKeys, K));
      measure(
          "topK with indices",
          () -> GpuArrays.topK(keys, K, indices),
          () -> GpuArrays.topK(dKeys, K, indices));
      measure(
          "select",
          () -> GpuArrays.select(keys, size / 2),
          () -> GpuArrays.select(dKeys, size / 2));
      measure(
          "mapReduce",
          () -> GpuReductions.mapReduceLong(size, i -> (long) keys[i] * bins[i], 0, Long::sum),
          () ->
              GpuReductions.mapReduceLong(
                  size, i -> (long) dKeys.get(i) * dBins.get(i), 0, Long::sum));
      measure("argMax", () -> GpuReductions.argMax(keys), () -> GpuReductions.argMax(dKeys));
      measure(
          "histogram",
          () -> GpuReductions.histogram(bins, BINS),
          () -> GpuReductions.histogram(dBins, BINS));
      measure(
          "filter",
          () -> GpuReductions.filter(keys, key -> key > 0),
          () -> GpuReductions.filter(dKeys, key -> key > 0));
      measure("unique", () -> GpuReductions.unique(runs), () -> GpuReductions.unique(dRuns));
      measure(
          "reduceByKey",
          () -> GpuReductions.reduceByKey(runs, keys, Integer::sum),
          () -> GpuReductions.reduceByKey(dRuns, dKeys, Integer::sum));
      buffer.asIntBuffer().put(keys);
      measure(
          "copyFrom a direct buffer",
          () -> {
            buffer.asIntBuffer().get(order);
            return order;
          },
          () -> {
            dOrder.copyFrom(buffer);
            return new Kept(dOrder);
          });
    }
  }

  /** A result that is not new, and so is not closed. */
  private record Kept(DeviceArray.OfInt array) {}

  private void measure(String name, Supplier<Object> onHeap, Supplier<Object> onDevice) {
    double heapMillis = medianMillis(onHeap, HEAP_WARM_UP_NANOS);
    int hash = hashOf(onHeap.get());
    String deviceMillis = "";
    if (hasGpu) {
      if (hashOf(onDevice.get()) != hash) {
        throw new IllegalStateException("the results of " + name + " differ");
      }
      deviceMillis = String.format(Locale.ROOT, "%.4f", medianMillis(onDevice, TIMED_NANOS));
      Stopwatch.requireGpu();
    }
    System.out.printf(
        Locale.ROOT, "%s,%d,%.4f,%s,%d%n", name, size, heapMillis, deviceMillis, hash);
  }

  private static int hashOf(Object result) {
    if (result instanceof DeviceArray.OfInt array) {
      try (array) {
        return Arrays.hashCode(array.toArray());
      }
    } else if (result instanceof Kept kept) {
      return Arrays.hashCode(kept.array.toArray());
    }
    return result instanceof int[] ints ? Arrays.hashCode(ints) : Objects.hashCode(result);
  }

  private static double medianMillis(Supplier<Object> call, long warmUpNanos) {
    timeFor(call, warmUpNanos);
    return timeFor(call, TIMED_NANOS).median();
  }

  private static Samples timeFor(Supplier<Object> call, long nanos) {
    Samples times = new Samples();
    long first = System.nanoTime();
    do {
      long start = System.nanoTime();
      if (call.get() instanceof DeviceArray made) {
        made.close();
      }
      times.add((double) (System.nanoTime() - start) / 1e6);
    } while (System.nanoTime() - first < nanos);
    return times;
  }
}
