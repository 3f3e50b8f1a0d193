package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * A running call, for another thread to look at. The native library holds the call's objects only
 * while it holds this object's monitor, and stops once it sees {@link #recalled}.
 */
public final class LentPipeline {
  private @Nullable Pipeline pipeline;
  volatile boolean recalled;

  /** As {@link Routing#variant}. The native library sets it. */
  volatile int variant;

  public LentPipeline(Pipeline pipeline, int variant) {
    this.pipeline = pipeline;
    this.variant = variant;
  }

  /** Returns the call without its objects, or null if it has ended. */
  synchronized @Nullable Pipeline outline() {
    return pipeline == null ? null : pipeline.withoutObjects();
  }

  /** Afterwards nothing keeps the call's objects alive. Returns its {@link Routing#variant}. */
  public int recall() {
    recalled = true;
    synchronized (this) {
      pipeline = null;
    }
    return variant;
  }
}
