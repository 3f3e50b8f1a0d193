package dev.offload.internal.stream;

import dev.offload.FloatBinaryOperator;
import dev.offload.internal.memory.ArrayCopies;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/** An array and an operator: the loops of the JVM's reductions and scans, one for each type. */
public abstract class Fold {
  final char type;
  final int length;
  final Object operator;

  Fold(char type, int length, Object operator) {
    this.type = type;
    this.length = length;
    this.operator = Objects.requireNonNull(operator, "op");
  }

  abstract Number get(int index);

  abstract Number combine(Number left, Number right);

  /** Combines {@code start} with a range. With {@code store}, each step replaces its element. */
  abstract Number run(Number start, int from, int to, boolean store);

  /** The operator must suit the array. The mirror is fetched only if the JVM does the work. */
  public static Fold of(ArrayCopies array, Object op) {
    return new Fold(array.type.descriptor, array.length, op) {
      @Override
      Number get(int index) {
        return over(array.forReading()).get(index);
      }

      @Override
      Number combine(Number left, Number right) {
        return over(array.forReading()).combine(left, right);
      }

      @Override
      Number run(Number start, int from, int to, boolean store) {
        if (!store) {
          return over(array.forReading()).run(start, from, to, false);
        }
        Object mirror = array.borrowMirror();
        try {
          return over(mirror).run(start, from, to, true);
        } finally {
          array.giveBack();
        }
      }

      private Fold over(Object mirror) {
        return switch (type) {
          case 'I' -> of((int[]) mirror, (IntBinaryOperator) op);
          case 'J' -> of((long[]) mirror, (LongBinaryOperator) op);
          case 'F' -> of((float[]) mirror, (FloatBinaryOperator) op);
          default -> of((double[]) mirror, (DoubleBinaryOperator) op);
        };
      }
    };
  }

  public static Fold of(int[] array, IntBinaryOperator op) {
    return new Fold('I', array.length, op) {
      @Override
      Number get(int index) {
        return array[index];
      }

      @Override
      Number combine(Number left, Number right) {
        return op.applyAsInt(left.intValue(), right.intValue());
      }

      @Override
      Number run(Number start, int from, int to, boolean store) {
        int total = start.intValue();
        for (int i = from; i < to; i++) {
          total = op.applyAsInt(total, array[i]);
          if (store) {
            array[i] = total;
          }
        }
        return total;
      }
    };
  }

  public static Fold of(long[] array, LongBinaryOperator op) {
    return new Fold('J', array.length, op) {
      @Override
      Number get(int index) {
        return array[index];
      }

      @Override
      Number combine(Number left, Number right) {
        return op.applyAsLong(left.longValue(), right.longValue());
      }

      @Override
      Number run(Number start, int from, int to, boolean store) {
        long total = start.longValue();
        for (int i = from; i < to; i++) {
          total = op.applyAsLong(total, array[i]);
          if (store) {
            array[i] = total;
          }
        }
        return total;
      }
    };
  }

  public static Fold of(float[] array, FloatBinaryOperator op) {
    return new Fold('F', array.length, op) {
      @Override
      Number get(int index) {
        return array[index];
      }

      @Override
      Number combine(Number left, Number right) {
        return op.applyAsFloat(left.floatValue(), right.floatValue());
      }

      @Override
      Number run(Number start, int from, int to, boolean store) {
        float total = start.floatValue();
        for (int i = from; i < to; i++) {
          total = op.applyAsFloat(total, array[i]);
          if (store) {
            array[i] = total;
          }
        }
        return total;
      }
    };
  }

  public static Fold of(double[] array, DoubleBinaryOperator op) {
    return new Fold('D', array.length, op) {
      @Override
      Number get(int index) {
        return array[index];
      }

      @Override
      Number combine(Number left, Number right) {
        return op.applyAsDouble(left.doubleValue(), right.doubleValue());
      }

      @Override
      Number run(Number start, int from, int to, boolean store) {
        double total = start.doubleValue();
        for (int i = from; i < to; i++) {
          total = op.applyAsDouble(total, array[i]);
          if (store) {
            array[i] = total;
          }
        }
        return total;
      }
    };
  }
}
