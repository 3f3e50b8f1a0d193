package dev.offload.fuzz;

/** Arrays that are never empty. Their elements are writable if they are. */
record ArrayKind(Type element) implements Kind {
  static String creation(Type element, String length) {
    String name = element instanceof Reference type ? type.kind().erasure() : element.javaName();
    return "new " + (name + "[]").replaceFirst("\\[]", "[\0]").replace("\0", length);
  }

  @Override
  public String javaName() {
    return element.javaName() + "[]";
  }

  @Override
  public String onHeap(Dice dice) {
    return Inputs.arrayOnHeap(dice, element, dice.pick("3", "1 + trial.below(6)"));
  }

  @Override
  public Term member(Scope scope, Term array) {
    if (scope.dice.percent(8)) {
      return new Term(Primitive.INT, array + ".length");
    }
    // Only a variable surely gives the same array twice.
    String index =
        array.text().matches("\\w+") && scope.dice.percent(85)
            ? scope.fill(
                scope.dice.pick(
                    "Math.floorMod($I, %s.length)", "($I >>> 1) %% %s.length", "%s.length - 1"),
                array)
            : "0";
    boolean writable = array.reference().writable();
    return new Term(
        elementType(writable), array + "[" + index + "]", writable && element instanceof Primitive);
  }

  @Override
  public boolean canAllocate() {
    return true;
  }

  @Override
  public String allocate(Scope scope, boolean writable) {
    Dice dice = scope.dice;
    Type stored = elementType(writable);
    boolean flat = element instanceof Primitive;
    boolean grid =
        element instanceof Reference row
            && row.kind() instanceof ArrayKind cells
            && cells.element instanceof Primitive;
    String array =
        dice.either(
                2,
                () ->
                    "new %s {%s}"
                        .formatted(
                            erasure(),
                            String.join(", ", dice.several(1, 3, () -> scope.any(stored)))))
            .orIf(flat, 4, () -> creation(element, length(scope)))
            .orIf(
                grid,
                4,
                () -> creation(element, length(scope)).replaceFirst("]$", "") + length(scope) + "]")
            .orIf(
                scope.height >= 0,
                1,
                () -> scope.any(new Reference(this, writable && !flat)) + ".clone()")
            .roll();
    return "((%s) %s)".formatted(javaName(), array);
  }

  @Override
  public String statement(Scope scope, Term array) {
    Dice dice = scope.dice;
    boolean writable = array.reference().writable();
    boolean changeable = writable && element instanceof Primitive;
    Term each = new Term(elementType(writable), scope.source.name("e"));
    return dice.either(
            2, () -> Loops.over(scope, "for (%s : %s)".formatted(each.declaration(), array), each))
        .orIf(changeable, 2, () -> assignEach(scope, array))
        .orIf(changeable, 1, () -> "Arrays.fill(%s, %s);\n".formatted(array, scope.any(element)))
        .orIf(changeable, 2, () -> copyInto(scope, array))
        .orIf(element instanceof Reference, 4, () -> scratchOfReferences(scope, writable))
        .roll();
  }

  private Type elementType(boolean writable) {
    return element instanceof Reference type ? new Reference(type.kind(), writable) : element;
  }

  private static String length(Scope scope) {
    return scope.fill(scope.dice.pick("1", "3", "4", "1 + ($I & 3)", "1 + ($I & 7)"));
  }

  private String assignEach(Scope scope, Term array) {
    Term index = new Term(Primitive.INT, scope.source.name("k"));
    return "for (int %1$s = 0; %1$s < %2$s.length; %1$s++) %2$s[%1$s] = %3$s;\n"
        .formatted(index, array, scope.with(index).any(elementType(array.reference().writable())));
  }

  /** The two arrays may be the same, and the ranges may overlap. */
  private String copyInto(Scope scope, Term array) {
    Reference readable = new Reference(this, false);
    Term from = new Term(readable, scope.source.name("v"));
    int skipped = scope.dice.between(0, 1);
    return "%s = %s;\n".formatted(from.declaration(), scope.any(readable))
        + "System.arraycopy(%1$s, %3$s, %2$s, %4$s, Math.min(%1$s.length, %2$s.length) - 1);\n"
            .formatted(from, array, skipped, 1 - skipped);
  }

  /** References may be stored only in an array that is surely temporary. */
  private String scratchOfReferences(Scope scope, boolean writable) {
    Term array = new Term(new Reference(this, writable), scope.source.name("v"));
    String text =
        "%s = %s;\n".formatted(array.declaration(), creation(element, length(scope)))
            + assignEach(scope, array);
    scope.variables.add(array);
    return text
        + Statements.next(scope)
        + scope.fill(
            "%1$s[Math.floorMod($I, %1$s.length)] = %2$s;\n",
            array, scope.any(elementType(writable)));
  }
}
