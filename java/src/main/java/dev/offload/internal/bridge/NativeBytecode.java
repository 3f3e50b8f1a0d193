package dev.offload.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/**
 * Reads the code that the JVM has loaded, and initialises no class. {@link Engine#load()} must have
 * succeeded. Code that is not shown or does not link gives an {@link IllegalStateException}.
 */
public final class NativeBytecode {
  private NativeBytecode() {}

  public static Instruction[] codeOf(Method method) {
    return read(method.getDeclaringClass(), name(method), descriptor(method));
  }

  /** Returns the method that a virtual call runs on an object of exactly this class. */
  public static Method selectFor(Class<?> receiver, Method called) {
    return select(receiver, called.getDeclaringClass(), name(called), descriptor(called));
  }

  /** Returns how often an agent or a debugger has changed the class. */
  public static native int redefinitions(Class<?> type);

  private static byte[] name(Method method) {
    return method.getName().getBytes(UTF_8);
  }

  private static byte[] descriptor(Method method) {
    MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    return type.descriptorString().getBytes(UTF_8);
  }

  private static native Instruction[] read(Class<?> owner, byte[] name, byte[] descriptor);

  private static native Method select(
      Class<?> receiver, Class<?> owner, byte[] name, byte[] descriptor);
}
