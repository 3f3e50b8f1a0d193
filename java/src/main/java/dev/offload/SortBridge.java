package dev.offload;

import java.util.function.BiFunction;

/**
 * What the hooked sorts call. {@link Bridges} copies it into java.base, from where no other class of
 * Offload can be seen; it is never loaded under this name.
 */
final class SortBridge {
  @SuppressWarnings("NullAway.Init") // Set before any sort is hooked.
  static BiFunction<Object, int[], Object> hook;

  private SortBridge() {}

  /** Returns false if the JDK must still sort. Throws only what {@link SortHook} hands back. */
  static boolean trySort(Object array, int parallelism, int from, int to) throws Throwable {
    Object outcome;
    try {
      outcome = hook.apply(array, new int[] {parallelism, from, to});
    } catch (Throwable ours) {
      return false;
    }
    if (outcome instanceof Boolean sorted) {
      return sorted;
    }
    throw (Throwable) outcome;
  }
}
