package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/** What the kernel expects some references to lead to. */
final class Target {
  final int id;
  boolean allowsNull;
  Shape[] shapes = {};

  /** The strictest of its shapes'. */
  int alignment = 1;

  Target(int id) {
    this.id = id;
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
