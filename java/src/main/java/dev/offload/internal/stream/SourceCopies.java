package dev.offload.internal.stream;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Spliterator;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Copies a collection or a string into an array. The stream's own spliterator stays as it is, so
 * that the JDK can still run the call.
 */
final class SourceCopies {
  private SourceCopies() {}

  /** Whether all that a spliterator or iterator changes as it goes is in its own fields. */
  static boolean canCopy(Class<?> cursor) {
    Class<?> host = cursor.getNestHost();
    return cursor.getModule() == Object.class.getModule()
        && (Spliterator.class.isAssignableFrom(cursor)
            || cursor.getPackageName().equals("java.util")) // A concurrent queue may list its own.
        && (Collection.class.isAssignableFrom(host)
            || Map.class.isAssignableFrom(host)
            || host == Collections.class
            || host.getName().equals("java.lang.StringLatin1")
            || host.getName().equals("java.lang.StringUTF16"));
  }

  /** Needs the native library. Returns null if it cannot be done. */
  static @Nullable Object arrayOf(StreamSource source) {
    if (source.collection != null) {
      // Not toArray, which may give other objects, as an EnumMap's entries do.
      List<Object> elements = new ArrayList<>((int) Math.min(source.count, Integer.MAX_VALUE));
      Iterator<?> iterator = source.collection.iterator();
      source.witness = twinOf(iterator);
      while (iterator.hasNext()) {
        elements.add(iterator.next());
      }
      source.spentCursor = iterator;
      return elements.toArray();
    }
    Spliterator<?> twin = (Spliterator<?>) twinOf(source.spliterator);
    source.spentCursor = twin;
    source.witness = twinOf(source.spliterator);
    if (twin instanceof Spliterator.OfInt chars && source.type == 'I') {
      return StreamSupport.intStream(chars, true).toArray();
    }
    return twin == null ? null : StreamSupport.stream(twin, true).toArray();
  }

  private static @Nullable Object twinOf(Object cursor) {
    if (!canCopy(cursor.getClass())) {
      return null;
    }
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
        value != null
            && (Spliterator.class.isAssignableFrom(type) || Iterator.class.isAssignableFrom(type));
    if (isCursor) {
      value = twinOf(Objects.requireNonNull(value));
    }
    RAW.putReference(to, offset, value);
    return !isCursor || value != null;
  }
}
