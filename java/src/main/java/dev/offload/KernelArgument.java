package dev.offload;

import org.jspecify.annotations.Nullable;

/** One scalar or array on its way to a user's kernel. The native library reads the fields. */
final class KernelArgument {
  /** A scalar's bits; or with {@link #resident}, the address of a native ResidentArray. */
  long bits;

  @Nullable DeviceArray resident;

  /** A heap array, and the descriptor of its elements. */
  @Nullable Object array;

  char descriptor;
  final boolean written;

  KernelArgument(boolean written) {
    this.written = written;
  }

  /** The value must suit its parameter. Call {@link #release} afterwards. */
  void take(Object value) {
    if (value instanceof DeviceArray onDevice) {
      bits = onDevice.acquire();
      if (bits != 0) {
        resident = onDevice;
      } else {
        take(written ? onDevice.forWriting() : onDevice.forReading());
      }
    } else if (value.getClass().isArray()) {
      array = value;
      descriptor = ElementType.ofArray(value).descriptor;
    } else {
      bits = bitsOf(value);
    }
  }

  void release(boolean succeeded) {
    if (resident != null) {
      // If the launch has killed the GPU, the mirror is all that is left.
      resident.release(written && (succeeded || resident.isOnDevice()));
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
