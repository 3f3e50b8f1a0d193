package dev.offload.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Times one batch three ways, in turns, so that the host's drift hits all alike. */
final class Comparison {
  private static final int WARM_UP_ROUNDS = 4;

  private final Batch batch;
  private final KeyType type;
  private final @Nullable Consumer<Object> enforcedSort;
  private final List<Double> jdkTimes = new ArrayList<>();
  private final List<Double> gpuTimes = new ArrayList<>();
  private final List<Double> autoTimes = new ArrayList<>();

  /** With no {@code enforcedSort}, the GPU counts as infinitely slow. */
  Comparison(Batch batch, KeyType type, @Nullable Consumer<Object> enforcedSort) {
    this.batch = batch;
    this.type = type;
    this.enforcedSort = enforcedSort;
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      batch.nanosPerSort(type.gpuArraysSort);
    }
  }

  /** Adds up to {@code most} rounds: at least {@code least}, and then as time allows. */
  void run(int least, int most, long allowedNanos) {
    long start = System.nanoTime();
    for (int round = 0; round < most; round++) {
      if (round >= least && System.nanoTime() - start > allowedNanos) {
        return;
      }
      // A call after a long JDK sort finds the GPU colder, so both others come after one or
      // neither.
      boolean jdkIsClose = autoTimes.isEmpty() || jdk() < 5 * auto();
      if (enforcedSort != null) {
        timeJdkIf(jdkIsClose && !autoTimes.isEmpty());
        gpuTimes.add(batch.nanosPerSort(enforcedSort));
      }
      timeJdkIf(jdkIsClose);
      autoTimes.add(batch.nanosPerSort(type.gpuArraysSort));
    }
  }

  private void timeJdkIf(boolean condition) {
    if (condition) {
      jdkTimes.add(batch.nanosPerSort(type.arraysSort));
    }
  }

  double jdk() {
    return median(jdkTimes);
  }

  double gpu() {
    return gpuTimes.isEmpty() ? Double.POSITIVE_INFINITY : median(gpuTimes);
  }

  double auto() {
    return median(autoTimes);
  }

  double best() {
    return Math.min(jdk(), gpu());
  }

  String verdict() {
    if (auto() > Math.max(1.10 * jdk(), jdk() + 20)) {
      return "slower";
    }
    return auto() > Math.max(1.25 * best(), best() + 20) ? "not-best" : "ok";
  }

  private static double median(List<Double> times) {
    return times.stream().sorted().toList().get((times.size() - 1) / 2);
  }
}
