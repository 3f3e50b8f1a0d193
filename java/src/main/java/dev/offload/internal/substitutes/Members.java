package dev.offload.internal.substitutes;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reflection with no checks of access, for the self-tests. What is missing is a {@link
 * LinkageError}, so that it cannot pass for an exception of the code under test.
 */
@SuppressWarnings("NullAway") // As Intrinsics, it may give null.
final class Members {
  private static final long OVERRIDE = RAW.objectFieldOffset(AccessibleObject.class, "override");

  private Members() {}

  static Class<?> named(String internalName) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, null);
    } catch (ClassNotFoundException e) {
      throw new NoClassDefFoundError(internalName);
    }
  }

  static Object get(Object object, String name) {
    try {
      return opened(fieldOf(object, name)).get(object);
    } catch (IllegalAccessException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Reflection would warn of a final field. */
  static void set(Object object, String name, @Nullable Object value) {
    Field field = fieldOf(object, name);
    Class<?> type = field.getType();
    long offset = RAW.objectFieldOffset(field.getDeclaringClass(), name);
    if (!type.isPrimitive() && (value == null || type.isInstance(value))) {
      RAW.putReference(object, offset, value);
    } else if (type == long.class && value instanceof Long number) {
      RAW.putLong(object, offset, number);
    } else if (type == int.class && value instanceof Integer number) {
      RAW.putInt(object, offset, number);
    } else if ((type == byte.class || type == boolean.class) && value instanceof Integer number) {
      RAW.putByte(object, offset, number.byteValue());
    } else {
      throw new NoSuchFieldError(field + " has another type");
    }
  }

  private static Field fieldOf(Object object, String name) {
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          return field;
        }
      }
    }
    throw new NoSuchFieldError(object.getClass().getName() + "." + name);
  }

  /** Null unless the class or a superclass declares it. */
  static @Nullable Method find(Class<?> owner, String name, Class<?>... parameters) {
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name)
            && Arrays.equals(method.getParameterTypes(), parameters)) {
          return method;
        }
      }
    }
    return null;
  }

  static Method method(Class<?> owner, String name, Class<?>... parameters) {
    Method method = find(owner, name, parameters);
    if (method == null) {
      throw new NoSuchMethodError(owner.getName() + "." + name);
    }
    return method;
  }

  static Object call(Object object, String name) {
    return invoke(method(object.getClass(), name), object);
  }

  /** Throws what the method does. */
  static Object invoke(Method method, @Nullable Object receiver, @Nullable Object... arguments) {
    try {
      return opened(method).invoke(receiver, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof Error error ? error : new LinkageError(method.toString(), e);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new LinkageError(method.toString(), e);
    }
  }

  /** The member is a copy of its own, so the application's are as they were. */
  private static <T extends AccessibleObject> T opened(T member) {
    RAW.putByte(member, OVERRIDE, (byte) 1);
    return member;
  }
}
