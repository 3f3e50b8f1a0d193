package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A generated class, interface, record or enum. {@link Classes} declares them. */
final class ClassKind implements Kind {
  private final String name;

  /** Inherited ones too, in the constructor's order. Those that are not final are assignable. */
  final List<Term> fields = new ArrayList<>();

  final List<Method> methods = new ArrayList<>();

  /** The classes that a value can have, perhaps with this one. */
  final List<ClassKind> concrete = new ArrayList<>();

  final List<String> constants = new ArrayList<>();

  /** Follows a field's name: parentheses for a record. */
  String accessor = "";

  ClassKind(String name) {
    this.name = name;
  }

  @Override
  public String javaName() {
    return name;
  }

  @Override
  public String onHeap(Dice dice) {
    if (!constants.isEmpty()) {
      return "%s.values()[trial.below(%s)]".formatted(name, constants.size());
    }
    return Inputs.oneOf(this, concrete.stream().map(type -> type.construct(dice)).toList());
  }

  private String construct(Dice dice) {
    return fields.stream()
        .map(field -> Inputs.onHeap(dice, field.type()))
        .collect(joining(", ", "new " + name + "(", ")"));
  }

  @Override
  public Term member(Scope scope, Term object) {
    Dice dice = scope.dice;
    boolean writable = object.reference().writable();
    List<Method> callable =
        methods.stream().filter(method -> writable || !method.writes()).toList();
    boolean isEnum = !constants.isEmpty();
    return dice.either(
            fields.isEmpty() ? 0 : 10,
            () -> {
              Term field = seenAs(dice.pick(fields), writable);
              return new Term(field.type(), object + "." + field + accessor, field.assignable());
            })
        .or(8, () -> dice.pick(callable).invoke(scope.lower(), object + "."))
        .or(1, () -> callByReference(scope.lower(), dice.pick(callable), object))
        .orIf(isEnum, 2, () -> new Term(Primitive.INT, object + ".ordinal()"))
        .orIf(
            isEnum,
            2,
            () ->
                new Term(
                    Primitive.BOOLEAN,
                    "(%s == %s.%s)".formatted(object, name, dice.pick(constants))))
        .orIf(
            concrete.size() > 1,
            2,
            () ->
                new Term(
                    Primitive.BOOLEAN,
                    "((Object) %s instanceof %s)".formatted(object, dice.pick(concrete).name)))
        .roll();
  }

  /** The field of an object that is writable or not. */
  static Term seenAs(Term field, boolean writable) {
    return field.type() instanceof Reference part
        ? new Term(new Reference(part.kind(), writable), field.text())
        : new Term(field.type(), field.text(), writable && field.assignable());
  }

  private Term callByReference(Scope scope, Method method, Term object) {
    List<Type> parameters = new ArrayList<>(method.parameters());
    parameters.add(0, object.type());
    scope.source.calls.noteCall(method.name());
    String function = functionFor(scope, name + "::" + method.name(), method.result(), parameters);
    String arguments = Method.arguments(scope, method.parameters());
    return new Term(method.result(), "%s.call(%s, %s)".formatted(function, object, arguments));
  }

  /** Returns a variable that holds the method reference, in an interface of its own. */
  private static String functionFor(
      Scope scope, String reference, Type result, List<Type> parameters) {
    String type = scope.source.name("Call");
    String declared =
        IntStream.range(0, parameters.size())
            .mapToObj(index -> parameters.get(index).javaName() + " p" + index)
            .collect(joining(", "));
    scope.source.members.append(
        "interface %s { %s call(%s); }\n".formatted(type, result.javaName(), declared));
    Reach reach = scope.anyReach();
    return scope.source.inputs.declare(reach, type, reference);
  }

  @Override
  public boolean canAllocate() {
    return constants.isEmpty();
  }

  @Override
  public String allocate(Scope scope, boolean writable) {
    ClassKind type = scope.dice.pick(concrete);
    List<Type> parameters =
        type.fields.stream().map(field -> seenAs(field, writable).type()).toList();
    String constructor =
        scope.dice.percent(6)
            ? functionFor(scope, type.name + "::new", new Reference(this, true), parameters)
                + ".call"
            : "new " + type.name;
    return "%s(%s)".formatted(constructor, Method.arguments(scope, parameters));
  }

  @Override
  public String statement(Scope scope, Term object) {
    if (!constants.isEmpty()) {
      return Statements.switchStatement(scope);
    }
    List<Term> mutable = fields.stream().filter(Term::assignable).toList();
    if (object.reference().writable() && !mutable.isEmpty() && scope.dice.percent(70)) {
      Term field = scope.dice.pick(mutable);
      String change = Statements.assign(scope, new Term(field.type(), object + "." + field));
      return scope.dice.percent(60) ? change : Loops.around(scope, change);
    }
    Reference type = new Reference(scope.dice.pick(concrete), object.reference().writable());
    Term narrowed = new Term(type, scope.source.name("v"));
    return "if ((Object) %s instanceof %s) %s\n"
        .formatted(object, narrowed.declaration(), Statements.blockUsing(scope, narrowed));
  }
}
