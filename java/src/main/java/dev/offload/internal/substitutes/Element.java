package dev.offload.internal.substitutes;

import org.jspecify.annotations.Nullable;

/**
 * One element of any kind of stream. Only the field for its kind is used, and a kernel has no
 * others.
 */
final class Element {
  int asInt;
  long asLong;
  double asDouble;
  @Nullable Object asObject;

  Element(int value) {
    asInt = value;
  }

  Element(long value) {
    asLong = value;
  }

  Element(double value) {
    asDouble = value;
  }

  Element(@Nullable Object value) {
    asObject = value;
  }
}
