package dev.offload.fuzz;

/** Strings, so that they get into fields, arrays and type tests like other objects. */
record TextKind() implements Kind {
  @Override
  public String javaName() {
    return "String";
  }

  @Override
  public String onHeap(Dice dice) {
    return "trial.text()";
  }

  @Override
  public Term member(Scope scope, Term text) {
    String call = scope.dice.pick("length()", "hashCode()", "compareTo(\"books\")", "indexOf('a')");
    return new Term(Primitive.INT, text + "." + call);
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
    return scope.fill(
        scope.dice.pick("\"books\"", "\"\\u65e5a\"", "\"\"", "(\"a\" + $K)", "String.valueOf($C)"));
  }
}
