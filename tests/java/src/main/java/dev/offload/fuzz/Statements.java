package dev.offload.fuzz;

import java.util.List;

/**
 * Writes statements. Each method keeps a hash, {@code h}, of the values that it has computed, and
 * its result depends on that, so that a wrong value shows.
 */
final class Statements {
  private static final int DEEPEST_BLOCK = 3;

  private Statements() {}

  /** The result is null for void, which needs a scope with an element. */
  static String body(Scope scope, Type result, int statements) {
    if (statements == 0 && result != null) {
      return "{ return " + scope.any(result) + "; }";
    }
    if (result == null) {
      Term sink = scope.source.inputs.ownSlot(scope, Primitive.LONG);
      scope.exit = unused -> "%1$s = mix(h, %1$s);\nreturn;\n".formatted(sink);
    } else {
      scope.exit = at -> "return " + resultFromHash(at.lower(), result) + ";\n";
    }
    return "{\nlong h = 1;\n" + sequence(scope, statements) + scope.exit.apply(scope) + "}";
  }

  private static String resultFromHash(Scope scope, Type result) {
    if (result instanceof Primitive primitive) {
      String hash = new Term(Primitive.LONG, "(mix(h, 0) >> 7)").as(primitive);
      return "(h & 3) == 0 ? %s : %s".formatted(scope.any(result), hash);
    }
    return "mix(h, 0) < 0 ? %s : %s".formatted(scope.any(result), scope.any(result));
  }

  /** Ends by observing the variables that the statements declared. */
  private static String sequence(Scope scope, int statements) {
    int outer = scope.variables.size();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < statements; i++) {
      text.append(next(scope));
    }
    for (Term variable : List.copyOf(scope.variables.subList(outer, scope.variables.size()))) {
      text.append(observe(scope, variable));
    }
    return text.toString();
  }

  static String block(Scope scope, String before, String after) {
    Scope inner = scope.copy();
    inner.blockDepth++;
    return "{\n" + before + sequence(inner, scope.dice.between(1, 2)) + after + "}";
  }

  static String block(Scope scope) {
    return block(scope, "", "");
  }

  static String blockUsing(Scope scope, Term variable) {
    return block(scope.with(variable), observe(scope, variable), "");
  }

  static String observe(Scope scope, Term value) {
    Term number =
        value.type() instanceof Reference ? Expressions.read(scope.lower().lower(), value) : value;
    return "h = mix(h, " + number + ");\n";
  }

  /** Adds the variables that it declares to the scope. */
  static String next(Scope scope) {
    Dice dice = scope.dice;
    int nesting = Math.max(0, DEEPEST_BLOCK - scope.blockDepth - scope.callDepth);
    List<Term> movable =
        scope.variables(term -> term.type() instanceof Reference && term.assignable());
    return dice.either(8, () -> declare(scope, dice.pick(Primitive.ANY)))
        .or(8, () -> declare(scope, new Reference(Kind.any(scope), dice.percent(60))))
        .or(5, () -> observe(scope, Expressions.anyPrimitive(scope)))
        .orIf(Expressions.hasPlace(scope), 10, () -> assign(scope))
        .orIf(!movable.isEmpty(), 6, () -> reassign(scope, dice.pick(movable)))
        .or(6 * nesting, () -> use(scope, References.anyObject(scope.lower(), dice.percent(70))))
        .orIf(scope.source.needsFault, 8, () -> Faults.write(scope))
        .or(2 * nesting, () -> ifStatement(scope))
        .or(3 * nesting, () -> Loops.any(scope))
        .or(nesting, () -> switchStatement(scope))
        .or(nesting, () -> dice.percent(70) ? tryStatement(scope) : labelledBlock(scope))
        .or(nesting, () -> typeTest(scope))
        .orIf(!scope.jumps.isEmpty(), 10, () -> scope.fill("if ($Z) %s;\n", dice.pick(scope.jumps)))
        .orIf(scope.exit != null, 2, () -> earlyReturn(scope))
        .orIf(scope.hasElement && Method.canCall(scope), 1, () -> Method.call(scope, null) + ";\n")
        .orIf(
            scope.source.spareSnippets > 0, scope.callDepth == 0 ? 40 : 5, () -> Snippet.any(scope))
        .or(1, () -> Faults.neverTaken(scope))
        .roll();
  }

  private static String declare(Scope scope, Type type) {
    Term variable = new Term(type, scope.source.name("v"), true);
    String text = "%s = %s;\n".formatted(variable.declaration(), scope.any(type));
    scope.variables.add(variable);
    return text;
  }

  private static String assign(Scope scope) {
    return assign(scope, Expressions.place(scope));
  }

  static String assign(Scope scope, Term place) {
    String expression = Expressions.assignment(scope, place).text();
    return expression.substring(1, expression.length() - 1) + ";\n";
  }

  /** Often in a loop, which then carries the object from one pass to the next. */
  private static String reassign(Scope scope, Term variable) {
    String text = "%s = %s;\n".formatted(variable, scope.any(variable.type()));
    if (scope.blockDepth == DEEPEST_BLOCK || scope.dice.percent(50)) {
      return text;
    }
    Term previous = new Term(variable.type(), scope.source.name("v"));
    return Loops.around(
        scope,
        "%s = %s;\n%s%s"
            .formatted(previous.declaration(), variable, text, observe(scope, previous)));
  }

  /** Through a variable of its own, which the statements cannot reassign. */
  private static String use(Scope scope, Term object) {
    Term fixed = new Term(object.type(), scope.source.name("v"));
    Scope inner = scope.copy();
    inner.blockDepth++;
    String text = fixed.reference().kind().statement(inner, fixed);
    scope.variables.addAll(inner.variables.subList(scope.variables.size(), inner.variables.size()));
    scope.variables.add(fixed);
    return "%s = %s;\n%s".formatted(fixed.declaration(), object, text);
  }

  private static String ifStatement(Scope scope) {
    String text = scope.fill("if ($Z) %s", block(scope));
    return text + (scope.dice.percent(45) ? " else " + block(scope) : "") + "\n";
  }

  static String switchStatement(Scope scope) {
    Selector selector = Selector.any(scope);
    boolean arrows = scope.dice.percent(35);
    Scope inner = scope.lower();
    inner.blockDepth += 2;
    StringBuilder text = new StringBuilder("switch (" + selector.value() + ") {\n");
    for (String label : selector.labels()) {
      boolean breaks = !arrows && scope.dice.percent(60);
      text.append(label).append(arrows ? " -> " : ": ");
      text.append(block(inner, "", breaks ? "break;\n" : "")).append('\n');
    }
    return text + "}\n";
  }

  private static String tryStatement(Scope scope) {
    String text = "try " + block(scope);
    boolean catches = scope.dice.percent(50);
    if (catches) {
      text += Faults.handler(scope);
    }
    if (!catches || scope.dice.percent(30)) {
      // A jump from here could swallow an exception unnoticed.
      Scope last = scope.copy();
      last.jumps.clear();
      last.exit = null;
      text += " finally " + block(last);
    }
    return text + "\n";
  }

  private static String labelledBlock(Scope scope) {
    String label = scope.source.name("label");
    Scope inner = scope.copy();
    inner.jumps.add("break " + label);
    return label + ": " + block(inner, scope.fill("if ($Z) break %s;\n", label), "") + "\n";
  }

  /** Mixes two kinds, or one and null, in a variable, and sorts them out again. */
  private static String typeTest(Scope scope) {
    Term one = References.anyObject(scope.lower(), false);
    Term other = References.anyObject(scope.lower(), false);
    Kind kind = one.reference().kind();
    // Kinds that differ only in type arguments or in their functions cannot be told apart.
    boolean distinct = kind.javaName().equals(kind.erasure()) && !(kind instanceof FunctionKind);
    String mixed = scope.source.name("o");
    Term narrowed = new Term(new Reference(kind, false), scope.source.name("v"));
    String cast = "%s = (%s) %s;\n".formatted(narrowed.declaration(), kind.javaName(), mixed);
    return scope.fill(
        "Object %1$s = $Z ? (Object) %2$s : %3$s;\nif (%1$s instanceof %4$s) %5$s\n",
        mixed,
        one,
        distinct && scope.dice.percent(70) ? "(Object) " + other : "null",
        kind.erasure(),
        block(scope.with(narrowed), cast + observe(scope, narrowed), ""));
  }

  private static String earlyReturn(Scope scope) {
    return scope.fill("if ($Z && (h & 12) == 4) {\n%s}\n", scope.exit.apply(scope));
  }
}
