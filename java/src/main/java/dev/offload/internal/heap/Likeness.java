package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/**
 * What all of a batch's elements have in common, so that a short loop can do the work of a {@link
 * TreeWalk}. The processor then waits for many objects at once.
 */
interface Likeness {
  /**
   * Writes whole trees, as they were measured. Returns false if the objects have changed.
   *
   * @param first the index in the array of the batch's position 0
   * @param origin where the batch would start in host memory
   */
  boolean copy(@Nullable Object[] array, int first, Elements batch, int from, int to, long origin);
}
