package dev.offload.fuzz;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A field of an object or, if its name is null, an element. */
record Part(String name, Object value, boolean isPrimitive) {
  /** Returns null for what is compared as a whole: primitive arrays, and the JDK's other values. */
  static List<Part> of(Object whole) {
    if (whole instanceof Object[] array) {
      return elements(Arrays.asList(array));
    } else if (whole instanceof Collection<?> collection) {
      return elements(collection);
    } else if (whole instanceof Optional<?> optional) {
      return elements(optional.stream().toList());
    } else if (whole instanceof Map.Entry<?, ?> entry) {
      return ofEntries(List.of(entry));
    } else if (whole instanceof Map<?, ?> map) {
      return ofEntries(map.entrySet());
    }
    Class<?> type = whole.getClass();
    if (type.isHidden()) {
      return List.of(); // What a lambda captures is watched under its own name.
    }
    return type.getModule().isNamed() ? null : fields(whole);
  }

  static List<Part> ofEntries(Collection<? extends Map.Entry<?, ?>> entries) {
    List<Part> parts = new ArrayList<>();
    for (Map.Entry<?, ?> entry : entries) {
      parts.add(new Part("key" + parts.size() / 2, entry.getKey(), false));
      parts.add(new Part("value" + parts.size() / 2, entry.getValue(), false));
    }
    return parts;
  }

  private static List<Part> elements(Collection<?> all) {
    return all.stream().map(element -> new Part(null, element, false)).toList();
  }

  private static List<Part> fields(Object whole) {
    List<Part> parts = new ArrayList<>();
    for (Class<?> type = whole.getClass();
        !type.getModule().isNamed();
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
          parts.add(new Part(field.getName(), read(field, whole), field.getType().isPrimitive()));
        }
      }
    }
    return parts;
  }

  private static Object read(Field field, Object whole) {
    field.setAccessible(true);
    try {
      return field.get(whole);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }
}
