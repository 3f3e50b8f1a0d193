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
import java.util.Spliterator;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Copies a collection or a string into an array. The stream's own spliterator stays as it is, so
 * that the JDK can still run the call.
 */
final class SourceCopies {
  private SourceCopies() {}

  /** Whether all that it changes as it goes is in its own fields. */
  static boolean canCopy(Class<?> spliterator) {
    Class<?> host = spliterator.getNestHost();
    return spliterator.getModule() == Object.class.getModule()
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
      for (Object element : source.collection) {
        elements.add(element);
      }
      return elements.toArray();
    }
    Spliterator<?> twin = twinOf(source.spliterator);
    if (twin instanceof Spliterator.OfInt chars && source.type == 'I') {
      return StreamSupport.intStream(chars, true).toArray();
    }
    return twin == null ? null : StreamSupport.stream(twin, true).toArray();
  }

  private static @Nullable Spliterator<?> twinOf(Spliterator<?> original) {
    if (!canCopy(original.getClass())) {
      return null;
    }
    Object twin = RAW.allocateInstance(original.getClass());
    for (Class<?> type = original.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !copy(field, original, twin)) {
          return null;
        }
      }
    }
    return (Spliterator<?>) twin;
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
    boolean isCursor = value != null && (type == Spliterator.class || type == Iterator.class);
    if (isCursor) {
      value = value instanceof Spliterator<?> inner ? twinOf(inner) : null;
    }
    RAW.putReference(to, offset, value);
    return !isCursor || value != null;
  }
}
