package dev.offload.fuzz;

/** Source text of exactly this type, which needs no parentheses around it. */
record Term(Type type, String text, boolean assignable) {
  Term(Type type, String text) {
    this(type, text, false);
  }

  Primitive primitive() {
    return (Primitive) type;
  }

  Reference reference() {
    return (Reference) type;
  }

  /** Converts one primitive to another. */
  String as(Primitive wanted) {
    if (wanted == type) {
      return text;
    }
    if (wanted == Primitive.BOOLEAN) {
      return (primitive().isIntegral() ? "((%s & 1) == 0)" : "(%s > 0)").formatted(text);
    }
    String number = type == Primitive.BOOLEAN ? "(" + text + " ? 1 : 0)" : text;
    return "((%s) %s)".formatted(wanted.javaName(), number);
  }

  String declaration() {
    return type.javaName() + " " + text;
  }

  @Override
  public String toString() {
    return text;
  }
}
