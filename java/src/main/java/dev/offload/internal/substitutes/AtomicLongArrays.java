package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.field;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** For AtomicLongArray. On a shared one, the compiler accepts what only accumulates. */
final class AtomicLongArrays {
  private AtomicLongArrays() {}

  private static long change(
      AtomicLongArray self, int index, boolean givesOld, LongUnaryOperator function) {
    synchronized (self) {
      long old = elements(self)[index];
      long updated = function.applyAsLong(old);
      elements(self)[index] = updated;
      return givesOld ? old : updated;
    }
  }

  public static long getAndIncrement(AtomicLongArray self, int index) {
    return change(self, index, true, old -> old + 1);
  }

  public static long incrementAndGet(AtomicLongArray self, int index) {
    return change(self, index, false, old -> old + 1);
  }

  public static long getAndDecrement(AtomicLongArray self, int index) {
    return change(self, index, true, old -> old - 1);
  }

  public static long decrementAndGet(AtomicLongArray self, int index) {
    return change(self, index, false, old -> old - 1);
  }

  public static long getAndAdd(AtomicLongArray self, int index, long term) {
    return change(self, index, true, old -> old + term);
  }

  public static long addAndGet(AtomicLongArray self, int index, long term) {
    return change(self, index, false, old -> old + term);
  }

  public static long getAndUpdate(AtomicLongArray self, int index, LongUnaryOperator function) {
    return change(self, index, true, function);
  }

  public static long updateAndGet(AtomicLongArray self, int index, LongUnaryOperator function) {
    return change(self, index, false, function);
  }

  public static long getAndAccumulate(
      AtomicLongArray self, int index, long term, LongBinaryOperator join) {
    return change(self, index, true, old -> join.applyAsLong(old, term));
  }

  public static long accumulateAndGet(
      AtomicLongArray self, int index, long term, LongBinaryOperator join) {
    return change(self, index, false, old -> join.applyAsLong(old, term));
  }

  public static long getAndSet(AtomicLongArray self, int index, long value) {
    return change(self, index, true, old -> value);
  }

  public static boolean compareAndSet(AtomicLongArray self, int index, long expected, long value) {
    return change(self, index, true, old -> old == expected ? value : old) == expected;
  }

  public static void set(AtomicLongArray self, int index, long value) {
    getAndSet(self, index, value);
  }

  public static long get(AtomicLongArray self, int index) {
    synchronized (self) {
      return elements(self)[index];
    }
  }

  private static long[] elements(AtomicLongArray self) {
    return (long[]) field(self, "array");
  }
}
