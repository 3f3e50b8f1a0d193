package dev.offload.internal.substitutes;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One of the two runs of a self-test's case: on the JDK, or on the substitutes. It makes up
 * arguments from their types, the same for both, and logs each call of the functions among them.
 */
final class Side {
  private static final int[] NUMBERS = {1, 2, 0, 3, -1, 1, 5, 40, 2, Integer.MIN_VALUE};
  private static final String[] TEXTS = {"a", "naïve 😀", "", "b€"};

  static final int ROUNDS = NUMBERS.length;

  final boolean isJdk;
  final List<Object> log = new ArrayList<>();
  private int next;

  private Side(boolean isJdk, int round) {
    this.isJdk = isJdk;
    next = round;
  }

  /**
   * Requires the same result and log of both sides. Returns false if the substitute throws, which
   * only hands the element to the JVM.
   */
  static boolean compare(String what, int round, Function<Side, @Nullable Object> work)
      throws UnknownJdkException {
    Side ours = new Side(false, round);
    Side jdk = new Side(true, round);
    try {
      ours.log.add(describe(work.apply(ours)));
    } catch (RuntimeException handedOver) {
      return false;
    }
    try {
      jdk.log.add(describe(work.apply(jdk)));
    } catch (RuntimeException e) {
      throw new UnknownJdkException(what + " throws " + e.getClass().getName());
    }
    SelfTest.require(ours.log.equals(jdk.log), what.concat(" gives another result"));
    return true;
  }

  /** In at least one round, the substitute must not throw. */
  static void compareRounds(String what, int rounds, Function<Side, @Nullable Object> work)
      throws UnknownJdkException {
    boolean hasCompared = false;
    for (int round = 0; round < rounds; round++) {
      hasCompared |= compare(what, round, work);
    }
    SelfTest.require(hasCompared, what.concat(" cannot be compared"));
  }

  /** A value that is equal for both sides. */
  static Object describe(@Nullable Object value) {
    if (value instanceof Number || value instanceof Boolean) {
      return value;
    } else if (value instanceof DoubleSummaryStatistics all) {
      return List.of(all.getCount(), all.getMin(), all.getMax(), all.getSum());
    } else if (value instanceof List<?> list) {
      return List.of(list.getClass(), list.contains(null), describe(list.toArray()));
    } else if (value == null || !value.getClass().isArray()) {
      return String.valueOf(value);
    }
    List<Object> elements = new ArrayList<>(List.of(value.getClass()));
    for (int i = 0; i < Array.getLength(value); i++) {
      elements.add(describe(Array.get(value, i)));
    }
    return elements;
  }

  /** Functions that return an object get it from {@code objects}, which takes a small number. */
  Object[] arguments(Class<?>[] types, Function<Integer, Object> objects) {
    Object[] arguments = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      arguments[i] = argument(types[i], objects);
    }
    return arguments;
  }

  Object[] arguments(Class<?>[] types) {
    return arguments(types, Integer::longValue);
  }

  private Object argument(Class<?> type, Function<Integer, Object> objects) {
    String text = TEXTS[next % TEXTS.length];
    if (type == String.class || type == CharSequence.class || type == char[].class) {
      next++;
      return type == char[].class ? text.toCharArray() : text;
    } else if (type == Collector.class) {
      return Collectors.toList();
    } else if (type.isInterface()) {
      return Proxy.newProxyInstance(
          null, new Class<?>[] {type}, (unused, method, given) -> answer(method, given, objects));
    } else if (type.isArray()) {
      return array(type.componentType(), 12);
    }
    return valueOf(type, NUMBERS[next++ % NUMBERS.length]);
  }

  /** In no order, with repeats. */
  static Object array(Class<?> type, int length) {
    Object array = Array.newInstance(type, length);
    for (int i = 0; i < length; i++) {
      Array.set(array, i, valueOf(type, (i + 1) * 5 % 7 - 2));
    }
    return array;
  }

  private @Nullable Object answer(
      Method method, Object @Nullable [] given, Function<Integer, Object> objects) {
    Object call = describe(given);
    log.add(call);
    int number = given == null ? log.size() % 5 : 0;
    for (int i = 0; given != null && i < given.length; i++) {
      int own = given[i] instanceof Number value ? value.intValue() : 0;
      number = i == 0 ? own : number - own; // So a comparator is the natural order.
    }
    Class<?> result = method.getReturnType();
    if (result == void.class) {
      return null;
    }
    return result == Object.class ? objects.apply(number) : valueOf(result, number * 3 % 20);
  }

  private static Object valueOf(Class<?> type, int number) {
    if (type == int.class) {
      return number;
    } else if (type == double.class) {
      // The large ones cancel, so that a sum shows how it was compensated.
      return number == 1 || number == -2 ? Math.copySign(1e9, number) : number / 0.7;
    } else if (type == float.class) {
      return (float) number / 3;
    } else if (type == boolean.class) {
      return number % 4 != 0;
    }
    return type == char.class ? (Object) (char) ('a' + number) : (Object) (long) number;
  }
}
