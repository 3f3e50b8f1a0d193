package dev.offload.internal.stream;

import dev.offload.DeviceArray;
import dev.offload.FloatBinaryOperator;
import dev.offload.internal.bridge.ElementType;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * A heap array or a device array as raw bits, so that one algorithm serves them all, in a kernel as
 * on the JVM. Each kind has a class of its own, and so a call site of its own.
 */
public abstract class Column {
  final ElementType type;
  final int length;
  final boolean isDeviceArray;

  private Column(ElementType type, int length, boolean isDeviceArray) {
    this.type = type;
    this.length = length;
    this.isDeviceArray = isDeviceArray;
  }

  /** Narrow bits are widened with their sign. */
  abstract long get(int index);

  abstract void set(int index, long bits);

  /** Ranks compare as the elements do under {@code Double.compare} and its kin. */
  long rank(int index) {
    return get(index);
  }

  private static long rankOfFloat(long bits) {
    int canonical = Float.floatToIntBits(Float.intBitsToFloat((int) bits));
    return canonical ^ (canonical >> 31 >>> 1);
  }

  private static long rankOfDouble(long bits) {
    long canonical = Double.doubleToLongBits(Double.longBitsToDouble(bits));
    return canonical ^ (canonical >> 63 >>> 1);
  }

  /** The operator as one on raw bits. */
  public static LongBinaryOperator onInts(IntBinaryOperator op) {
    return (a, b) -> op.applyAsInt((int) a, (int) b);
  }

  public static LongBinaryOperator onFloats(FloatBinaryOperator op) {
    return (a, b) ->
        Float.floatToRawIntBits(
            op.applyAsFloat(Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b)));
  }

  public static LongBinaryOperator onDoubles(DoubleBinaryOperator op) {
    return (a, b) ->
        Double.doubleToRawLongBits(
            op.applyAsDouble(Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
  }

  public static Column of(Object array) {
    if (array instanceof int[] a) {
      return new Column(ElementType.INT, a.length, false) {
        @Override
        long get(int index) {
          return a[index];
        }

        @Override
        void set(int index, long bits) {
          a[index] = (int) bits;
        }
      };
    } else if (array instanceof long[] a) {
      return new Column(ElementType.LONG, a.length, false) {
        @Override
        long get(int index) {
          return a[index];
        }

        @Override
        void set(int index, long bits) {
          a[index] = bits;
        }
      };
    } else if (array instanceof float[] a) {
      return new Column(ElementType.FLOAT, a.length, false) {
        @Override
        long get(int index) {
          return Float.floatToRawIntBits(a[index]);
        }

        @Override
        void set(int index, long bits) {
          a[index] = Float.intBitsToFloat((int) bits);
        }

        @Override
        long rank(int index) {
          return rankOfFloat(get(index));
        }
      };
    } else if (array instanceof double[] a) {
      return new Column(ElementType.DOUBLE, a.length, false) {
        @Override
        long get(int index) {
          return Double.doubleToRawLongBits(a[index]);
        }

        @Override
        void set(int index, long bits) {
          a[index] = Double.longBitsToDouble(bits);
        }

        @Override
        long rank(int index) {
          return rankOfDouble(get(index));
        }
      };
    } else if (array instanceof DeviceArray.OfInt a) {
      return new Column(ElementType.INT, a.length(), true) {
        @Override
        long get(int index) {
          return a.get(index);
        }

        @Override
        void set(int index, long bits) {
          a.set(index, (int) bits);
        }
      };
    } else if (array instanceof DeviceArray.OfLong a) {
      return new Column(ElementType.LONG, a.length(), true) {
        @Override
        long get(int index) {
          return a.get(index);
        }

        @Override
        void set(int index, long bits) {
          a.set(index, bits);
        }
      };
    } else if (array instanceof DeviceArray.OfFloat a) {
      return new Column(ElementType.FLOAT, a.length(), true) {
        @Override
        long get(int index) {
          return Float.floatToRawIntBits(a.get(index));
        }

        @Override
        void set(int index, long bits) {
          a.set(index, Float.intBitsToFloat((int) bits));
        }

        @Override
        long rank(int index) {
          return rankOfFloat(get(index));
        }
      };
    } else if (array instanceof DeviceArray.OfDouble a) {
      return new Column(ElementType.DOUBLE, a.length(), true) {
        @Override
        long get(int index) {
          return Double.doubleToRawLongBits(a.get(index));
        }

        @Override
        void set(int index, long bits) {
          a.set(index, Double.longBitsToDouble(bits));
        }

        @Override
        long rank(int index) {
          return rankOfDouble(get(index));
        }
      };
    } else if (array instanceof DeviceArray.OfShort a) {
      return new Column(ElementType.SHORT, a.length(), true) {
        @Override
        long get(int index) {
          return a.get(index);
        }

        @Override
        void set(int index, long bits) {
          a.set(index, (short) bits);
        }
      };
    } else if (array instanceof DeviceArray.OfByte a) {
      return new Column(ElementType.BYTE, a.length(), true) {
        @Override
        long get(int index) {
          return a.get(index);
        }

        @Override
        void set(int index, long bits) {
          a.set(index, (byte) bits);
        }
      };
    }
    throw new IllegalArgumentException(
        "expected an array of int, long, float or double, not a " + array.getClass().getTypeName());
  }
}
