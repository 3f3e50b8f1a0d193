package dev.offload.internal.stream;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Access to the private fields of java.base. A handle is to be called with its field's own type,
 * for which the JDK need not generate code.
 */
final class JdkFields {
  /** A chain such as {@code f.andThen(g).andThen(h)} is followed this far. */
  private static final int DEEPEST_CAPTURE = 8;

  private final Lookup inJdk;
  private final @Nullable StreamSelfTests tests;

  // By classes of the JDK only.
  private final Map<Class<?>, List<VarHandle>> captures = new ConcurrentHashMap<>();
  private final Map<Class<?>, MethodHandle> constructors = new ConcurrentHashMap<>();

  JdkFields(Lookup inJdk, @Nullable StreamSelfTests tests) {
    this.inJdk = inJdk;
    this.tests = tests;
  }

  /** Whether the functions in one of {@code Collectors} may be applied ahead of it. */
  boolean knowsAccumulator(Object accumulator) {
    return tests == null || tests.ofAccumulator(accumulator.getClass()) == null;
  }

  static boolean isOfJdk(Object object) {
    return object.getClass().getModule() == Object.class.getModule();
  }

  VarHandle field(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
    return MethodHandles.privateLookupIn(owner, inJdk).findVarHandle(owner, name, type);
  }

  VarHandle staticField(Class<?> owner, String name, Class<?> type)
      throws ReflectiveOperationException {
    return MethodHandles.privateLookupIn(owner, inJdk).findStaticVarHandle(owner, name, type);
  }

  /** The fields in which a function of the JDK's has other functions, in their order. */
  List<VarHandle> capturesOf(Object function) throws ReflectiveOperationException {
    Class<?> type = function.getClass();
    List<VarHandle> fields = captures.get(type);
    if (fields == null) {
      fields = new ArrayList<>();
      for (Field field : type.getDeclaredFields()) {
        if (field.getType().isInterface() && !Modifier.isStatic(field.getModifiers())) {
          fields.add(field(type, field.getName(), field.getType()));
        }
      }
      captures.put(type, fields);
    }
    return fields;
  }

  /** Makes another like a lambda of the JDK's that captures only functions. */
  Object withCaptures(Object lambda, List<Object> functions) {
    Class<?> type = lambda.getClass();
    try {
      MethodHandle constructor = constructors.get(type);
      if (constructor == null) {
        Constructor<?> only = type.getDeclaredConstructors()[0];
        constructor = MethodHandles.privateLookupIn(type, inJdk).unreflectConstructor(only);
        constructors.put(type, constructor);
      }
      return constructor.invokeWithArguments(functions);
    } catch (Throwable e) {
      throw Failures.rethrow(e);
    }
  }

  /** Returns the function, or if the JDK has made it of others, the last that the user wrote. */
  @Nullable Object userFunctionIn(@Nullable Object function) throws ReflectiveOperationException {
    return find(function, DEEPEST_CAPTURE, false);
  }

  /** Through such a function, a container of the user's, or the elements that it joins. */
  boolean mayCallProgram(@Nullable Object function) throws ReflectiveOperationException {
    return find(function, DEEPEST_CAPTURE, true) != null;
  }

  /** Whether a collector's containers may be the user's, or have a function of theirs. */
  boolean mayMakeOwnContainer(@Nullable Object function) throws ReflectiveOperationException {
    if (!(function instanceof Collector<?, ?, ?> collector)) {
      return true;
    }
    Object supplier = collector.supplier();
    if (isOfJdk(supplier)) {
      for (VarHandle field : capturesOf(supplier)) {
        if (field.varType() == Collector.class) {
          return mayMakeOwnContainer((Object) field.get(supplier)); // That of each partition.
        }
      }
    }
    return mayCallProgram(supplier);
  }

  private static final class Joining {
    static final List<Class<?>> ACCUMULATORS =
        List.of(
            Collectors.joining().accumulator().getClass(),
            Collectors.joining("").accumulator().getClass());
  }

  private @Nullable Object find(@Nullable Object function, int depth, boolean evenIndirect)
      throws ReflectiveOperationException {
    if (function == null
        || !isOfJdk(function)
        || (evenIndirect && Joining.ACCUMULATORS.contains(function.getClass()))) {
      return function;
    } else if (function instanceof Collector<?, ?, ?> collector) {
      // Some of the JDK's containers are made with the functions that they apply.
      Object own = find(collector.accumulator(), depth, evenIndirect);
      Object supplier = collector.supplier();
      boolean looksFurther = own == null && (evenIndirect || isOfJdk(supplier));
      return looksFurther ? find(supplier, depth, evenIndirect) : own;
    } else if (depth == 0 || !(function.getClass().isHidden() || function instanceof Comparator)) {
      return null;
    }
    List<VarHandle> fields = capturesOf(function);
    Object found = null;
    for (int index = fields.size() - 1; index >= 0 && found == null; index--) {
      found = find((Object) fields.get(index).get(function), depth - 1, evenIndirect);
    }
    return found;
  }
}
