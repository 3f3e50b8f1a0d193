package dev.offload.fuzz;

import java.util.List;

/** Writes expressions of primitive types. */
final class Expressions {
  private Expressions() {}

  static String write(Scope scope, Primitive type) {
    if (scope.height <= 0) {
      return leaf(scope, type);
    }
    Scope operands = scope.lower();
    Dice dice = scope.dice;
    return dice.either(6, () -> leaf(scope, type))
        .or(14, () -> operands.fill(Operators.pick(dice, type)))
        .or(3, () -> anyPrimitive(operands).as(type))
        .or(2, () -> conditional(operands, type))
        .orIf(dice.percent(30), 1, () -> switchExpression(operands, type))
        .orIf(hasPlace(scope), 2, () -> assignment(operands, place(operands)).as(type))
        .or(8, () -> read(operands, References.anyObject(operands, false)).as(type))
        .orIf(Method.canCall(scope), 2, () -> Method.call(operands, type))
        .orIf(
            !scope.methods.isEmpty(),
            6,
            () -> dice.pick(scope.methods).invoke(operands, "").as(type))
        .roll();
  }

  static Term anyPrimitive(Scope scope) {
    Primitive type = scope.dice.pick(Primitive.ANY);
    return new Term(type, write(scope, type));
  }

  static String conditional(Scope scope, Type type) {
    return scope.fill("($Z ? %s : %s)", scope.any(type), scope.any(type));
  }

  /** Returns some primitive that depends on the object. */
  static Term read(Scope scope, Term object) {
    Reference type = object.reference();
    if (type.kind().hasIdentity() && scope.dice.percent(8)) {
      String other = scope.any(new Reference(type.kind(), false));
      String operator = scope.dice.pick("==", "!=");
      return new Term(Primitive.BOOLEAN, "((Object) %s %s %s)".formatted(object, operator, other));
    }
    Term member = type.kind().member(scope, object);
    return member.type() instanceof Primitive ? member : read(scope, member);
  }

  static boolean hasPlace(Scope scope) {
    return scope.hasElement || !localPlaces(scope).isEmpty();
  }

  /** Changes a variable, a field or an element. Without its parentheses it is a statement. */
  static Term assignment(Scope scope, Term place) {
    Dice dice = scope.dice;
    String form =
        place.type() != Primitive.BOOLEAN && dice.percent(25)
            ? dice.pick("(%s++)", "(%s--)", "(++%s)", "(--%s)")
            : "(%s " + Operators.assignment(dice, place.primitive()) + ")";
    return new Term(place.type(), scope.fill(form, place));
  }

  static Term place(Scope scope) {
    Dice dice = scope.dice;
    if (dice.percent(50)) {
      Term member = References.anyObject(scope, true);
      while (member.type() instanceof Reference type) {
        member = type.kind().member(scope, member);
      }
      if (member.assignable()) {
        return member;
      }
    }
    List<Term> locals = localPlaces(scope);
    return scope.hasElement && (locals.isEmpty() || dice.percent(40))
        ? scope.source.inputs.ownSlot(scope, dice.pick(Primitive.ANY))
        : dice.pick(locals);
  }

  private static List<Term> localPlaces(Scope scope) {
    return scope.variables(term -> term.assignable() && term.type() instanceof Primitive);
  }

  private static String leaf(Scope scope, Primitive type) {
    Dice dice = scope.dice;
    Inputs inputs = scope.source.inputs;
    List<Term> exact = scope.variables(variable -> variable.type() == type);
    List<Term> numbers = scope.variables(variable -> variable.type() instanceof Primitive);
    List<Term> objects = scope.variables(variable -> variable.type() instanceof Reference);
    Scope operands = scope.lower();
    return dice.either(3, () -> type.literal(dice))
        .or(1, () -> inputs.single(scope, type))
        .orIf(!exact.isEmpty(), 8, () -> dice.pick(exact).text())
        .orIf(!numbers.isEmpty(), 4, () -> dice.pick(numbers).as(type))
        .orIf(scope.hasElement, 4, () -> inputs.ownSlot(scope, type).text())
        .orIf(
            !objects.isEmpty() && scope.height >= 0,
            4,
            () -> read(operands, dice.pick(objects)).as(type))
        .roll();
  }

  private static String switchExpression(Scope scope, Primitive type) {
    Selector selector = Selector.any(scope);
    StringBuilder text = new StringBuilder("(switch (" + selector.value() + ") { ");
    for (String label : selector.labels()) {
      text.append("%s -> %s; ".formatted(label, scope.any(type)));
    }
    return "((" + type.javaName() + ") " + text + "}))";
  }
}
