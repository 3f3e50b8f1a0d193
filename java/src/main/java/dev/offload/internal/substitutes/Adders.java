package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.field;
import static dev.offload.internal.substitutes.Intrinsics.longField;
import static dev.offload.internal.substitutes.Intrinsics.setField;

import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * For the adders and accumulators. Their value is their base joined with their cells, so the base
 * takes all.
 */
final class Adders {
  private Adders() {}

  public static void add(LongAdder self, long term) {
    join(self, term, Long::sum);
  }

  public static void add(DoubleAdder self, double term) {
    joinBits(self, term, Double::sum);
  }

  public static void accumulate(LongAccumulator self, long term) {
    join(self, term, (LongBinaryOperator) field(self, "function"));
  }

  public static void accumulate(DoubleAccumulator self, double term) {
    joinBits(self, term, (DoubleBinaryOperator) field(self, "function"));
  }

  /** A reset is no update, so these two translate only for an adder that the lambda made. */
  public static long sumThenReset(LongAdder self) {
    long sum = self.sum();
    join(self, 0, (old, zero) -> zero);
    return sum;
  }

  public static double sumThenReset(DoubleAdder self) {
    double sum = self.sum();
    join(self, 0, (old, zero) -> zero);
    return sum;
  }

  private static void joinBits(Object self, double term, DoubleBinaryOperator function) {
    join(
        self,
        0,
        (old, unused) ->
            Double.doubleToRawLongBits(function.applyAsDouble(Double.longBitsToDouble(old), term)));
  }

  private static void join(Object self, long term, LongBinaryOperator function) {
    synchronized (self) {
      setField(self, "base", function.applyAsLong(longField(self, "base"), term));
    }
  }
}
