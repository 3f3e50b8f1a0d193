package dev.offload.internal.sort;

import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.NativeRuntime;
import dev.offload.internal.bridge.Operation;
import org.jspecify.annotations.Nullable;

/**
 * For each type and shape, the count below which a plain sort is not worth offering to the native
 * planner. Other jobs take long enough to afford asking it.
 */
final class Floors {
  private static volatile @Nullable Floors ofOneThread;
  private static volatile @Nullable Floors ofPool;

  private final int threads;
  private final int[][] counts = new int[ElementType.values().length][Shape.values().length];

  private Floors(int threads) {
    this.threads = threads;
    for (ElementType type : ElementType.values()) {
      for (Shape shape : Shape.values()) {
        counts[type.ordinal()][shape.ordinal()] =
            NativeRuntime.floor(type.descriptor, shape.ordinal(), threads);
      }
    }
  }

  /** For {@code Arrays.sort}. Null until the GPU has been measured. */
  static @Nullable Floors current() {
    Floors floors = ofOneThread;
    if (floors == null && Engine.isWarm()) {
      floors = new Floors(1);
      ofOneThread = floors;
    }
    return floors;
  }

  /** A pool has its own, since forking makes the JVM's quickest cases far slower. */
  static @Nullable Floors current(int parallelism) {
    if (parallelism <= 1) {
      return current();
    }
    Floors floors = ofPool;
    if ((floors == null || floors.threads != parallelism) && Engine.isWarm()) {
      floors = new Floors(parallelism);
      ofPool = floors;
    }
    return floors;
  }

  int of(Job job, Shape shape) {
    return job.operation != Operation.SORT ? 0 : counts[job.type.ordinal()][shape.ordinal()];
  }
}
