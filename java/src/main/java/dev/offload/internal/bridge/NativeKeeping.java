package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * The native library's entry points for data that stays on the card. native/keep/deferral.hpp
 * explains a deferral's. {@link Engine#load()} must have succeeded.
 */
public final class NativeKeeping {
  private NativeKeeping() {}

  /** For one thread. */
  public static native long newDeferral();

  public static native void freeDeferral(long deferral);

  /** Negative unless it is open. */
  public static native int loggedCalls(long deferral);

  /**
   * Tells the site whether its results could have stayed, had the GPU just run its call.
   *
   * @param result what the hook is about to return
   */
  public static native void tryLookAhead(long site, @Nullable Object result, long freeHeap);

  /** This and the next add their transfers to {@code call}. */
  public static native boolean goOn(
      long deferral, @Nullable Object result, long freeHeap, Call call);

  public static native boolean settle(long deferral, Call call);

  public static native void arrive(long deferral);

  public static native void rewind(long deferral);

  public static native void redoWrites(long deferral, int call);

  public static native void close(long deferral);

  /** Where the object lay a moment ago. */
  public static native long addressOf(Object object);
}
