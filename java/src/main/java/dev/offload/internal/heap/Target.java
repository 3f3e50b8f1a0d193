package dev.offload.internal.heap;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** What the kernel expects some references to lead to. */
final class Target {
  final int id;
  boolean allowsNull;
  Shape[] shapes = {};

  /** The strictest of its shapes'. */
  int alignment = 1;

  /** One of them that is an array of primitives, such as the rows of a graph or of a text. */
  @Nullable Shape rows;

  Target(int id) {
    this.id = id;
  }

  /** Negative unless the object is one of the {@link #rows}, and is copied. */
  int lengthOfRow(@Nullable Object object) {
    if (rows == null || object == null || object.getClass() != rows.type) {
      return -1;
    }
    int length = Array.getLength(object);
    return length <= rows.longestCopied ? length : -1;
  }

  @Nullable Shape shapeOf(Object object) {
    Class<?> type = object.getClass();
    for (Shape shape : shapes) {
      if (shape.type == type) {
        return shape;
      }
    }
    return null;
  }
}
