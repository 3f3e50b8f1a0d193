package dev.offload.fuzz;

/** Writes the statements that throw. */
final class Faults {
  private Faults() {}

  /** Throws for some elements, and perhaps catches that. */
  static String write(Scope scope) {
    Dice dice = scope.dice;
    Source source = scope.source;
    source.needsFault = false;
    String when =
        scope.hasElement && dice.percent(70)
            ? "i == " + source.inputs.declare(scope.anyReach(), "int", "3 + trial.below(n - 3)")
            : scope.fill("(mix(h, $N) & 7) == 5");
    Scope operands = scope.lower();
    String fault =
        dice.either(3, () -> nullPointer(operands, when))
            .or(3, () -> outOfBounds(operands, when))
            .or(2, () -> badCast(operands, when))
            .or(7, () -> operands.fill(simple(dice), when))
            .orIf(!Snippet.faultRules(source).isEmpty(), 15, () -> Snippet.fault(operands, when))
            .roll();
    return dice.percent(30) ? "try {\n" + fault + "}" + handler(scope) + "\n" : fault;
  }

  static String handler(Scope scope) {
    return " catch (RuntimeException %s) %s"
        .formatted(scope.source.name("e"), Statements.block(scope, "Trial.noteCatch();\n", ""));
  }

  /** Checks that always pass, with messages that a GPU cannot build. */
  static String neverTaken(Scope scope) {
    return scope.fill(
        scope.dice.pick(
            "if (h == 0x5DEECE66D1234567L) throw new IllegalStateException(\"at \" + $N);\n",
            "assert h != 0x5DEECE66D1234567L : \"at \" + h;\n"));
  }

  private static String simple(Dice dice) {
    return dice.pick(
            "h += $I / (%s ? 0 : 3)",
            "h %%= %s ? 0 : Long.MAX_VALUE",
            "h += Math.floorMod($I, %s ? 0 : 5)",
            "h += Math.addExact(%s ? Integer.MAX_VALUE : 0, 1)",
            "h += new int[%s ? -1 : 2].length",
            "h += new double[2][%s ? Integer.MIN_VALUE : 1].length",
            "if (%s) throw new IllegalArgumentException(\"at \" + $N)",
            "((Object[]) new Integer[1])[0] = %s ? (Object) 1L : (Object) 1")
        + ";\n";
  }

  private static String nullPointer(Scope scope, String when) {
    Term object = References.anyObject(scope, false);
    Term variable = new Term(object.type(), scope.source.name("v"));
    String read = Statements.observe(scope, variable);
    // After a check in each branch the last read has none, and so must stay in the loop.
    String reads =
        scope.dice.percent(50)
            ? read
            : Loops.around(scope, scope.fill("if ($Z) {\n%1$s} else {\nh++;\n%1$s}\n%1$s", read));
    return "%s = %s ? null : %s;\n".formatted(variable.declaration(), when, object) + reads;
  }

  private static String outOfBounds(Scope scope, String when) {
    Primitive element = scope.dice.pick(Primitive.ANY);
    Term array = new Term(new Reference(new ArrayKind(element), true), scope.source.name("v"));
    String index =
        "%s ? %s : 0"
            .formatted(when, scope.dice.pick("-1", array + ".length", "Integer.MIN_VALUE"));
    String access =
        scope.dice.pick(
            "h = mix(h, %1$s[%2$s]);\n",
            "%1$s[%2$s] = %1$s[0];\n", "System.arraycopy(%1$s, 0, %1$s, %2$s, 1);\n");
    return "%s = %s;\n".formatted(array.declaration(), scope.any(array.type()))
        + access.formatted(array, index);
  }

  private static String badCast(Scope scope, String when) {
    Term object = References.anyObject(scope, false);
    String mixed = "(%s ? (Object) new Object() : %s)".formatted(when, object);
    return Statements.observe(
        scope, new Term(object.type(), References.cast(object.type(), mixed)));
  }
}
