package dev.offload;

import java.lang.invoke.MethodType;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of a user's kernel, as its compiler saw it.
 *
 * @param passing {@code v} for a value, {@code r} for a pointer to const, {@code w} for another
 *     pointer, and {@code p} for a pointer to a pointer
 * @param descriptor the JVM's, for the value or the elements; {@code ?} for a type that Java lacks
 */
record KernelParameter(char passing, char descriptor) {
  private static final char FOREIGN = '?';

  KernelParameter {
    if (descriptor == 'Z' && passing != 'v') {
      descriptor = 'B'; // A kernel could store bytes that are not valid in a boolean[].
    }
  }

  static List<KernelParameter> parse(String signature) {
    return IntStream.range(0, signature.length() / 2)
        .mapToObj(i -> new KernelParameter(signature.charAt(2 * i), signature.charAt(2 * i + 1)))
        .toList();
  }

  boolean writable() {
    return passing == 'w';
  }

  boolean passable() {
    return passing != 'p' && (passing != 'v' || descriptor != FOREIGN);
  }

  boolean accepts(@Nullable Object argument) {
    if (argument == null) {
      return false;
    } else if (passing == 'v') {
      return matches(MethodType.methodType(argument.getClass()).unwrap().returnType());
    } else if (argument instanceof DeviceArray array) {
      return descriptor == FOREIGN || descriptor == array.copies.type.descriptor;
    }
    Class<?> element = argument.getClass().componentType();
    return element != null
        && element.isPrimitive()
        && element != boolean.class
        && (descriptor == FOREIGN || matches(element));
  }

  /** Signedness is not compared, as Java has no unsigned types to offer. */
  private boolean matches(Class<?> type) {
    return descriptor == (type == char.class ? 'S' : type.descriptorString().charAt(0));
  }

  /** What Java must pass. */
  @Override
  public String toString() {
    String type =
        switch (descriptor) {
          case 'Z' -> "boolean";
          case 'B' -> "byte";
          case 'S' -> "short";
          case 'I' -> "int";
          case 'J' -> "long";
          case 'F' -> "float";
          case 'D' -> "double";
          default -> "any";
        };
    return passing == 'v' ? type : (writable() ? "" : "const ") + type + "[]";
  }
}
