package dev.offload.internal.stream;

import java.util.concurrent.RecursiveTask;
import org.jspecify.annotations.Nullable;

/** A tree of merges, which runs in the pool as the JDK's does. Merging maps may take long. */
@SuppressWarnings("serial") // It is never serialised.
final class Merging extends RecursiveTask<@Nullable Object> {
  private final Reducer reducer;

  // Each is a container or a tree, and is let go of once it is used.
  private @Nullable Object left;
  private @Nullable Object right;

  Merging(Reducer reducer, Object left, Object right) {
    this.reducer = reducer;
    this.left = left;
    this.right = right;
  }

  /** Returns the container that a tree comes to, and any other as it is. */
  static @Nullable Object containerOf(@Nullable Object part) {
    return part instanceof Merging tree ? tree.invoke() : part;
  }

  @Override
  protected @Nullable Object compute() {
    Object first = left;
    Object second = right;
    left = right = null;
    if (first instanceof Merging one && second instanceof Merging other) {
      invokeAll(one, other);
    }
    return reducer.merged(containerOf(first), containerOf(second));
  }
}
