package dev.offload.internal.bridge;

import dev.offload.GpuKernel;

/**
 * The native library's entry points for {@link GpuKernel}. {@link Engine#load()} must have
 * succeeded. On trouble, each that takes a {@link Call} says why there, and returns 0 or false.
 */
public final class NativeKernels {
  private NativeKernels() {}

  /** Takes UTF-8, and returns the kernel's address. May throw GpuKernel.CompileException. */
  public static native long compile(byte[] source, byte[] name, Call call);

  public static native void free(long address);

  /** Two characters for each parameter, as {@code KernelParameter} reads them. */
  public static native String signature(long address);

  public static native int mostThreadsPerBlock(long address);

  /** The grid is three counts of blocks, three of threads, and the bytes of shared memory. */
  public static native boolean launch(
      long address, int[] grid, KernelArgument[] arguments, Call call);
}
