package dev.offload.fuzz;

import dev.offload.fuzz.Scope.Reach;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the functions of a pipeline, for the elements that it has at that point. */
final class Functions {
  private static final Pattern HOLE = Pattern.compile("\\$\\{(\\w*)}");

  private final Source source;
  private final Dice dice;
  private final Snippet snippet;

  Streamed type;
  boolean mayBeNull;

  /** An expression for a number below n that no other element has, or null. */
  String ownIndex;

  /** Whether each function of a step surely gets every element, and so may write or throw. */
  final boolean getAll;

  /** Whether one is still to throw. */
  boolean needFault;

  Functions(Source source, boolean getAll, boolean needFault) {
    this.source = source;
    this.dice = source.dice;
    this.snippet = new Snippet(newScope(false));
    this.getAll = getAll;
    this.needFault = needFault;
  }

  /** Expands the rules in a template, but leaves its functions open. */
  String outline(String template) {
    return snippet.expand(template, newScope(false));
  }

  /** Writes the functions that the {@link PipelineRules} ask for. */
  String fill(String outline) {
    return HOLE.matcher(outline).replaceAll(hole -> Matcher.quoteReplacement(named(hole.group(1))));
  }

  private String named(String name) {
    if (name.isEmpty()) {
      return outline(type.javaName).replaceAll("<.*>", "");
    }
    if (name.equals("T")) {
      return outline(type.javaName);
    }
    // A comparator may be called any number of times, so these have no effects.
    return Grammar.has(name) ? lambda("#" + name, true) : giving(name, false, false);
  }

  /** The result is a title of the {@link ElementRules}. */
  String giving(String result, boolean orNull, boolean isStep) {
    String special = "from" + type.title + "To" + result;
    if (!needFault && fits(special + "ByName")) {
      return outline("#" + special + "ByName");
    }
    String value = fits(special) ? "#" + special : "#any" + result;
    if (orNull) {
      value =
          fits(special + "OrNull") ? "#" + special + "OrNull" : "#anyTest ? " + value + " : null";
    }
    return lambda("return " + value + ";", isStep);
  }

  private boolean fits(String rule) {
    return !mayBeNull && Grammar.has(rule) && dice.percent(55);
  }

  boolean mayStore() {
    return getAll && ownIndex != null && !mayBeNull;
  }

  /** The statements see two numbers of the element, u and x, their hash h, and perhaps i. */
  String lambda(String statements, boolean isStep) {
    Scope scope = newScope(isStep && mayStore());
    scope.variables.add(new Term(Primitive.LONG, "u"));
    scope.variables.add(new Term(Primitive.DOUBLE, "x"));
    boolean throwsHere = needFault && isStep && dice.percent(60);
    boolean forgetsNull = throwsHere && mayBeNull && dice.percent(50);
    String number =
        (mayBeNull && !forgetsNull ? "e == null ? 9 : " : "") + "#numberOf" + type.title;
    String start =
        outline(
            "(%s e) -> {\nlong u = (long) (%2$s);\ndouble x = %2$s;\nlong h = mix(mix(u, x), 0);\n"
                .formatted(type.javaName, number));
    scope.variables.add(new Term(Primitive.LONG, "h"));
    if (scope.hasElement) {
      start += "int i = " + ownIndex + ";\n";
      scope.variables.add(new Term(Primitive.INT, "i"));
    }
    if (throwsHere) {
      needFault = false;
      start += forgetsNull ? "" : Faults.write(scope);
    }
    String block = isStep && dice.percent(20) ? "$BLOCK\n" : "";
    return start + snippet.expand(block + statements, scope) + "\n}";
  }

  private Scope newScope(boolean hasElement) {
    Scope scope = new Scope(source, Reach.CAPTURED, hasElement, 1);
    scope.height = 1;
    scope.blockDepth = 1;
    return scope;
  }
}
