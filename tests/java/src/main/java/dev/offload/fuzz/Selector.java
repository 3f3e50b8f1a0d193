package dev.offload.fuzz;

import java.util.ArrayList;
import java.util.List;

/** What a switch tests, and labels that cover all its values. */
record Selector(String value, List<String> labels) {
  static Selector any(Scope scope) {
    Dice dice = scope.dice;
    for (Kind kind : scope.source.kinds) {
      if (kind instanceof ClassKind type && !type.constants.isEmpty() && dice.percent(70)) {
        String value = scope.any(new Reference(kind, false));
        int named = dice.between(1, type.constants.size());
        // With no default, javac adds one that throws.
        boolean complete = named == type.constants.size() && dice.percent(50);
        return of(dice, value, type.constants.subList(0, named), !complete);
      }
    }
    if (dice.percent(60)) {
      int first = dice.pick(List.of(-2, 0, 0, 1, Integer.MAX_VALUE - 4, Integer.MIN_VALUE));
      List<Integer> dense = dice.several(3, 4, () -> first + dice.between(0, 4));
      return of(dice, scope.fill("$I %% 5 + %s", "(" + first + ")"), dense, true);
    }
    Primitive type = dice.pick(List.of(Primitive.INT, Primitive.BYTE, Primitive.SHORT));
    return of(dice, scope.any(type), dice.several(1, 3, () -> type.value(dice)), true);
  }

  private static Selector of(Dice dice, String value, List<?> cases, boolean withDefault) {
    List<String> labels = new ArrayList<>();
    cases.stream().distinct().forEach(label -> labels.add("case " + label));
    if (withDefault) {
      labels.add(dice.between(0, labels.size()), "default");
    }
    return new Selector(value, labels);
  }
}
