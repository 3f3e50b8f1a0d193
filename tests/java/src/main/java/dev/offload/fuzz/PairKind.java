package dev.offload.fuzz;

/** A {@link Library.Pair} of another kind. It is immutable, so a kernel need not allocate it. */
record PairKind(Kind content) implements Kind {
  @Override
  public String javaName() {
    return "Pair<" + content.javaName() + ">";
  }

  @Override
  public String onHeap(Dice dice) {
    return of(content.onHeap(dice), content.onHeap(dice));
  }

  @Override
  public Term member(Scope scope, Term pair) {
    return new Term(
        new Reference(content, pair.reference().writable()),
        pair + scope.dice.pick(".first()", ".second()"));
  }

  @Override
  public boolean canAllocate() {
    return true;
  }

  @Override
  public String allocate(Scope scope, boolean writable) {
    Reference part = new Reference(content, writable);
    return of(scope.any(part), scope.any(part));
  }

  /** New pairs of new objects meet, after a branch and at the head of a loop. */
  @Override
  public String statement(Scope scope, Term unused) {
    Term pair = new Term(new Reference(this, false), scope.source.name("v"));
    Scope operands = scope.lower();
    String text =
        operands.fill(
            "%s = $Z ? %s : %s;\n",
            pair.declaration(),
            of(newPart(operands), newPart(operands)),
            of(newPart(operands), newPart(operands)));
    scope.variables.add(pair);
    String shift = "%s = %s;\n".formatted(pair, of(pair + ".second()", newPart(operands)));
    return scope.dice.percent(50) ? text : text + Loops.around(scope, shift);
  }

  private String newPart(Scope scope) {
    return content.canAllocate()
        ? content.allocate(scope, false)
        : scope.any(new Reference(content, false));
  }

  private String of(String first, String second) {
    return "new %s(%s, %s)".formatted(javaName(), first, second);
  }
}
