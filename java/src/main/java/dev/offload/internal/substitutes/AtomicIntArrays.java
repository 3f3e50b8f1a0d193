package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.field;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** For AtomicIntegerArray. On a shared one, the compiler accepts what only accumulates. */
final class AtomicIntArrays {
  private AtomicIntArrays() {}

  private static int change(
      AtomicIntegerArray self, int index, boolean givesOld, IntUnaryOperator function) {
    synchronized (self) {
      int old = elements(self)[index];
      int updated = function.applyAsInt(old);
      elements(self)[index] = updated;
      return givesOld ? old : updated;
    }
  }

  public static int getAndIncrement(AtomicIntegerArray self, int index) {
    return change(self, index, true, old -> old + 1);
  }

  public static int incrementAndGet(AtomicIntegerArray self, int index) {
    return change(self, index, false, old -> old + 1);
  }

  public static int getAndDecrement(AtomicIntegerArray self, int index) {
    return change(self, index, true, old -> old - 1);
  }

  public static int decrementAndGet(AtomicIntegerArray self, int index) {
    return change(self, index, false, old -> old - 1);
  }

  public static int getAndAdd(AtomicIntegerArray self, int index, int term) {
    return change(self, index, true, old -> old + term);
  }

  public static int addAndGet(AtomicIntegerArray self, int index, int term) {
    return change(self, index, false, old -> old + term);
  }

  public static int getAndUpdate(AtomicIntegerArray self, int index, IntUnaryOperator function) {
    return change(self, index, true, function);
  }

  public static int updateAndGet(AtomicIntegerArray self, int index, IntUnaryOperator function) {
    return change(self, index, false, function);
  }

  public static int getAndAccumulate(
      AtomicIntegerArray self, int index, int term, IntBinaryOperator join) {
    return change(self, index, true, old -> join.applyAsInt(old, term));
  }

  public static int accumulateAndGet(
      AtomicIntegerArray self, int index, int term, IntBinaryOperator join) {
    return change(self, index, false, old -> join.applyAsInt(old, term));
  }

  public static int getAndSet(AtomicIntegerArray self, int index, int value) {
    return change(self, index, true, old -> value);
  }

  public static boolean compareAndSet(AtomicIntegerArray self, int index, int expected, int value) {
    return change(self, index, true, old -> old == expected ? value : old) == expected;
  }

  public static void set(AtomicIntegerArray self, int index, int value) {
    getAndSet(self, index, value);
  }

  public static int get(AtomicIntegerArray self, int index) {
    synchronized (self) {
      return elements(self)[index];
    }
  }

  private static int[] elements(AtomicIntegerArray self) {
    return (int[]) field(self, "array");
  }
}
