package dev.offload.internal.bridge;

import dev.offload.DeviceArray;
import org.jspecify.annotations.Nullable;

/** One scalar or array on its way to a user's kernel. The native library reads the fields. */
public final class KernelArgument {
  /** A scalar's bits; or with {@link #resident}, the address of a native ResidentArray. */
  public long bits;

  public @Nullable DeviceArray resident;

  /** A heap array, and the descriptor of its elements. */
  @Nullable Object array;

  char descriptor;
  public final boolean written;

  public KernelArgument(boolean written) {
    this.written = written;
  }

  /** Takes a heap array or a scalar. */
  public void take(Object value) {
    if (value.getClass().isArray()) {
      array = value;
      descriptor = ElementType.ofArray(value).descriptor;
    } else {
      bits = bitsOf(value);
    }
  }

  private static long bitsOf(Object scalar) {
    if (scalar instanceof Float value) {
      return Float.floatToRawIntBits(value);
    } else if (scalar instanceof Double value) {
      return Double.doubleToRawLongBits(value);
    } else if (scalar instanceof Character value) {
      return value;
    } else if (scalar instanceof Boolean value) {
      return value ? 1 : 0;
    }
    return ((Number) scalar).longValue();
  }
}
