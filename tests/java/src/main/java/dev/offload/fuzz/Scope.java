package dev.offload.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What code may use at one point of a program. */
final class Scope {
  /** Where a name is declared. Code sees its own level and those before it. */
  enum Reach {
    STATIC,
    INSTANCE,
    CAPTURED
  }

  private static final Pattern HOLE = Pattern.compile("\\$([A-Z])");
  private static final int DEEPEST_CALL = 2;

  final Source source;
  final Dice dice;
  final Reach reach;

  /** Whether {@code i} is the index of the current element, whose data may then be written. */
  final boolean hasElement;

  /** How many calls lie between the stream's function and this code. */
  final int callDepth;

  final List<Term> variables = new ArrayList<>();

  /** Methods of the enclosing class and its superclass. */
  final List<Method> methods = new ArrayList<>();

  /** The break and continue statements that are legal. */
  final List<String> jumps = new ArrayList<>();

  /** Writes the statements that return, or is null where none may. */
  Function<Scope, String> exit;

  /** How many more levels an expression may have. */
  int height = 2;

  int blockDepth;

  Scope(Source source, Reach reach, boolean hasElement, int callDepth) {
    this.source = source;
    this.dice = source.dice;
    this.reach = reach;
    this.hasElement = hasElement;
    this.callDepth = callDepth;
  }

  Scope copy() {
    Scope copy = new Scope(source, reach, hasElement, callDepth);
    copy.variables.addAll(variables);
    copy.methods.addAll(methods);
    copy.jumps.addAll(jumps);
    copy.exit = exit;
    copy.height = height;
    copy.blockDepth = blockDepth;
    return copy;
  }

  Scope with(Term variable) {
    Scope copy = copy();
    copy.variables.add(variable);
    return copy;
  }

  /** For the operands of an expression. */
  Scope lower() {
    Scope copy = copy();
    copy.height--;
    return copy;
  }

  /** For the body of a new method. */
  Scope callee(Reach calleeReach, boolean takesElement) {
    return new Scope(source, calleeReach, takesElement, callDepth + 1);
  }

  boolean mayDeclareMethods() {
    return callDepth < DEEPEST_CALL;
  }

  boolean sees(Reach declared) {
    return declared.compareTo(reach) <= 0;
  }

  Reach anyReach() {
    return Reach.values()[dice.percent(50) ? reach.ordinal() : dice.between(0, reach.ordinal())];
  }

  List<Term> variables(Predicate<Term> wanted) {
    return variables.stream().filter(wanted).toList();
  }

  String any(Type type) {
    return type instanceof Reference reference
        ? References.write(this, reference)
        : Expressions.write(this, (Primitive) type);
  }

  /**
   * Formats the template, after putting an expression for each $ and descriptor in it. $K is of any
   * integral type, and $N of any numeric type.
   */
  String fill(String template, Object... arguments) {
    return HOLE.matcher(template)
        .replaceAll(hole -> Matcher.quoteReplacement(any(typeOf(hole.group(1))).replace("%", "%%")))
        .formatted(arguments);
  }

  private Primitive typeOf(String hole) {
    return switch (hole) {
      case "K" -> dice.pick(Primitive.INTEGRAL);
      case "N" -> dice.pick(Primitive.NUMERIC);
      default -> Primitive.of(hole.charAt(0));
    };
  }
}
