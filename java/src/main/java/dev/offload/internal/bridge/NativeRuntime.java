package dev.offload.internal.bridge;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The native library's entry points. {@link Engine#load()} must have succeeded. */
public final class NativeRuntime {
  /** The count given for a floor or threshold that no array reaches. */
  public static final int NEVER = Integer.MAX_VALUE;

  /** Whether {@code Arrays.sort} uses vector instructions where the processor has them. */
  public static final boolean VECTORISED_JDK = Runtime.version().feature() >= 22;

  /** Whether a stream inside a flatMap is as lazy as any other. Kernels read this. */
  public static final boolean LAZY_FLAT_MAP = Runtime.version().feature() >= 24;

  private NativeRuntime() {}

  public static OptionalInt unlessNever(int count) {
    return count == NEVER ? OptionalInt.empty() : OptionalInt.of(count);
  }

  /** Called once, first. A negative number or null stands for a setting that is absent. */
  static native void configure(
      boolean enforce,
      long threshold,
      long memory,
      long pinned,
      long largestHeap,
      int threads,
      int processors,
      boolean vectorisedJdk,
      boolean keepsInputs,
      boolean keepsResults,
      byte @Nullable [] kernelCache,
      byte @Nullable [] devices);

  /** Returns the code of a value of {@link Call#nativeReason}, or null past the last. */
  static native @Nullable String reasonCode(int nativeReason);

  /** Returns whether the GPU is usable; if not, {@code call} says why. */
  static native boolean warmUp(Call call);

  /**
   * Does the job on the GPU or leaves it to the JVM, and says which in {@code call}. Returns
   * whether the GPU is still usable.
   */
  static native boolean offer(Job job, Call call);

  /** False once every GPU is out of use. */
  static native boolean usable();

  /** Returns null if {@code gpu.devices} allows the GPU with this index. */
  public static native @Nullable String whyLeftOut(int index);

  public static native void recordJvmTime(Job job, long nanos);

  public static native int floor(char type, int shape, int threads);

  public static native int threshold(char type);

  /**
   * Once the shutdown hooks have ended, the JVM will wait for CUDA calls in progress, and all later
   * ones will fail. Not for a JVM that is to run on: it slows virtual threads.
   */
  static native void closeAfterHooks();
}
