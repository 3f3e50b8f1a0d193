package dev.offload.fuzz;

/** Integer, Double and the other boxes. */
record BoxKind(Primitive primitive) implements Kind {
  @Override
  public String javaName() {
    return primitive.box;
  }

  @Override
  public String onHeap(Dice dice) {
    return Inputs.onHeap(dice, primitive);
  }

  @Override
  public Term member(Scope scope, Term box) {
    Dice dice = scope.dice;
    Reference type = box.reference();
    Primitive view = dice.pick(Primitive.NUMERIC);
    boolean isNumber = primitive != Primitive.BOOLEAN && primitive != Primitive.CHAR;
    boolean nested = scope.height >= 0;
    Scope operands = scope.lower();
    return dice.either(4, () -> new Term(primitive, References.cast(primitive, box.text())))
        .or(1, () -> new Term(Primitive.INT, box + ".hashCode()"))
        .orIf(
            isNumber && view != Primitive.CHAR,
            2,
            () -> new Term(view, "((Number) %s).%sValue()".formatted(box, view.javaName())))
        .orIf(
            nested,
            1,
            () -> new Term(Primitive.BOOLEAN, box + ".equals(" + operands.any(type) + ")"))
        .orIf(nested, 1, () -> new Term(type, "larger(%s, %s)".formatted(box, operands.any(type))))
        .roll();
  }

  @Override
  public boolean hasIdentity() {
    return false;
  }

  @Override
  public boolean canAllocate() {
    return true;
  }

  @Override
  public String allocate(Scope scope, boolean writable) {
    return "((%s) %s)".formatted(javaName(), scope.any(primitive));
  }
}
