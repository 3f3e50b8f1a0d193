package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes statements of one {@link Family}, from the {@link Grammar}. */
final class Snippet {
  private static final int DEEPEST_RULE = 2;
  private static final Term HASH = new Term(Primitive.LONG, "h");
  private static final Pattern INNERMOST_CHOICE =
      Pattern.compile("<\\(((?:(?!<\\().)*?)\\)>", Pattern.DOTALL);
  private static final Pattern HOLE =
      Pattern.compile("#=?\\w+|@@?\\w+|\\$\\(\\w*\\)[A-Z]|\\$[A-Z]+");
  private static final Pattern PARAMETER =
      Pattern.compile("\\b(boolean|byte|char|int|long|float|double) (@\\w+)[,)]");

  /** Where code stands. A lambda there sees only the {@code captured} variables. */
  private record Place(Scope scope, List<Term> captured) {}

  private final Scope outer;
  private final Source source;
  private final Dice dice;
  private final Map<String, String> names = new HashMap<>();
  private final Map<String, String> settled = new HashMap<>();
  private final Deque<String> open = new ArrayDeque<>();
  private Reference objectType;

  Snippet(Scope outer) {
    this.outer = outer;
    this.source = outer.source;
    this.dice = outer.dice;
  }

  /** Of a family that the program still lacks, if there is one. */
  static String any(Scope scope) {
    Source source = scope.source;
    List<Family> lacking =
        source.families.stream().filter(family -> !source.covered.contains(family)).toList();
    Family family = scope.dice.pick(lacking.isEmpty() ? source.families : lacking);
    source.spareSnippets--;
    // Deeper code may be in a method that nothing calls.
    if (scope.callDepth == 0) {
      source.covered.add(family);
    }
    String own = family.rule() + "Own";
    boolean writes = scope.hasElement && Grammar.has(own) && scope.dice.percent(65);
    return new Snippet(scope).statements(writes ? own : family.rule());
  }

  static List<String> faultRules(Source source) {
    return source.families.stream()
        .map(family -> family.rule() + "Fault")
        .filter(Grammar::has)
        .toList();
  }

  static String fault(Scope scope, String when) {
    Snippet snippet = new Snippet(scope);
    snippet.settled.put("$WHEN", "(" + when + ")");
    return snippet.statements(scope.dice.pick(faultRules(scope.source)));
  }

  /** Declares a static method from a long and an int to a long, and returns its name. */
  static String method(Source source) {
    Scope scope = new Scope(source, Reach.STATIC, false, 0);
    Term number = new Term(Primitive.INT, source.name("p"));
    scope.variables.add(number);
    scope.blockDepth = 2;
    String body = any(scope);
    String name = source.name("m");
    source.members.append(
        "static long %s(long h, %s) {\n%sreturn h;\n}\n"
            .formatted(name, number.declaration(), body));
    return name;
  }

  static String rowPattern(Source source, Family family) {
    Scope scope = new Scope(source, Reach.STATIC, false, 1);
    source.covered.add(family);
    return new Snippet(scope).expand("#" + family.rule() + "Row", scope).replace('\n', ' ');
  }

  private String statements(String rule) {
    // A lambda captures copies, as the variables themselves may change.
    StringBuilder copies = new StringBuilder();
    List<Term> captured = new ArrayList<>();
    for (int left = outer.variables.isEmpty() ? 0 : dice.between(1, 2); left > 0; left--) {
      Term variable = dice.pick(outer.variables);
      Term copy = new Term(variable.type(), source.name("c"));
      copies.append("%s = %s;\n".formatted(copy.declaration(), variable));
      captured.add(copy);
    }
    Scope scope = outer.with(HASH);
    scope.blockDepth++;
    // The others would belong to the snippet's own loops.
    scope.jumps.removeIf(jump -> !jump.contains(" "));
    return "{\n" + copies + expand("#" + rule, new Place(scope, captured)) + "\n}\n";
  }

  /** The template's names are those of this snippet's other templates. */
  String expand(String template, Scope scope) {
    return expand(template, new Place(scope, List.of()));
  }

  private String expand(String template, Place place) {
    Map<String, String> locals = new HashMap<>();
    return HOLE.matcher(choose(template))
        .replaceAll(hole -> Matcher.quoteReplacement(fill(hole.group(), place, locals)));
  }

  private String choose(String template) {
    Matcher choice = INNERMOST_CHOICE.matcher(template);
    if (!choice.find()) {
      return template;
    }
    String chosen = dice.pick(choice.group(1).split(" ~ ", -1));
    return choose(choice.replaceFirst(Matcher.quoteReplacement(chosen)));
  }

  private String fill(String hole, Place place, Map<String, String> locals) {
    if (settled.containsKey(hole)) {
      return settled.get(hole);
    }
    if (hole.startsWith("#=")) {
      return settle(hole, option(hole.substring(2), place));
    }
    if (hole.startsWith("#")) {
      return option(hole.substring(1), place);
    }
    if (hole.startsWith("@@")) {
      return locals.computeIfAbsent(hole, unused -> source.name(hole.substring(2)));
    }
    if (hole.startsWith("@")) {
      return name(hole);
    }
    if (hole.startsWith("$(")) {
      return lambda(hole, place);
    }
    Scope operands = place.scope.copy();
    operands.height = dice.percent(30) ? 1 : 0;
    return switch (hole) {
      case "$BLOCK" -> Statements.block(place.scope);
      case "$OBJECT" -> References.cast(objectType(), operands.any(objectType()));
      case "$ARRAY" -> Inputs.arrayOnHeap(dice, objectType(), "n");
      case "$TYPE" -> objectType().javaName();
      case "$READ" -> settle(hole, reader());
      default -> operands.fill(hole);
    };
  }

  private String settle(String hole, String text) {
    settled.put(hole, text);
    return text;
  }

  private String option(String rule, Place place) {
    List<String> options = Grammar.options(rule);
    boolean deep = Collections.frequency(open, rule) >= DEEPEST_RULE;
    open.push(rule);
    String text = expand(deep ? options.get(0) : dice.pick(options), place);
    open.pop();
    return text;
  }

  private String name(String hole) {
    if (!names.containsKey(hole)) {
      names.put(hole, source.name(hole.substring(1)));
      if (Grammar.has(hole)) {
        declare(names.get(hole), choose(dice.pick(Grammar.options(hole))));
      }
    }
    return names.get(hole);
  }

  private void declare(String name, String declaration) {
    String[] parts = declaration.split(" ", 2);
    String text = expand(parts[1], inside(parts[1]));
    if (parts[0].equals("member")) {
      source.members.append(text).append('\n');
      return;
    }
    String[] input = text.split(" = ", 2);
    String[] values = input[1].split("\nwatch ", 2);
    Reach reach = parts[0].equals("field") ? Reach.STATIC : outer.anyReach();
    source.inputs.define(reach, input[0], name, values[0]);
    if (values.length > 1) {
      source.setUp.append("trial.watchResult(\"%s\", () -> %s);\n".formatted(name, values[1]));
    }
  }

  /** A member's expressions use the primitive parameters on its first line. */
  private Place inside(String member) {
    Scope scope = outer.callee(Reach.STATIC, false);
    scope.blockDepth = 1;
    PARAMETER
        .matcher(member.lines().findFirst().orElseThrow())
        .results()
        .forEach(
            found ->
                scope.variables.add(
                    new Term(Primitive.named(found.group(1)), name(found.group(2)))));
    return new Place(scope, List.copyOf(scope.variables));
  }

  private String lambda(String descriptor, Place place) {
    Scope scope = place.scope.callee(place.scope.reach, place.scope.hasElement && dice.percent(30));
    scope.height = 1;
    scope.blockDepth = 1;
    scope.variables.addAll(place.captured);
    List<String> parameters = new ArrayList<>();
    List<Term> values = new ArrayList<>();
    for (int at = 2; descriptor.charAt(at) != ')'; at++) {
      char letter = descriptor.charAt(at);
      Primitive type = Primitive.of(Character.toUpperCase(letter));
      String name = source.name("p");
      parameters.add((letter == type.descriptor ? type.javaName() : type.box) + " " + name);
      values.add(new Term(type, References.cast(type, name)));
    }
    scope.variables.addAll(values);
    Primitive result = Primitive.of(descriptor.charAt(descriptor.length() - 1));
    String hash = scope.any(Primitive.LONG);
    for (Term value : values) {
      hash = "mix(%s, %s)".formatted(hash, value);
    }
    String mixed = new Term(Primitive.LONG, "(mix(" + hash + ", 0) >> 33)").as(result);
    String body =
        dice.either(3, () -> mixed)
            .or(2, () -> scope.any(result))
            .or(1, () -> Statements.body(scope, result, 1).replaceAll("\\bh\\b", source.name("h")))
            .roll();
    return parameters.stream().collect(joining(", ", "(", ") -> ")) + body;
  }

  private Reference objectType() {
    if (objectType == null) {
      objectType = new Reference(Kind.any(outer), false);
    }
    return objectType;
  }

  private String reader() {
    Term object = new Term(objectType(), source.name("p"));
    Term value = Expressions.read(outer.callee(Reach.STATIC, false).lower().lower(), object);
    String name = source.name("read");
    source.members.append(
        "static long %s(%s) { return mix(1, %s); }\n".formatted(name, object.declaration(), value));
    return name;
  }
}
