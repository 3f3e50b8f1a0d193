package dev.offload.internal.stream;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.AbstractList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/**
 * Makes twins of the JDK's spliterators and iterators, which go through a collection and leave the
 * first as it is. That needs the native library.
 */
final class Cursors {
  private static final Set<String> OTHER_HOSTS =
      Set.of("java.util.ImmutableCollections", "java.lang.StringLatin1", "java.lang.StringUTF16");

  private Cursors() {}

  /** Whether all that it changes as it goes is in its own fields, or in a cursor there. */
  static boolean mayHaveTwin(Class<?> cursor) {
    Class<?> host = cursor.getNestHost();
    // A concurrent queue keeps a list of its iterators, and AbstractList's call the program's get.
    boolean isPlain =
        Spliterator.class.isAssignableFrom(cursor)
            || (cursor.getPackageName().equals("java.util") && host != AbstractList.class);
    return cursor.getModule() == Object.class.getModule()
        && isPlain
        && (Collection.class.isAssignableFrom(host)
            || Map.class.isAssignableFrom(host)
            || host == Collections.class
            || OTHER_HOSTS.contains(host.getName()));
  }

  static @Nullable Object twinOf(Object cursor) {
    Class<?> type = cursor.getClass();
    return mayHaveTwin(type) && CursorSelfTest.passes(type) ? untestedTwinOf(cursor) : null;
  }

  static @Nullable Object untestedTwinOf(Object cursor) {
    Object twin = RAW.allocateInstance(cursor.getClass());
    return copyPosition(cursor, twin) ? twin : null;
  }

  /** Between two cursors of one class. Returns whether it could be done. */
  static boolean copyPosition(Object from, Object to) {
    for (Class<?> type = from.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !copy(field, from, to)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean copy(Field field, Object from, Object to) {
    long offset = RAW.objectFieldOffset(field.getDeclaringClass(), field.getName());
    Class<?> type = field.getType();
    if (type.isPrimitive()) {
      int width = type == long.class ? Long.BYTES : type == int.class ? Integer.BYTES : Byte.BYTES;
      RAW.copyValue(from, offset, to, offset, width);
      return type == long.class || type == int.class || type == boolean.class;
    }
    Object value = RAW.getReference(from, offset);
    boolean isCursor =
        Spliterator.class.isAssignableFrom(type) || Iterator.class.isAssignableFrom(type);
    if (value == null || !isCursor) {
      RAW.putReference(to, offset, value);
      return true;
    }
    Object present = RAW.getReference(to, offset);
    if (present != null && present.getClass() == value.getClass()) {
      return copyPosition(value, present); // The program may have kept that one.
    }
    Object twin = twinOf(value);
    RAW.putReference(to, offset, twin);
    return twin != null;
  }
}
