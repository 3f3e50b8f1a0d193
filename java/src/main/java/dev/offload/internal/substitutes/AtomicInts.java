package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.intField;
import static dev.offload.internal.substitutes.Intrinsics.setField;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** For AtomicInteger. On a shared one, the compiler accepts what only accumulates. */
final class AtomicInts {
  private AtomicInts() {}

  private static int change(AtomicInteger self, boolean givesOld, IntUnaryOperator function) {
    synchronized (self) {
      int old = intField(self, "value");
      int updated = function.applyAsInt(old);
      setField(self, "value", updated);
      return givesOld ? old : updated;
    }
  }

  public static int getAndIncrement(AtomicInteger self) {
    return change(self, true, old -> old + 1);
  }

  public static int incrementAndGet(AtomicInteger self) {
    return change(self, false, old -> old + 1);
  }

  public static int getAndDecrement(AtomicInteger self) {
    return change(self, true, old -> old - 1);
  }

  public static int decrementAndGet(AtomicInteger self) {
    return change(self, false, old -> old - 1);
  }

  public static int getAndAdd(AtomicInteger self, int term) {
    return change(self, true, old -> old + term);
  }

  public static int addAndGet(AtomicInteger self, int term) {
    return change(self, false, old -> old + term);
  }

  public static int getAndUpdate(AtomicInteger self, IntUnaryOperator function) {
    return change(self, true, function);
  }

  public static int updateAndGet(AtomicInteger self, IntUnaryOperator function) {
    return change(self, false, function);
  }

  public static int getAndAccumulate(AtomicInteger self, int term, IntBinaryOperator join) {
    return change(self, true, old -> join.applyAsInt(old, term));
  }

  public static int accumulateAndGet(AtomicInteger self, int term, IntBinaryOperator join) {
    return change(self, false, old -> join.applyAsInt(old, term));
  }

  public static int getAndSet(AtomicInteger self, int value) {
    return change(self, true, old -> value);
  }

  public static void set(AtomicInteger self, int value) {
    getAndSet(self, value);
  }

  public static void lazySet(AtomicInteger self, int value) {
    set(self, value);
  }

  public static boolean compareAndSet(AtomicInteger self, int expected, int value) {
    return change(self, true, old -> old == expected ? value : old) == expected;
  }
}
