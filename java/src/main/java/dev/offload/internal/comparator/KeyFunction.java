package dev.offload.internal.comparator;

import org.jspecify.annotations.Nullable;

/** A key's {@link Expression} as code. It has the one method that suits the key's type. */
abstract class KeyFunction {
  long integral(Object comparator, @Nullable Object element) {
    throw new UnsupportedOperationException();
  }

  double floating(Object comparator, @Nullable Object element) {
    throw new UnsupportedOperationException();
  }

  @Nullable Object reference(Object comparator, @Nullable Object element) {
    throw new UnsupportedOperationException();
  }
}
