package dev.offload.internal.bridge;

/**
 * The native library's entry points for arrays on the device. {@link Engine#load()} must have
 * succeeded. On trouble, each that takes a {@link Call} says why there, and returns 0 or false.
 */
public final class NativeArrays {
  private NativeArrays() {}

  /** Returns the address of a native ResidentArray. Opens the GPU if need be. */
  public static native long allocate(long bytes, boolean zeroed, Call call);

  public static native void free(long address);

  /** Whether the array's GPU is still in use. */
  public static native boolean usable(long address);

  /** Whether {@link #fenceAllThreads} works here. */
  public static native boolean canFenceAllThreads();

  /** Has the effect of a full fence in every thread. */
  public static native void fenceAllThreads();

  /** {@code host} is an array, or a direct buffer in this machine's byte order. */
  public static native boolean copy(
      boolean toDevice,
      long address,
      int index,
      char type,
      Object host,
      int hostIndex,
      int count,
      Call call);

  /**
   * Does a job on the array at {@code keys}. {@code other} has the values or the permutation, or is
   * 0. If it fails and the device lives, the keys and values are as they were.
   */
  public static native boolean sort(Job job, long keys, long other, Call call);
}
