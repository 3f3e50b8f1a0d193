package dev.offload.bench;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Times one batch three ways: the JDK's sort, the enforced GPU, and the planner's choice. */
final class Comparison extends Rounds {
  private final Batch batch;
  private final KeyType type;
  private final @Nullable Consumer<Object> enforcedSort;
  private final Samples jdkTimes = new Samples();
  private final Samples gpuTimes = new Samples();
  private final Samples autoTimes = new Samples();

  /** With no {@code enforcedSort}, the GPU counts as infinitely slow. */
  Comparison(Batch batch, KeyType type, @Nullable Consumer<Object> enforcedSort) {
    this.batch = batch;
    this.type = type;
    this.enforcedSort = enforcedSort;
    warmUp(() -> batch.nanosPerSort(type.gpuArraysSort));
  }

  @Override
  void runRound() {
    // A call after a long JDK sort finds the GPU colder, so both others come after one or neither.
    boolean jdkIsClose = autoTimes.isEmpty() || jdk() < 5 * auto();
    if (enforcedSort != null) {
      timeJdkIf(jdkIsClose && !autoTimes.isEmpty());
      gpuTimes.add(batch.nanosPerSort(enforcedSort));
    }
    timeJdkIf(jdkIsClose);
    autoTimes.add(batch.nanosPerSort(type.gpuArraysSort));
  }

  private void timeJdkIf(boolean condition) {
    if (condition) {
      jdkTimes.add(batch.nanosPerSort(type.arraysSort));
    }
  }

  double jdk() {
    return jdkTimes.median();
  }

  double gpu() {
    return gpuTimes.isEmpty() ? Double.POSITIVE_INFINITY : gpuTimes.median();
  }

  double auto() {
    return autoTimes.median();
  }

  double best() {
    return Math.min(jdk(), gpu());
  }

  @Override
  String verdict() {
    if (exceeds(auto(), jdk(), 1.10)) {
      return "slower";
    }
    return exceeds(auto(), best(), 1.25) ? "not-best" : "ok";
  }
}
