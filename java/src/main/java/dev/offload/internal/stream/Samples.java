package dev.offload.internal.stream;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.BaseStream;

/**
 * The self-tests' streams and functions, for each type of element. Numbers are given as doubles,
 * and objects are Longs.
 */
final class Samples {
  private Samples() {}

  /** Whole numbers in no order, with repeats. */
  static double[] numbers(int count) {
    double[] numbers = new double[count];
    for (int i = 0; i < count; i++) {
      numbers[i] = i * 37 % 23 - 9;
    }
    return numbers;
  }

  static Object array(char type, double... numbers) {
    if (type == 'D') {
      return numbers.clone();
    }
    Class<?> element = type == 'I' ? int.class : type == 'J' ? long.class : Object.class;
    Object array = Array.newInstance(element, numbers.length);
    for (int i = 0; i < numbers.length; i++) {
      Array.set(array, i, type == 'I' ? (Object) (int) numbers[i] : (Object) (long) numbers[i]);
    }
    return array;
  }

  static BaseStream<?, ?> stream(char type, double... numbers) {
    return StreamSteps.as(StreamSteps.open(array(type, numbers), type, 0, numbers.length - 1L));
  }

  static List<Double> numbersIn(Object array) {
    List<Double> numbers = new ArrayList<>();
    for (int i = 0; i < Array.getLength(array); i++) {
      numbers.add(numberOf(Array.get(array, i)));
    }
    return numbers;
  }

  static double numberOf(Object element) {
    return ((Number) element).doubleValue();
  }

  static boolean isKept(double number) {
    return number % 3 != 0;
  }

  static Object keeping(char type) {
    return switch (type) {
      case 'I' -> (IntPredicate) Samples::isKept;
      case 'J' -> (LongPredicate) element -> isKept((double) element);
      case 'D' -> (DoublePredicate) Samples::isKept;
      default -> (Predicate<Object>) element -> isKept(numberOf(element));
    };
  }

  /** Gives a stream of each element and its negation. */
  static Object mirroring(char from, char to) {
    return switch (from) {
      case 'I' -> (IntFunction<?>) element -> stream(to, element, 0.0 - element);
      case 'J' -> (LongFunction<?>) element -> stream(to, (double) element, (double) -element);
      case 'D' -> (DoubleFunction<?>) element -> stream(to, element, 0.0 - element);
      default ->
          (Function<Long, ?>) element -> stream(to, element.doubleValue(), (double) -element);
    };
  }

  /** It is far from associative, so its result shows how a stream was cut and merged. */
  static long mix(long left, long right) {
    return 31 * left + 7 * right + 1;
  }

  /** Gathers what it is given, on any thread. */
  @SuppressWarnings("overloads") // Nothing composes it.
  static final class Tally implements IntConsumer, LongConsumer, DoubleConsumer, Consumer<Object> {
    final List<Double> numbers = new ArrayList<>();

    @Override
    public void accept(int element) {
      accept((double) element);
    }

    @Override
    public void accept(long element) {
      accept((double) element);
    }

    @Override
    public synchronized void accept(double element) {
      numbers.add(element);
    }

    @Override
    public void accept(Object element) {
      accept(numberOf(element));
    }
  }

  /** Maps from any type to any other. It is one class, since each lambda takes a while to link. */
  @SuppressWarnings("overloads") // Nothing composes it.
  static final class Successor
      implements IntUnaryOperator,
          IntToLongFunction,
          IntToDoubleFunction,
          IntFunction<Object>,
          LongToIntFunction,
          LongUnaryOperator,
          LongToDoubleFunction,
          LongFunction<Object>,
          DoubleToIntFunction,
          DoubleToLongFunction,
          DoubleUnaryOperator,
          DoubleFunction<Object>,
          ToIntFunction<Object>,
          ToLongFunction<Object>,
          ToDoubleFunction<Object>,
          Function<Object, Object> {
    @Override
    public int applyAsInt(int element) {
      return element + 1;
    }

    @Override
    public long applyAsLong(int element) {
      return element + 1L;
    }

    @Override
    public double applyAsDouble(int element) {
      return element + 1.0;
    }

    @Override
    public Object apply(int element) {
      return applyAsLong(element);
    }

    @Override
    public int applyAsInt(long element) {
      return (int) element + 1;
    }

    @Override
    public long applyAsLong(long element) {
      return element + 1;
    }

    @Override
    public double applyAsDouble(long element) {
      return (double) element + 1;
    }

    @Override
    public Object apply(long element) {
      return applyAsLong(element);
    }

    @Override
    public int applyAsInt(double element) {
      return (int) element + 1;
    }

    @Override
    public long applyAsLong(double element) {
      return (long) element + 1;
    }

    @Override
    public double applyAsDouble(double element) {
      return element + 1;
    }

    @Override
    public Object apply(double element) {
      return applyAsLong(element);
    }

    @Override
    public int applyAsInt(Object element) {
      return ((Long) element).intValue() + 1;
    }

    @Override
    public long applyAsLong(Object element) {
      return (Long) element + 1;
    }

    @Override
    public double applyAsDouble(Object element) {
      return numberOf(element) + 1;
    }

    @Override
    public Object apply(Object element) {
      return applyAsLong(element);
    }
  }
}
