package dev.offload.internal.stream;

import dev.offload.FloatBinaryOperator;
import dev.offload.IntToFloatFunction;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Reductions of a term for each index, which is never stored. */
public final class MapReduce {
  private MapReduce() {}

  public static int ints(int count, IntUnaryOperator term, int identity, IntBinaryOperator op) {
    Fold fold =
        new Fold('I', count, op) {
          @Override
          Number get(int index) {
            return term.applyAsInt(index);
          }

          @Override
          Number combine(Number left, Number right) {
            return op.applyAsInt(left.intValue(), right.intValue());
          }

          @Override
          Number run(Number start, int from, int to, boolean store) {
            int total = start.intValue();
            for (int i = from; i < to; i++) {
              total = op.applyAsInt(total, term.applyAsInt(i));
            }
            return total;
          }
        };
    return run(term, fold, identity).intValue();
  }

  public static long longs(
      int count, IntToLongFunction term, long identity, LongBinaryOperator op) {
    Fold fold =
        new Fold('J', count, op) {
          @Override
          Number get(int index) {
            return term.applyAsLong(index);
          }

          @Override
          Number combine(Number left, Number right) {
            return op.applyAsLong(left.longValue(), right.longValue());
          }

          @Override
          Number run(Number start, int from, int to, boolean store) {
            long total = start.longValue();
            for (int i = from; i < to; i++) {
              total = op.applyAsLong(total, term.applyAsLong(i));
            }
            return total;
          }
        };
    return run(term, fold, identity).longValue();
  }

  public static float floats(
      int count, IntToFloatFunction term, float identity, FloatBinaryOperator op) {
    Fold fold =
        new Fold('F', count, op) {
          @Override
          Number get(int index) {
            return term.applyAsFloat(index);
          }

          @Override
          Number combine(Number left, Number right) {
            return op.applyAsFloat(left.floatValue(), right.floatValue());
          }

          @Override
          Number run(Number start, int from, int to, boolean store) {
            float total = start.floatValue();
            for (int i = from; i < to; i++) {
              total = op.applyAsFloat(total, term.applyAsFloat(i));
            }
            return total;
          }
        };
    return run(term, fold, identity).floatValue();
  }

  public static double doubles(
      int count, IntToDoubleFunction term, double identity, DoubleBinaryOperator op) {
    Fold fold =
        new Fold('D', count, op) {
          @Override
          Number get(int index) {
            return term.applyAsDouble(index);
          }

          @Override
          Number combine(Number left, Number right) {
            return op.applyAsDouble(left.doubleValue(), right.doubleValue());
          }

          @Override
          Number run(Number start, int from, int to, boolean store) {
            double total = start.doubleValue();
            for (int i = from; i < to; i++) {
              total = op.applyAsDouble(total, term.applyAsDouble(i));
            }
            return total;
          }
        };
    return run(term, fold, identity).doubleValue();
  }

  private static Number run(Object term, Fold fold, Number identity) {
    Objects.requireNonNull(term, "term");
    Pipeline terms = Elementwise.indices(fold.length, identity).then(Step.MAP, fold.type, term);
    return Elementwise.reduce(Operation.MAP_REDUCE, terms, term, fold, identity);
  }

  public static int argMin(Column keys) {
    return firstLeast(Operation.ARG_MIN, keys, 0);
  }

  public static int argMax(Column keys) {
    return firstLeast(Operation.ARG_MAX, keys, -1);
  }

  /** Folds the indices themselves. A {@code flip} of all ones reverses the order. */
  private static int firstLeast(Operation operation, Column keys, long flip) {
    IntBinaryOperator op = (i, j) -> (keys.rank(j) ^ flip) < (keys.rank(i) ^ flip) ? j : i;
    Fold fold =
        new Fold('I', keys.length, op) {
          @Override
          Number get(int index) {
            return index;
          }

          @Override
          Number combine(Number left, Number right) {
            return op.applyAsInt(left.intValue(), right.intValue());
          }

          @Override
          Number run(Number start, int from, int to, boolean store) {
            int best = start.intValue();
            long least = keys.rank(best) ^ flip;
            for (int i = from; i < to; i++) {
              long rank = keys.rank(i) ^ flip;
              if (rank < least) {
                least = rank;
                best = i;
              }
            }
            return best;
          }
        };
    int first = keys.length == 0 ? -1 : 0;
    Pipeline indices = Elementwise.indices(keys.length, first);
    return Elementwise.reduce(operation, indices, keys, fold, first).intValue();
  }
}
