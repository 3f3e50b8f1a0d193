package dev.offload.internal.substitutes;

/** The tests of a switch on patterns, apart from those of a type. */
final class Patterns {
  private Patterns() {}

  static boolean isNumber(Object target, int label) {
    return target instanceof Number number
        ? number.intValue() == label
        : target instanceof Character letter && letter == label;
  }

  static boolean isText(Object target, String label) {
    return label.equals(target);
  }

  static boolean isConstant(Object target, String name) {
    return target instanceof Enum<?> constant && constant.name().equals(name);
  }
}
