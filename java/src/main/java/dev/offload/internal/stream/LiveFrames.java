package dev.offload.internal.stream;

import org.jspecify.annotations.Nullable;

/**
 * Captures the calling thread's frames for the look-ahead. The library must have been loaded. It
 * needs no access to the JDK, and is as quick while this side is still interpreted.
 */
final class LiveFrames {
  /**
   * To be called at any depth below {@link StreamHook#apply}.
   *
   * @return the frames from the hooked terminal's outwards, which are good until that returns. Null
   *     if this JDK does not show them, or if the stack or the heap is nearly used up.
   */
  native @Nullable Object take();
}
