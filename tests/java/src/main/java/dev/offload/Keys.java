package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.offload.internal.bridge.ElementType;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Makes arrays of any type from raw bits, and checks a sort of them against the JDK's. */
public final class Keys {
  public static final List<Class<?>> TYPES =
      List.of(
          int.class, long.class, float.class, double.class, short.class, char.class, byte.class);

  static final List<Class<?>> DEVICE_TYPES =
      List.of(int.class, long.class, float.class, double.class, short.class, byte.class);

  private Keys() {}

  public static Object of(Class<?> type, int length, IntToLongFunction bits) {
    Object array = Array.newInstance(type, length);
    for (int i = 0; i < length; i++) {
      setBits(array, i, bits.applyAsLong(i));
    }
    return array;
  }

  /** Random bits, and one key in eight special: zeros, extremes, infinities and NaNs. */
  public static Object random(Class<?> type, int length, SplittableRandom random) {
    int width = 8 * ElementType.of(type).bytes;
    long sign = 1L << (width - 1);
    long infinity = type == float.class ? 0x7F800000L : 0x7FF0000000000000L;
    long[] specials = {0, 1, sign - 1, infinity, infinity - 1, infinity + 1, infinity + 0x400000};
    return of(
        type,
        length,
        i ->
            random.nextInt(8) > 0
                ? random.nextLong()
                : specials[random.nextInt(specials.length)] | (random.nextBoolean() ? sign : 0));
  }

  /** Random keys from among a few, special ones included. */
  static Object withTies(Class<?> type, int length, SplittableRandom random) {
    Object few = random(type, 200, random);
    return of(type, length, i -> getBits(few, random.nextInt(200)));
  }

  static Decision checkedSort(Class<?> type, int length) {
    return checkedSort(random(type, length, new SplittableRandom(length)), 0, length);
  }

  /** Compares raw bits, the elements outside the range included. */
  static Decision checkedSort(Object array, int from, int to) {
    int length = Array.getLength(array);
    Object expected = copy(array);
    sort(Arrays.class, expected, from, to);
    if (from == 0 && to == length) {
      sort(GpuArrays.class, array);
    } else {
      sort(GpuArrays.class, array, from, to);
    }
    Decision decision = Gpu.lastDecision().orElseThrow();
    assertArrayEquals(
        canonicalBits(expected, from, to),
        canonicalBits(array, from, to),
        () -> array.getClass().getSimpleName() + " from " + from + ", " + decision);
    assertEquals(to - from, decision.elements());
    return decision;
  }

  static void assertSorts(Reason reason, Class<?> type, int length) {
    Decision decision = checkedSort(type, length);
    assertEquals(reason, decision.reason(), decision::toString);
  }

  public static void sort(Class<?> owner, Object array, int... range) {
    if (range.length == 0) {
      call(owner, "sort", array);
    } else {
      call(owner, "sort", array, range[0], range[1]);
    }
  }

  /** Calls the static method, among overloads for each type, that takes these arguments. */
  static Object call(Class<?> owner, String name, Object... arguments) {
    for (Method method : owner.getMethods()) {
      Class<?>[] wanted =
          MethodType.methodType(void.class, method.getParameterTypes()).wrap().parameterArray();
      if (method.getName().equals(name)
          && wanted.length == arguments.length
          && IntStream.range(0, wanted.length).allMatch(i -> wanted[i].isInstance(arguments[i]))) {
        return invoke(method, arguments);
      }
    }
    throw new LinkageError(owner + " has no such " + name);
  }

  private static Object invoke(Method method, Object... arguments) {
    try {
      return method.invoke(null, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) e.getCause();
    } catch (IllegalAccessException e) {
      throw new LinkageError(method + " is not public", e);
    }
  }

  static Object copy(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().componentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    return copy;
  }

  /** The indices in the order of the JDK's stable sort. */
  static int[] jdkOrder(Object keys, Order order) {
    Comparator<Integer> ascending =
        keys instanceof long[] longs
            ? Comparator.comparingLong(i -> longs[i])
            : Comparator.comparingDouble(i -> Array.getDouble(keys, i));
    return IntStream.range(0, Array.getLength(keys))
        .boxed()
        .sorted(order == Order.ASCENDING ? ascending : ascending.reversed())
        .mapToInt(i -> i)
        .toArray();
  }

  static long[] gathered(Object array, int[] indices) {
    return Arrays.stream(indices).mapToLong(i -> getBits(array, i)).toArray();
  }

  static DeviceArray onDevice(Object array) {
    return (DeviceArray) call(DeviceArray.class, "of", array);
  }

  static long[] bits(Object array) {
    return IntStream.range(0, Array.getLength(array)).mapToLong(i -> getBits(array, i)).toArray();
  }

  /** Java leaves the order among the NaNs at the end open, so they are put in order here. */
  static long[] canonicalBits(Object array, int from, int to) {
    long[] bits = bits(array);
    int firstNan = to;
    while (firstNan > from && Double.isNaN(Array.getDouble(array, firstNan - 1))) {
      firstNan--;
    }
    Arrays.sort(bits, firstNan, to);
    return bits;
  }

  static long getBits(Object array, int index) {
    if (array instanceof float[] a) {
      return Float.floatToRawIntBits(a[index]);
    } else if (array instanceof double[] a) {
      return Double.doubleToRawLongBits(a[index]);
    }
    return Array.getLong(array, index);
  }

  private static void setBits(Object array, int index, long bits) {
    if (array instanceof float[] a) {
      a[index] = Float.intBitsToFloat((int) bits);
    } else if (array instanceof double[] a) {
      a[index] = Double.longBitsToDouble(bits);
    } else if (array instanceof long[] a) {
      a[index] = bits;
    } else if (array instanceof int[] a) {
      a[index] = (int) bits;
    } else if (array instanceof short[] a) {
      a[index] = (short) bits;
    } else if (array instanceof char[] a) {
      a[index] = (char) bits;
    } else {
      ((byte[]) array)[index] = (byte) bits;
    }
  }
}
