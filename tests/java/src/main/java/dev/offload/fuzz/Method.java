package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Scope.Reach;
import java.util.List;

/**
 * A generated method. One that {@code writes} needs the current element: as a writable receiver if
 * it belongs to a generated class, and else as its first argument, {@code i}.
 */
record Method(String name, Type result, List<Type> parameters, Reach reach, boolean writes) {
  private static final int MOST_HELPERS = 4;

  static boolean canCall(Scope scope) {
    return scope.mayDeclareMethods() && scope.source.helpers.size() < MOST_HELPERS;
  }

  /** Calls a method of the program's own class, new or not. The result is null for void. */
  static String call(Scope scope, Type result) {
    List<Method> known =
        scope.source.helpers.stream()
            .filter(helper -> scope.sees(helper.reach) && (scope.hasElement || !helper.writes))
            .filter(
                helper ->
                    result instanceof Reference type
                        ? type.accepts(helper.result)
                        : result == helper.result)
            .toList();
    Method helper = scope.dice.reuse(known, () -> declareHelper(scope, result));
    scope.source.calls.noteCall(helper.name);
    return "%s(%s%s)"
        .formatted(helper.name, helper.writes ? "i, " : "", arguments(scope, helper.parameters));
  }

  private static Method declareHelper(Scope caller, Type result) {
    Dice dice = caller.dice;
    Reach reach = caller.sees(Reach.INSTANCE) && dice.percent(50) ? Reach.INSTANCE : Reach.STATIC;
    boolean writes = result == null || (caller.hasElement && dice.percent(40));
    List<Type> parameters =
        dice.several(
            1,
            3,
            () ->
                dice.percent(30)
                    ? new Reference(Kind.any(caller), dice.percent(50))
                    : dice.pick(Primitive.ANY));
    Method helper = new Method(caller.source.name("m"), result, parameters, reach, writes);
    String modifiers = dice.pick("", "private ") + (reach == Reach.STATIC ? "static " : "");
    String text = modifiers + helper.define(caller.callee(reach, writes));
    caller.source.members.append(text);
    caller.source.helpers.add(helper);
    return helper;
  }

  static String arguments(Scope scope, List<? extends Type> types) {
    return types.stream().map(scope::any).collect(joining(", "));
  }

  /** {@code receiver} is empty, or ends in a dot. */
  Term invoke(Scope scope, String receiver) {
    scope.source.calls.noteCall(name);
    return new Term(result, "%s%s(%s)".formatted(receiver, name, arguments(scope, parameters)));
  }

  Method renamed(String newName) {
    return new Method(newName, result, parameters, reach, writes);
  }

  /** Writes the method without its modifiers, and adds the parameters to the scope. */
  String define(Scope scope) {
    return scope.source.calls.define(
        name,
        () ->
            header(scope) + " " + Statements.body(scope, result, scope.dice.between(0, 2)) + "\n");
  }

  String header(Scope scope) {
    List<Term> named =
        parameters.stream().map(type -> new Term(type, scope.source.name("p"), true)).toList();
    scope.variables.addAll(named);
    if (scope.hasElement) {
      scope.variables.add(new Term(Primitive.INT, "i"));
    }
    return "%s %s(%s%s)"
        .formatted(
            result == null ? "void" : result.javaName(),
            name,
            scope.hasElement ? "int i, " : "",
            named.stream().map(Term::declaration).collect(joining(", ")));
  }
}
