package dev.offload;

import org.jspecify.annotations.Nullable;

/**
 * A copy of a running call, for another thread to look at. The native library holds the call's
 * objects only while it holds this object's monitor, and stops once it sees {@link #recalled}.
 */
final class LentPipeline extends Pipeline {
  private static final @Nullable Object[] NO_FUNCTIONS = {};

  LentPipeline(Pipeline call) {
    source = call.source;
    sourceType = call.sourceType;
    first = call.first;
    count = call.count;
    steps = call.steps;
    types = call.types;
    functions = call.functions;
    onOneThread = call.onOneThread;
    variant = call.variant;
    lent = true;
  }

  /** Afterwards nothing keeps the call's objects alive. */
  void recall() {
    recalled = true;
    synchronized (this) {
      source = null;
      functions = NO_FUNCTIONS;
    }
  }
}
