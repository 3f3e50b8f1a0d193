package dev.offload.internal.sort;

import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.NativeRuntime;
import dev.offload.internal.bridge.Operation;
import org.jspecify.annotations.Nullable;

/**
 * For each type and shape, the count below which the native planner never picks the GPU for a plain
 * sort. Other jobs take long enough to afford asking it.
 */
final class Floors {
  private static volatile @Nullable Floors known;

  private final int[][] counts = new int[ElementType.values().length][Shape.values().length];

  private Floors() {
    for (ElementType type : ElementType.values()) {
      for (Shape shape : Shape.values()) {
        counts[type.ordinal()][shape.ordinal()] =
            NativeRuntime.floor(type.descriptor, shape.ordinal());
      }
    }
  }

  /** Null until the GPU has been measured. */
  static @Nullable Floors current() {
    Floors floors = known;
    if (floors == null && Engine.isWarm()) {
      floors = new Floors();
      known = floors;
    }
    return floors;
  }

  int of(Job job, Shape shape) {
    return job.operation != Operation.SORT ? 0 : counts[job.type.ordinal()][shape.ordinal()];
  }
}
