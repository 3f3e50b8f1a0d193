package dev.offload;

import org.jspecify.annotations.Nullable;

/** The native library's entry points. {@link Engine#load()} must have succeeded. */
final class NativeRuntime {
  /** The count given for a floor or threshold that no array reaches. */
  static final int NEVER = Integer.MAX_VALUE;

  /** Whether {@code Arrays.sort} uses vector instructions where the processor has them. */
  static final boolean VECTORISED_JDK = Runtime.version().feature() >= 22;

  private NativeRuntime() {}

  /** Called once, first. A negative number stands for a setting that is absent. */
  static native void configure(
      boolean enforce, long threshold, long memory, int threads, boolean vectorisedJdk);

  /** Returns the code of a value of {@link Call#nativeReason}, or null past the last. */
  static native @Nullable String reasonCode(int nativeReason);

  static native GpuDevice[] devices();

  /** Returns whether the GPU is usable; if not, {@code call} says why. */
  static native boolean warmUp(Call call);

  /**
   * Sorts on the GPU or leaves the array as it was, and says which in {@code call}. Returns whether
   * the GPU is still usable.
   */
  static native boolean sort(Object array, char type, int from, int count, int shape, Call call);

  static native void recordJvmTime(char type, int count, int shape, long nanos);

  static native int floor(char type, int shape);

  static native int threshold(char type);

  /** Waits for CUDA calls in progress, and makes all later ones fail. */
  static native void close();
}
