package dev.offload.internal.comparator;

import org.jspecify.annotations.Nullable;

/** The classes that box a primitive, and their natural order as codes. */
public final class Boxes {
  private Boxes() {}

  static boolean isBox(Class<?> type) {
    return type == Integer.class
        || type == Long.class
        || type == Double.class
        || type == Float.class
        || type == Short.class
        || type == Byte.class
        || type == Character.class
        || type == Boolean.class;
  }

  /** Returns null for a box, and otherwise why its natural order is not that of a primitive. */
  public static @Nullable String obstacle(@Nullable Object key) {
    if (key == null) {
      return "a key is null";
    }
    return isBox(key.getClass())
        ? null
        : "a key is a " + key.getClass().getName() + ", and not a primitive or its box";
  }

  static long codeOf(Object box) {
    if (box instanceof Double || box instanceof Float) {
      return codeOf(((Number) box).doubleValue());
    } else if (box instanceof Number number) {
      return number.longValue();
    } else if (box instanceof Character letter) {
      return letter;
    }
    return (Boolean) box ? 1 : 0;
  }

  /** The codes have the order of {@code Double.compare}, to which all NaNs are equal. */
  static long codeOf(double key) {
    long bits = Double.doubleToLongBits(key);
    return bits ^ ((bits >> 63) >>> 1);
  }
}
