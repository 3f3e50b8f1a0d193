package dev.offload.fuzz;

/** The JDK's lists of another kind, with two elements or more. They are only read. */
record ListKind(Kind element) implements Kind {
  @Override
  public String javaName() {
    return "List<" + element.javaName() + ">";
  }

  @Override
  public String onHeap(Dice dice) {
    String elements = String.join(", ", dice.several(2, 3, () -> element.onHeap(dice)));
    String list = "List.<%s>of(%s)".formatted(element.javaName(), elements);
    return dice.percent(50) ? list : "new Array%s(%s)".formatted(javaName(), list);
  }

  @Override
  public Term member(Scope scope, Term list) {
    return scope.dice.percent(15)
        ? new Term(Primitive.INT, list + ".size()")
        : new Term(new Reference(element, false), scope.fill("%s.get($I & 1)", list));
  }
}
