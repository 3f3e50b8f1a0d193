package dev.offload.fuzz;

import java.util.List;

/** Writes expressions for objects and arrays, from the heap or temporary. None is ever null. */
final class References {
  private References() {}

  static Term anyObject(Scope scope, boolean writable) {
    Dice dice = scope.dice;
    List<Term> known =
        scope.variables(
            term -> term.type() instanceof Reference type && (type.writable() || !writable));
    if (!known.isEmpty() && dice.percent(50)) {
      return dice.pick(known);
    }
    Reference type = new Reference(Kind.any(scope), writable || dice.percent(40));
    return new Term(type, write(scope, type));
  }

  static String write(Scope scope, Reference type) {
    Dice dice = scope.dice;
    Kind kind = type.kind();
    Inputs inputs = scope.source.inputs;
    Scope operands = scope.lower();
    List<Term> known = scope.variables(variable -> type.accepts(variable.type()));
    boolean shared = !type.writable();
    boolean nested = scope.height > 0;
    return dice.either(shared ? 2 : 0, () -> inputs.single(scope, type))
        .orIf(shared, 3, () -> orElse(operands, type, inputs.tableEntry(scope, kind)))
        .orIf(scope.hasElement, 4, () -> orElse(operands, type, inputs.ownObject(scope, kind)))
        .orIf(!known.isEmpty(), 8, () -> dice.pick(known).text())
        .orIf(kind.canAllocate(), 4, () -> kind.allocate(operands, type.writable()))
        .orIf(nested, 2, () -> cast(type, Expressions.conditional(operands, type)))
        .orIf(nested, 1, () -> cast(type, choose(operands, type)))
        .orIf(nested && Method.canCall(scope), 2, () -> Method.call(operands, type))
        .roll();
  }

  static String cast(Type type, String value) {
    return "((%s) %s)".formatted(type.javaName(), value);
  }

  private static String choose(Scope scope, Reference type) {
    return scope.fill(
        "Library.<%s>choose($Z, %s, %s)", type.javaName(), scope.any(type), scope.any(type));
  }

  private static String orElse(Scope scope, Reference type, Inputs.Element element) {
    if (!element.mayBeNull()) {
      return element.text();
    }
    return cast(type, "(%1$s != null ? %1$s : %2$s)".formatted(element.text(), scope.any(type)));
  }
}
