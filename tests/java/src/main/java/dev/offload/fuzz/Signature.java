package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.List;

/** A functional interface on primitives or their boxes. The result is null for void. */
record Signature(String type, String method, List<Primitive> parameters, Primitive result) {
  boolean isBoxed() {
    return type.contains("<");
  }

  /**
   * Writes a lambda, an anonymous class or a method reference. If {@code caller} has an element,
   * the only parameter is its index.
   */
  String implement(Scope caller, int statements) {
    Dice dice = caller.dice;
    Source source = caller.source;
    boolean named = dice.percent(25);
    Reach reach = named ? dice.pick(List.of(Reach.STATIC, Reach.INSTANCE)) : Reach.CAPTURED;
    Scope scope = new Scope(source, reach, caller.hasElement, caller.callDepth);
    boolean boxed = isBoxed() && !named;
    List<String> declared = new ArrayList<>();
    for (Primitive parameter : parameters) {
      String name = scope.hasElement ? "i" : source.name("p");
      declared.add((boxed ? parameter.box : parameter.javaName()) + " " + name);
      scope.variables.add(
          boxed
              ? new Term(parameter, References.cast(parameter, name))
              : new Term(parameter, name, !scope.hasElement));
    }
    String list = declared.stream().collect(joining(", ", "(", ")"));
    String body = Statements.body(scope, result, statements);
    String returned = result == null ? "void" : boxed ? result.box : result.javaName();
    if (named) {
      String name = source.name("m");
      boolean isStatic = reach == Reach.STATIC;
      source.members.append(
          "%s%s %s%s %s\n".formatted(isStatic ? "static " : "", returned, name, list, body));
      return (isStatic ? source.className : "this") + "::" + name;
    }
    return dice.percent(15)
        ? "new %s() {\npublic %s %s%s %s\n}".formatted(type, returned, method, list, body)
        : list + " -> " + body;
  }
}
