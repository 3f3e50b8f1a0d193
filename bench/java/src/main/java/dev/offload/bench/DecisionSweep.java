package dev.offload.bench;

import dev.offload.Gpu;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * Checks the planner's choices. For every type, distribution and size it times {@code Arrays.sort},
 * the enforced GPU, and {@code GpuArrays.sort} left to choose, and prints CSV.
 *
 * <p>Usage: {@code java -Dgpu.enable=sort ... DecisionSweep SIZE...}
 */
public final class DecisionSweep {
  private static final int WARM_UP_ROUNDS = 4;
  private static final int LEAST_ROUNDS = 3;
  private static final int MOST_ROUNDS = 15;

  /** A side that has used this much time takes no more rounds than it must. */
  private static final double ENOUGH_NANOS = 40e6;

  /** A JDK sort as long as this is timed once. */
  private static final double VERY_LONG_NANOS = 150e6;

  /** Under this size the GPU cannot compete, and timing it would take most of the run. */
  private static final int SMALLEST_ON_GPU = 1000;

  private DecisionSweep() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    if (args.length == 0 || !Gpu.warmUp()) {
      System.err.println("usage: -Dgpu.enable=sort DecisionSweep SIZE..., on a host with a GPU");
      System.exit(2);
    }
    EnforcedCopy enforced = new EnforcedCopy();
    compileBothPaths();
    System.out.println("type,distribution,n,jdk_us,gpu_us,auto_us,reason,to_jdk,to_best,verdict");
    for (String size : args) {
      for (KeyType type : KeyType.values()) {
        for (Distribution distribution : Distribution.values()) {
          measure(type, distribution, (int) Double.parseDouble(size), enforced);
        }
      }
    }
  }

  private static void compileBothPaths() {
    for (int size : new int[] {16, 300, 2000, 20_000, 16}) {
      for (KeyType type : KeyType.values()) {
        for (Distribution distribution : Distribution.values()) {
          Batch batch = new Batch(type, distribution, size);
          batch.nanosPerSort(type.arraysSort);
          batch.nanosPerSort(type.gpuArraysSort);
        }
      }
    }
  }

  private static void measure(
      KeyType type, Distribution distribution, int size, EnforcedCopy enforced)
      throws ReflectiveOperationException {
    Batch batch = new Batch(type, distribution, size);
    double gpu = Double.POSITIVE_INFINITY;
    if (size >= SMALLEST_ON_GPU) {
      Side side = new Side(batch, enforced.sort(type));
      for (int round = 0; round < 2 * LEAST_ROUNDS - 1; round++) {
        side.run();
      }
      enforced.checkThatGpuRan();
      gpu = side.median();
    }

    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      batch.nanosPerSort(type.gpuArraysSort);
    }
    // In turns, so that the host's drift hits both alike.
    Side jdk = new Side(batch, type.arraysSort);
    Side auto = new Side(batch, type.gpuArraysSort);
    for (int round = 0; round < MOST_ROUNDS; round++) {
      jdk.run();
      auto.run();
    }

    double jdkTime = jdk.median();
    double autoTime = auto.median();
    double best = Math.min(jdkTime, gpu);
    boolean slower = autoTime > Math.max(1.10 * jdkTime, jdkTime + 20);
    boolean missed = autoTime > Math.max(1.25 * best, best + 20);
    System.out.printf(
        Locale.ROOT,
        "%s,%s,%d,%.3f,%.3f,%.3f,%s,%.2f,%.2f,%s%n",
        type,
        distribution,
        size,
        jdkTime / 1e3,
        gpu / 1e3,
        autoTime / 1e3,
        Gpu.lastDecision().orElseThrow().reason().code(),
        autoTime / jdkTime,
        autoTime / best,
        slower ? "slower" : missed ? "not-best" : "ok");
  }

  /** The times of one way to sort a batch. */
  private static final class Side {
    private final Batch batch;
    private final Consumer<Object> sort;
    private final List<Double> times = new ArrayList<>();
    private long spentNanos;

    Side(Batch batch, Consumer<Object> sort) {
      this.batch = batch;
      this.sort = sort;
    }

    void run() {
      boolean veryLong = !times.isEmpty() && times.get(0) > VERY_LONG_NANOS;
      if (veryLong || (times.size() >= LEAST_ROUNDS && spentNanos > ENOUGH_NANOS)) {
        return;
      }
      long start = System.nanoTime();
      times.add(batch.nanosPerSort(sort));
      spentNanos += System.nanoTime() - start;
    }

    double median() {
      double[] sorted = times.stream().mapToDouble(Double::doubleValue).toArray();
      Arrays.sort(sorted);
      return sorted[sorted.length / 2];
    }
  }
}
