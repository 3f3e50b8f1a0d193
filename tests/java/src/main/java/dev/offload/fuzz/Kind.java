package dev.offload.fuzz;

import java.util.List;

/** A reference type, and the code that makes and uses its values. */
interface Kind {
  /** One that the program has already, or a new one. */
  static Kind any(Scope scope) {
    Source source = scope.source;
    Dice dice = scope.dice;
    if (source.spareKinds > 0 && (source.kinds.isEmpty() || dice.percent(35))) {
      source.spareKinds--;
      Kind kind = create(scope);
      source.kinds.add(kind);
      return kind;
    }
    return source.kinds.isEmpty() || dice.percent(15)
        ? new ArrayKind(dice.pick(Primitive.ANY))
        : dice.pick(source.kinds);
  }

  private static Kind create(Scope scope) {
    Dice dice = scope.dice;
    List<Kind> known = scope.source.kinds;
    boolean withMethods = scope.mayDeclareMethods();
    return dice.<Kind>either(3, () -> new ArrayKind(dice.pick(Primitive.ANY)))
        .or(2, () -> new ArrayKind(new Reference(new ArrayKind(dice.pick(Primitive.ANY)), false)))
        .or(2, () -> new BoxKind(dice.pick(Primitive.ANY)))
        .or(2, () -> NodeKind.declare(scope))
        .orIf(!known.isEmpty(), 10, () -> new ArrayKind(new Reference(dice.pick(known), false)))
        .orIf(!known.isEmpty(), 5, () -> new HolderKind(dice.pick(known)))
        .orIf(!known.isEmpty(), 8, () -> new PairKind(dice.pick(known)))
        .orIf(!known.isEmpty(), 2, () -> new ListKind(dice.pick(known)))
        .orIf(withMethods, 9, () -> Classes.hierarchy(scope))
        .orIf(withMethods, 7, () -> Classes.records(scope))
        .orIf(withMethods, 5, () -> Classes.enumeration(scope))
        .orIf(withMethods, 5, () -> FunctionKind.declare(scope))
        .orIf(scope.source.families.contains(Family.STRINGS), 15, TextKind::new)
        .roll();
  }

  String javaName();

  default String erasure() {
    return javaName().replaceAll("<.*>", "");
  }

  /** See {@link Inputs#onHeap}. */
  String onHeap(Dice dice);

  /** A field, an element or a call's result. It is assignable only if the object is writable. */
  Term member(Scope scope, Term object);

  /** Whether Java fixes the result of ==. */
  default boolean hasIdentity() {
    return true;
  }

  default boolean canAllocate() {
    return false;
  }

  default String allocate(Scope scope, boolean writable) {
    throw new UnsupportedOperationException(javaName());
  }

  /** Statements that use the variable in a way that is special to this kind. */
  default String statement(Scope scope, Term variable) {
    return Statements.observe(scope, variable);
  }
}
