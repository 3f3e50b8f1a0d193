package dev.offload.fuzz;

/** Linked lists. A temporary node may lead to nodes on the heap. */
record NodeKind(String javaName, Primitive value) implements Kind {
  static NodeKind declare(Scope scope) {
    NodeKind kind = new NodeKind(scope.source.name("Node"), scope.dice.pick(Primitive.ANY));
    scope.source.members.append(
        """
        static final class %1$s {
        %2$s value;
        final %1$s next;
        %1$s(%2$s value, %1$s next) { this.value = value; this.next = next; }
        static %1$s chain(Trial trial) { return new %1$s(%3$s, trial.below(3) == 0 ? null : chain(trial)); }
        }
        """
            .formatted(
                kind.javaName, kind.value.javaName(), Inputs.onHeap(scope.dice, kind.value)));
    return kind;
  }

  @Override
  public String onHeap(Dice dice) {
    return javaName + ".chain(trial)";
  }

  @Override
  public Term member(Scope scope, Term node) {
    return scope.dice.percent(15)
        ? new Term(Primitive.BOOLEAN, "(" + node + ".next == null)")
        : new Term(value, node + ".value", node.reference().writable());
  }

  @Override
  public boolean canAllocate() {
    return true;
  }

  @Override
  public String allocate(Scope scope, boolean writable) {
    String next = scope.height >= 0 ? scope.any(new Reference(this, writable)) : "null";
    return "new %s(%s, %s)".formatted(javaName, scope.any(value), next);
  }

  @Override
  public String statement(Scope scope, Term head) {
    Term node = new Term(head.type(), scope.source.name("e"));
    // With a limit, as the body may make the list longer for the next walk.
    String steps = scope.source.name("k");
    String header =
        "for (%1$s = %2$s; %3$s != null && %4$s++ < 6; %3$s = %3$s.next)"
            .formatted(node.declaration(), head, node, steps);
    return "int " + steps + " = 0;\n" + Loops.over(scope, header, node);
  }
}
