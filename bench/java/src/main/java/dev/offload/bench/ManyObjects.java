package dev.offload.bench;

import com.sun.management.ThreadMXBean;
import dev.offload.Gpu;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Times a stream that does next to nothing with each of many objects, so that under {@code
 * gpu.enforce} the time is that of moving them. Arguments: {@code field|rows|flat|write|make
 * COUNT}.
 */
public final class ManyObjects {
  private static final int ROW = 64;
  private static final int CHECKED_CALLS = 12;
  private static final long WARM_UP_NANOS = 1_000_000_000;
  private static final Pattern AFTER_UPLOAD =
      Pattern.compile("kernel ([\\d.]+) ms, download ([\\d.]+) ms");

  private record Trade(long time, int account, double price) {}

  private record Quote(Trade trade, double total) {}

  private static final class Particle {
    double position;
    double speed;
  }

  private ManyObjects() {}

  public static void main(String[] arguments) {
    DoubleSupplier call = callOn(arguments[0], (int) Double.parseDouble(arguments[1]));
    System.gc();
    double checksum = call.getAsDouble();
    long warmAt = System.nanoTime() + WARM_UP_NANOS;
    for (int run = 1; run < CHECKED_CALLS; run++) {
      checksum += call.getAsDouble();
    }
    while (System.nanoTime() - warmAt < 0) {
      double unused = call.getAsDouble();
    }
    boolean isOffloaded = System.getProperty("gpu.enforce") != null;
    Samples untilKernel = new Samples();
    Samples allocated = new Samples();
    double millis =
        Stopwatch.medianMillis(
            () -> {},
            () -> {
              long bytes = allocatedBytes();
              long start = System.nanoTime();
              double unused = call.getAsDouble();
              double whole = (double) (System.nanoTime() - start) / 1e6;
              untilKernel.add(isOffloaded ? whole - millisAfterUpload() : 0);
              allocated.add((double) (allocatedBytes() - bytes) / 1e6);
            });
    System.out.printf(
        Locale.ROOT,
        "checksum=%.9e median_ms=%.3f until_kernel_ms=%.3f allocated_mb=%.1f device_mb=%.1f%n",
        checksum,
        millis,
        untilKernel.median(),
        allocated.median(),
        isOffloaded ? (double) Gpu.metrics().getDevicePoolBytes() / 1e6 : 0);
  }

  private static DoubleSupplier callOn(String kind, int count) {
    return switch (kind) {
      case "field" -> {
        List<Trade> trades = trades(count);
        yield () -> trades.parallelStream().mapToDouble(Trade::price).sum();
      }
      case "rows" -> {
        double[][] rows = new double[count][ROW];
        IntStream.range(0, count).forEach(i -> Arrays.fill(rows[i], i));
        yield () -> Arrays.stream(rows).parallel().mapToDouble(r -> r[((int) r[0]) % ROW]).sum();
      }
      case "flat" -> {
        double[] all = new double[Math.multiplyExact(count, ROW)];
        Arrays.setAll(all, i -> Math.floorDiv(i, ROW));
        yield () ->
            IntStream.range(0, count)
                .parallel()
                .mapToDouble(i -> all[((int) all[i * ROW]) * ROW])
                .sum();
      }
      case "write" -> {
        List<Particle> particles = new ArrayList<>();
        IntStream.range(0, count).forEach(i -> particles.add(new Particle()));
        particles.forEach(particle -> particle.speed = 1);
        yield () -> {
          particles.parallelStream().forEach(particle -> particle.position += particle.speed);
          return particles.get(count - 1).position;
        };
      }
      case "make" -> {
        List<Trade> trades = trades(count);
        yield () ->
            trades.parallelStream()
                .map(trade -> new Quote(trade, trade.price() * trade.account()))
                .toList()
                .get(count - 1)
                .total();
      }
      default -> throw new IllegalArgumentException("no such stream: " + kind);
    };
  }

  private static List<Trade> trades(int count) {
    return new ArrayList<>(
        IntStream.range(0, count).mapToObj(i -> new Trade(i, i % 1000, i % 4096 / 8.0)).toList());
  }

  private static double millisAfterUpload() {
    Matcher phases = AFTER_UPLOAD.matcher(Stopwatch.requireGpu().detail());
    if (!phases.find()) {
      throw new IllegalStateException("the decision has no times");
    }
    return Double.parseDouble(phases.group(1)) + Double.parseDouble(phases.group(2));
  }

  /** On the Java heap, by all threads. */
  private static long allocatedBytes() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
  }
}
