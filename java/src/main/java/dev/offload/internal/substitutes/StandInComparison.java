package dev.offload.internal.substitutes;

import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Compares every method of a stream's stand-in with the JDK's: its result, and which functions it
 * calls in what order. The JDK leaves much of that open.
 */
enum StandInComparison {
  INTS(IntStream.class, Ints.class, int.class),
  LONGS(LongStream.class, Longs.class, long.class),
  DOUBLES(DoubleStream.class, Doubles.class, double.class),
  REFERENCES(Stream.class, References.class, Object.class);

  private static final int LENGTH = 9;
  private static final long MOST_OF_ENDLESS = 6;

  private final Class<?> ofJdk;
  private final Class<?> standIn;
  private final Class<?> element;

  StandInComparison(Class<?> ofJdk, Class<?> standIn, Class<?> element) {
    this.ofJdk = ofJdk;
    this.standIn = standIn;
    this.element = element;
  }

  void run() throws UnknownJdkException {
    for (Method method : ofJdk.getMethods()) {
      String name = method.getName();
      boolean isStatic = Modifier.isStatic(method.getModifiers());
      Class<?>[] parameters = parametersOf(method);
      if (Members.find(standIn, name, parameters) == null
          || name.equals("parallel")
          || method.isBridge()) {
        continue; // The compiler refuses those that a stand-in lacks.
      }
      String what = ofJdk.getSimpleName() + "." + name;
      if (isStatic) {
        compareEndings(what, side -> step(side, open(side, method), "limit", MOST_OF_ENDLESS));
      } else if (BaseStream.class.isAssignableFrom(method.getReturnType())) {
        compareEndings(what, side -> apply(side, peeked(side, source(side, LENGTH)), method));
      } else {
        Side.compareRounds(
            what, 1, side -> apply(side, peeked(side, source(side, LENGTH)), method));
        for (int length : new int[] {0, 7 * LENGTH}) {
          Side.compare(what, 0, side -> apply(side, source(side, length), method));
        }
      }
    }
    Side.compare(
        ofJdk.getSimpleName() + ".flatMap",
        0,
        side -> step(side, flattenedTwice(side), "findFirst"));
  }

  /** A stand-in's concat takes any objects. */
  private static Class<?>[] parametersOf(Method method) {
    return method.getName().equals("concat")
        ? new Class<?>[] {Object.class, Object.class}
        : method.getParameterTypes();
  }

  /** These show its elements, how lazy it is, and whether it is known to be sized or sorted. */
  private static void compareEndings(String what, Function<Side, Object> stream)
      throws UnknownJdkException {
    Function<Side, Object> watched = side -> peeked(side, stream.apply(side));
    Side.compareRounds(what, 1, side -> step(side, watched.apply(side), "toArray"));
    Side.compare(what, 0, side -> step(side, watched.apply(side), "count"));
    Side.compare(what, 0, side -> step(side, watched.apply(side), "findFirst"));
    Side.compare(
        what,
        0,
        side ->
            step(
                side,
                step(side, step(side, watched.apply(side), "sorted"), "distinct"),
                "findFirst"));
  }

  private Object source(Side side, int length) {
    Method of = Members.method(side.isJdk ? ofJdk : standIn, "of", element.arrayType());
    return Members.invoke(of, null, Side.array(element, length));
  }

  private Object open(Side side, Method source) {
    Object[] arguments =
        source.getName().equals("concat")
            ? new Object[] {peeked(side, source(side, 2)), peeked(side, source(side, LENGTH))}
            : side.arguments(source.getParameterTypes());
    if (source.getName().startsWith("range")) {
      arguments[1] = element == int.class ? (Object) 4 : (Object) 4L; // Within the limit.
    }
    Method own =
        side.isJdk ? source : Members.method(standIn, source.getName(), parametersOf(source));
    return Members.invoke(own, null, arguments);
  }

  private Object apply(Side side, Object stream, Method method) {
    String name = method.getName();
    Class<?>[] parameters = method.getParameterTypes();
    Function<Integer, Object> objects = Integer::longValue;
    if (name.startsWith("flatMap")) {
      StandInComparison inner = of(method.getReturnType());
      objects = number -> peeked(side, inner.source(side, 2 + Math.abs(number % 2)));
    } else if (parameters.length > 0 && parameters[0] == Supplier.class) {
      objects = number -> "container";
    } else if (name.equals("toArray") && parameters.length > 0) {
      IntFunction<Object[]> make = Long[]::new;
      return Members.invoke(on(side, stream, method), stream, make);
    }
    return Members.invoke(on(side, stream, method), stream, side.arguments(parameters, objects));
  }

  /** Before JDK 24, a flatMap inside another runs ahead of what is asked of it. */
  private Object flattenedTwice(Side side) {
    Method flatMap = named("flatMap");
    Object outer = source(side, 2);
    Object[] function =
        side.arguments(
            flatMap.getParameterTypes(), number -> apply(side, source(side, 2), flatMap));
    return Members.invoke(on(side, outer, flatMap), outer, function);
  }

  private Method named(String name) {
    for (Method method : ofJdk.getDeclaredMethods()) {
      if (method.getName().equals(name)) {
        return method;
      }
    }
    throw new NoSuchMethodError(name);
  }

  private static Method on(Side side, Object stream, Method ofJdk) {
    return side.isJdk
        ? ofJdk
        : Members.method(stream.getClass(), ofJdk.getName(), ofJdk.getParameterTypes());
  }

  private static StandInComparison of(Class<?> type) {
    for (StandInComparison kind : values()) {
      if (kind.ofJdk.isAssignableFrom(type) || kind.standIn == type) {
        return kind;
      }
    }
    throw new NoClassDefFoundError("a stand-in for " + type.getName());
  }

  private static Object peeked(Side side, Object stream) {
    StandInComparison kind = of(stream.getClass());
    return kind.apply(side, stream, kind.named("peek"));
  }

  /** Calls a method that takes nothing, or a count. */
  private static Object step(Side side, Object stream, String name, Object... count) {
    Class<?>[] parameters = count.length == 0 ? new Class<?>[0] : new Class<?>[] {long.class};
    Method method = Members.method(of(stream.getClass()).ofJdk, name, parameters);
    return Members.invoke(on(side, stream, method), stream, count);
  }

  /** The first elements of a stream of either side. Any other object is returned as it is. */
  static Object unlessStream(Side side, Object result) {
    return result instanceof Flow || result instanceof BaseStream
        ? step(side, step(side, result, "limit", MOST_OF_ENDLESS), "toArray")
        : result;
  }

  static void compareCollections() throws UnknownJdkException {
    List<Object> list = List.of((Object[]) Side.array(Object.class, LENGTH));
    TreeSet<Object> descending = new TreeSet<>(Collections.reverseOrder());
    descending.addAll(list);
    Map<Object, Object> map = new HashMap<>(Map.of(5L, 1L, 21L, 1L, -3L, 0L));
    for (Collection<?> collection :
        List.of(
            list,
            Set.copyOf(list),
            new ArrayList<>(list),
            new ArrayDeque<>(list),
            new PriorityQueue<>(list),
            new HashSet<>(list),
            new LinkedHashSet<>(list),
            new TreeSet<>(list),
            descending,
            map.keySet(),
            map.values())) {
      compareEndings(
          collection.getClass().getName() + ".stream",
          side -> side.isJdk ? collection.stream() : Sources.stream(collection));
    }
  }
}
