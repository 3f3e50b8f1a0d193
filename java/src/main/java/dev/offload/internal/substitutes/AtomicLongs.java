package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.longField;
import static dev.offload.internal.substitutes.Intrinsics.setField;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** For AtomicLong. On a shared one, the compiler accepts what only accumulates. */
final class AtomicLongs {
  private AtomicLongs() {}

  private static long change(AtomicLong self, boolean givesOld, LongUnaryOperator function) {
    synchronized (self) {
      long old = longField(self, "value");
      long updated = function.applyAsLong(old);
      setField(self, "value", updated);
      return givesOld ? old : updated;
    }
  }

  public static long getAndIncrement(AtomicLong self) {
    return change(self, true, old -> old + 1);
  }

  public static long incrementAndGet(AtomicLong self) {
    return change(self, false, old -> old + 1);
  }

  public static long getAndDecrement(AtomicLong self) {
    return change(self, true, old -> old - 1);
  }

  public static long decrementAndGet(AtomicLong self) {
    return change(self, false, old -> old - 1);
  }

  public static long getAndAdd(AtomicLong self, long term) {
    return change(self, true, old -> old + term);
  }

  public static long addAndGet(AtomicLong self, long term) {
    return change(self, false, old -> old + term);
  }

  public static long getAndUpdate(AtomicLong self, LongUnaryOperator function) {
    return change(self, true, function);
  }

  public static long updateAndGet(AtomicLong self, LongUnaryOperator function) {
    return change(self, false, function);
  }

  public static long getAndAccumulate(AtomicLong self, long term, LongBinaryOperator join) {
    return change(self, true, old -> join.applyAsLong(old, term));
  }

  public static long accumulateAndGet(AtomicLong self, long term, LongBinaryOperator join) {
    return change(self, false, old -> join.applyAsLong(old, term));
  }

  public static long getAndSet(AtomicLong self, long value) {
    return change(self, true, old -> value);
  }

  public static void set(AtomicLong self, long value) {
    getAndSet(self, value);
  }

  public static void lazySet(AtomicLong self, long value) {
    set(self, value);
  }

  public static boolean compareAndSet(AtomicLong self, long expected, long value) {
    return change(self, true, old -> old == expected ? value : old) == expected;
  }
}
