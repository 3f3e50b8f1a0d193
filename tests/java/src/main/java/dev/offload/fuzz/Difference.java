package dev.offload.fuzz;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Finds where two trials differ. Floating-point values go by their bits, with all NaNs as one. */
final class Difference {
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  private Difference() {}

  static Optional<String> between(Trial expected, Trial actual) throws IllegalAccessException {
    if (expected.thrown != null || actual.thrown != null) {
      // Which elements were done by then is left open.
      return classOf(expected.thrown) == classOf(actual.thrown)
          ? Optional.empty()
          : Optional.of("the exception" + mismatch(expected.thrown, actual.thrown));
    }
    Difference difference = new Difference();
    for (Map.Entry<String, Object> entry : expected.data.entrySet()) {
      String found = difference.find(entry.getValue(), actual.data.get(entry.getKey()));
      if (found != null) {
        return Optional.of(entry.getKey() + found);
      }
    }
    return Optional.empty();
  }

  /** Returns the path to the first difference and both values, or null. */
  private String find(Object expected, Object actual) throws IllegalAccessException {
    Class<?> type = classOf(expected);
    if (type == null || type != classOf(actual)) {
      return expected == actual ? null : mismatch(expected, actual);
    }
    if (expected instanceof List<?> list) {
      return find(list.toArray(), ((List<?>) actual).toArray());
    }
    if (type.isHidden()) {
      return null; // What a lambda captures is watched under its own name.
    }
    if (!type.isArray() && type.getModule().isNamed()) {
      return Objects.equals(expected, actual) ? null : mismatch(expected, actual);
    }
    if (!seen.add(actual)) {
      return null;
    }
    return type.isArray() ? inElements(expected, actual) : inFields(expected, actual);
  }

  private String inElements(Object expected, Object actual) throws IllegalAccessException {
    if (expected.getClass().componentType().isPrimitive() && Objects.deepEquals(expected, actual)) {
      return null;
    }
    int length = Array.getLength(expected);
    if (length != Array.getLength(actual)) {
      return ".length" + mismatch(length, Array.getLength(actual));
    }
    for (int i = 0; i < length; i++) {
      String found = find(Array.get(expected, i), Array.get(actual, i));
      if (found != null) {
        return "[" + i + "]" + found;
      }
    }
    return null;
  }

  private String inFields(Object expected, Object actual) throws IllegalAccessException {
    for (Class<?> type = expected.getClass();
        !type.getModule().isNamed();
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
          field.setAccessible(true);
          String found = find(field.get(expected), field.get(actual));
          if (found != null) {
            return "." + field.getName() + found;
          }
        }
      }
    }
    return null;
  }

  private static Class<?> classOf(Object value) {
    return value == null ? null : value.getClass();
  }

  private static String mismatch(Object expected, Object actual) {
    return " is " + actual + ", but " + expected + " on the JVM";
  }
}
