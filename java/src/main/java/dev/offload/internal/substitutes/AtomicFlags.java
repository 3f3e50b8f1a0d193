package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.intField;
import static dev.offload.internal.substitutes.Intrinsics.setField;

import java.util.concurrent.atomic.AtomicBoolean;

/** For AtomicBoolean. To set a flag to a constant commutes. */
final class AtomicFlags {
  private AtomicFlags() {}

  public static void set(AtomicBoolean self, boolean value) {
    getAndSet(self, value);
  }

  public static boolean getAndSet(AtomicBoolean self, boolean value) {
    synchronized (self) {
      int old = intField(self, "value");
      setField(self, "value", value ? old | 1 : old & ~1);
      return old != 0;
    }
  }

  public static boolean compareAndSet(AtomicBoolean self, boolean expected, boolean value) {
    return expected == value ? self.get() == expected : getAndSet(self, value) == expected;
  }
}
