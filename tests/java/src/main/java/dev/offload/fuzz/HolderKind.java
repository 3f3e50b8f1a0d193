package dev.offload.fuzz;

/** A {@link Library.Holder} of another kind. */
record HolderKind(Kind content) implements Kind {
  @Override
  public String javaName() {
    return "Holder<" + content.javaName() + ">";
  }

  @Override
  public String onHeap(Dice dice) {
    return "new %s(%s)".formatted(javaName(), content.onHeap(dice));
  }

  @Override
  public Term member(Scope scope, Term holder) {
    return new Term(new Reference(content, holder.reference().writable()), holder + ".get()");
  }

  @Override
  public boolean canAllocate() {
    return true;
  }

  @Override
  public String allocate(Scope scope, boolean writable) {
    return "new %s(%s)".formatted(javaName(), scope.any(new Reference(content, writable)));
  }

  /** References may be stored only in a holder that is surely temporary. */
  @Override
  public String statement(Scope scope, Term variable) {
    boolean writable = variable.reference().writable();
    Term holder = new Term(variable.type(), scope.source.name("v"));
    String text = "%s = %s;\n".formatted(holder.declaration(), allocate(scope, writable));
    scope.variables.add(holder);
    String store = "%s.set(%s);\n".formatted(holder, scope.any(new Reference(content, writable)));
    return text + Loops.around(scope, store);
  }
}
