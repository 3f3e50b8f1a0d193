package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/**
 * A field that a kernel uses.
 *
 * @param offset in the object's record on the card, or {@link #NOWHERE}
 * @param target for a reference that the kernel reads
 */
record Member(long heapOffset, int offset, int width, @Nullable Target target) {
  /** The kernel relies on the class of what the field holds, but does not load it. */
  static final int NOWHERE = -1;

  /** In place of a heap offset. */
  static final long IDENTITY_HASH = -1;

  boolean isReference() {
    return width == Refs.BYTES;
  }
}
