package dev.offload;

import org.jspecify.annotations.Nullable;

/**
 * What came of a {@link Pipeline}. It is made before the call and filled in, since work that is
 * done must not be lost for want of heap.
 */
final class Outcome {
  boolean ranOnGpu;

  /** What the application must get in place of a result. */
  @Nullable Throwable failure;

  // A kernel's results. These three hold an int or a long as a long, and a float or a double as the
  // bits of a double.
  long value;
  long least;
  long greatest;

  /** How many elements reached the terminal. */
  long passed;

  @Nullable Object array;

  boolean translated;

  /** The generated CUDA C++, under {@code gpu.explain}. */
  @Nullable String kernelSource;

  /** Nothing was done or decided, since another thread has one of the call's DeviceArrays. */
  boolean busy;

  /** Returns {@link #value} as the type with this descriptor. */
  Number valueAs(char type) {
    return switch (type) {
      case 'I' -> Integer.valueOf((int) value);
      case 'J' -> Long.valueOf(value);
      case 'F' -> Float.valueOf((float) Double.longBitsToDouble(value));
      default -> Double.valueOf(Double.longBitsToDouble(value));
    };
  }
}
