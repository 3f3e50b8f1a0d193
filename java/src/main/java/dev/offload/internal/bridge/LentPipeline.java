package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * A running call, or a shard of one, lent to the thread that drives a GPU. The native library holds
 * its objects only while it holds this object's monitor, and stops once it sees {@link #recalled}.
 */
public class LentPipeline {
  /** It keeps neither the source nor the functions alive. */
  public final Pipeline outline;

  private final Object ownership = new Object();

  // The native library reads these two.
  @Nullable Pipeline pipeline;
  volatile boolean recalled;

  /** Guarded by ownership. */
  private boolean kept;

  public LentPipeline(Pipeline pipeline) {
    this.pipeline = pipeline;
    outline = pipeline.withoutObjects();
  }

  /** Called by the native library before it writes to the heap. Returns whether it may. */
  boolean keep() {
    synchronized (ownership) {
      kept = !recalled;
      return kept;
    }
  }

  /**
   * Called by the native library once this is recalled. Returns a like call with which a
   * translation can go on, or null.
   */
  protected @Nullable LentPipeline successor() throws InterruptedException {
    return null;
  }

  /** Returns whether that was in time, so that the GPU's work will never reach the heap. */
  public boolean recall() {
    synchronized (ownership) {
      recalled = !kept;
      return recalled;
    }
  }

  /** Follows {@link #recall}. Afterwards nothing keeps the objects alive, or writes to them. */
  public synchronized void awaitReturn() {
    pipeline = null;
  }
}
