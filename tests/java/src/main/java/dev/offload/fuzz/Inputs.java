package dev.offload.fuzz;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Declares a program's heap data, as captured variables, instance fields or static fields. */
final class Inputs {
  private enum Role {
    SINGLE,
    TABLE,
    OWNED
  }

  /** {@code access} is a format that takes the name. */
  private record Input(
      Role role, Type type, Reach reach, String name, String access, boolean hasNulls) {
    Term term() {
      return new Term(type, access.formatted(name), role == Role.OWNED);
    }
  }

  /** An array's element. */
  record Element(String text, boolean mayBeNull) {}

  private final Source source;
  private final List<Input> inputs = new ArrayList<>();

  Inputs(Source source) {
    this.source = source;
  }

  /** Returns set-up code for a value that shares nothing writable with another. */
  static String onHeap(Dice dice, Type type) {
    return type instanceof Reference reference
        ? reference.kind().onHeap(dice)
        : "trial.next(" + type.javaName() + ".class)";
  }

  static String arrayOnHeap(Dice dice, Type element, String length) {
    String array = ArrayKind.creation(element, length);
    return element instanceof Primitive
        ? "trial.fill(%s)".formatted(array)
        : "trial.fill(%s, () -> %s)".formatted(array, onHeap(dice, element));
  }

  /** Returns set-up code that evaluates one of the values, at random. */
  static String oneOf(Kind kind, List<String> values) {
    StringBuilder text = new StringBuilder();
    for (int left = values.size(); left > 1; left--) {
      text.append("trial.below(%s) == 0 ? %s : ".formatted(left, values.get(left - 1)));
    }
    return "((%s) (%s%s))".formatted(kind.javaName(), text, values.get(0));
  }

  /** Returns the name of a new variable with this value. */
  String declare(Reach reach, String type, String value) {
    String name = source.name("in");
    define(reach, type, name, value);
    source.setUp.append("trial.watch(\"%1$s\", %1$s);\n".formatted(name));
    return name;
  }

  /** The variable is not compared after the call. */
  void define(Reach reach, String type, String name, String value) {
    if (reach == Reach.CAPTURED) {
      source.setUp.append(type).append(' ');
    } else {
      source.members.append(
          "%s%s %s;\n".formatted(reach == Reach.STATIC ? "static " : "", type, name));
    }
    source.setUp.append("%s = %s;\n".formatted(name, value));
  }

  /** A value that nothing writes. */
  String single(Scope scope, Type type) {
    return find(scope, Role.SINGLE, type, () -> newSingle(scope, type)).name;
  }

  /** One of several objects that nothing writes. Reading it twice gives the same. */
  Element tableEntry(Scope scope, Kind kind) {
    Reference type = new Reference(kind, false);
    Input table = find(scope, Role.TABLE, type, () -> newObjects(scope, Role.TABLE, type));
    List<Term> numbers = scope.variables(variable -> variable.type() instanceof Primitive);
    String key = numbers.isEmpty() ? "1" : scope.dice.pick(numbers).as(Primitive.INT);
    return new Element(
        "%1$s[(%2$s >>> 1) %% %1$s.length]".formatted(table.name, key), table.hasNulls);
  }

  Element ownObject(Scope scope, Kind kind) {
    Reference type = new Reference(kind, true);
    Input objects = find(scope, Role.OWNED, type, () -> newObjects(scope, Role.OWNED, type));
    return new Element(objects.term().text(), objects.hasNulls);
  }

  /** An array element that no other element of the stream reads or writes. */
  Term ownSlot(Scope scope, Primitive type) {
    return find(scope, Role.OWNED, type, () -> newSlots(scope, type)).term();
  }

  /** Returns a new array of n slots, which later code may use at {@code i}. */
  String ownArray(Primitive type) {
    String values = arrayOnHeap(source.dice, type, "n");
    String name = declare(Reach.CAPTURED, type.javaName() + "[]", values);
    inputs.add(new Input(Role.OWNED, type, Reach.CAPTURED, name, "%s[i]", false));
    return name;
  }

  private Input find(Scope scope, Role role, Type type, Supplier<Input> fresh) {
    return scope.dice.reuse(
        all(role, type).stream().filter(input -> scope.sees(input.reach)).toList(),
        () -> {
          Input input = fresh.get();
          inputs.add(input);
          return input;
        });
  }

  private List<Input> all(Role role, Type type) {
    return inputs.stream().filter(input -> input.role == role && input.type.equals(type)).toList();
  }

  private Input newSingle(Scope scope, Type type) {
    Dice dice = scope.dice;
    if (type instanceof Primitive primitive && dice.percent(4)) {
      // Nothing initialises this class before the call.
      String holder = source.name("Late");
      source.members.append(
          "static class %s {\nstatic %s%s value = new %3$s[] {%s}[0];\n}\n"
              .formatted(
                  holder, dice.pick("", "final "), type.javaName(), primitive.literal(dice)));
      return new Input(Role.SINGLE, type, Reach.STATIC, holder + ".value", "%s", false);
    }
    Reach reach = scope.anyReach();
    String name = declare(reach, type.javaName(), onHeap(dice, type));
    return new Input(Role.SINGLE, type, reach, name, "%s", false);
  }

  private Input newObjects(Scope scope, Role role, Reference type) {
    Dice dice = scope.dice;
    String array =
        role == Role.OWNED
            ? arrayOnHeap(dice, type, "n")
            : "trial.withRepeats(%s)".formatted(arrayOnHeap(dice, type, "1 + trial.below(20)"));
    boolean hasNulls = dice.percent(35);
    Reach reach = scope.anyReach();
    String name =
        declare(reach, type.javaName() + "[]", hasNulls ? "trial.withNulls(" + array + ")" : array);
    return new Input(role, type, reach, name, "%s[i]", hasNulls);
  }

  private Input newSlots(Scope scope, Primitive type) {
    Dice dice = scope.dice;
    Reach reach = scope.anyReach();
    String array = type.javaName() + "[]";
    List<Input> others = all(Role.OWNED, type);
    if (!others.isEmpty() && dice.percent(60)) {
      Input other = dice.pick(others);
      String alias = "trial.below(3) > 0 ? %1$s : %1$s.clone()".formatted(other.name);
      String declared = other.access.contains("][i]") ? array + "[]" : array;
      return new Input(
          Role.OWNED, type, reach, declare(reach, declared, alias), other.access, false);
    }
    String values = arrayOnHeap(dice, type, "n");
    String access = "%s[i]";
    switch (dice.between(0, 9)) {
      case 0 -> access = "%1$s[%1$s.length - 1 - i]";
      case 1 -> access = "%s[" + declare(Reach.STATIC, "int[]", "trial.permutation()") + "[i]]";
      case 2 -> {
        values = arrayOnHeap(dice, type, "3 * n");
        access = "%s[3 * i + " + dice.between(0, 2) + "]";
      }
      case 3 -> {
        Reference row = new Reference(new ArrayKind(type), true);
        values =
            "trial.withRepeats(trial.fill(%s, () -> %s))"
                .formatted(ArrayKind.creation(row, "3"), values);
        array += "[]";
        access = "%s[i %% 3][i]";
      }
      default -> {}
    }
    return new Input(Role.OWNED, type, reach, declare(reach, array, values), access, false);
  }
}
