package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * What came of a {@link Pipeline}. It is made before the call and filled in, since work that is
 * done must not be lost for want of heap.
 */
public final class Outcome {
  /** Whether one run on the GPU did it all, and so gave the results below. */
  public boolean ranOnGpu;

  /** What the application must get in place of a result. */
  public @Nullable Throwable failure;

  // A kernel's results. These three hold an int or a long as a long, and a float or a double as the
  // bits of a double.
  public long value;
  public long least;
  public long greatest;

  /** How many elements reached the terminal. */
  public long passed;

  public @Nullable Object array;

  /** In its place, for {@link Pipeline#resultStays}: the address of a native ResidentArray. */
  public long resident;

  public boolean translated;

  /** The generated CUDA C++, under {@code gpu.explain}. */
  public @Nullable String kernelSource;

  // Of a call that is appraised: what it would move, and how many threads could share its work.
  public long bytesUp;
  public long bytesDown;
  public long threads;

  /** If set, nothing was done or decided, since another thread has this {@code ArrayCopies}. */
  public @Nullable Object busy;

  /** Returns {@link #value} as the type with this descriptor. */
  public Number valueAs(char type) {
    return switch (type) {
      case 'I' -> Integer.valueOf((int) value);
      case 'J' -> Long.valueOf(value);
      case 'F' -> Float.valueOf((float) Double.longBitsToDouble(value));
      default -> Double.valueOf(Double.longBitsToDouble(value));
    };
  }
}
