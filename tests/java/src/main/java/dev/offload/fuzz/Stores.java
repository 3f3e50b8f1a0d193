package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Store.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The variables of a {@link Sequences} program, which are all fields or all locals. */
final class Stores {
  /** Less is not kept on the card. */
  private static final int LEAST_BYTES = 256 << 10;

  final List<Store> all = new ArrayList<>();

  /** Those that the calls use, once for each use. */
  final List<Store> used = new ArrayList<>();

  /** If so, a row may be in several grids, but at the same index in each. */
  final boolean shareRows;

  private final Source source;
  private final Dice dice;
  private final boolean areFields;
  private final Map<String, String> typesOfLocals = new LinkedHashMap<>(Map.of("trial", "Trial"));

  Stores(Source source, boolean onlyArrays) {
    this.source = source;
    dice = source.dice;
    areFields = dice.percent(45);
    typesOfLocals.put("step", "int");
    boolean hasGrids = dice.percent(55);
    shareRows = hasGrids && dice.percent(45);
    for (Primitive type : dice.several(1, 2, () -> dice.pick(Primitive.NUMERIC))) {
      add(Shape.FLAT, type, type.javaName() + "s", dice.between(1, 2));
    }
    add(Shape.FLAT, all.get(0).element(), all.get(0).element().javaName() + "s", 1);
    add(Shape.GRID, Primitive.DOUBLE, "grid", hasGrids ? dice.between(2, 3) : 0);
    add(Shape.ROW, Primitive.DOUBLE, "row", shareRows ? 1 : 0);
    int others = onlyArrays ? 15 : 45;
    add(Shape.BUFFER, Primitive.INT, "buffer", dice.percent(others) ? dice.between(1, 2) : 0);
    add(Shape.RECORDS, Primitive.INT, "entries", dice.percent(others) ? 1 : 0);
    declareAll();
  }

  private void add(Shape shape, Primitive element, String prefix, int count) {
    for (int i = 0; i < count; i++) {
      all.add(new Store(source.name(prefix), shape, element));
    }
  }

  private void declareAll() {
    source.members.append(Store.RECORD);
    int narrowest = all.stream().mapToInt(Store::elementBytes).min().orElseThrow();
    declare("int", "n", LEAST_BYTES / narrowest + " + trial.below(20_000)");
    declare("int", "width", dice.pick("4", "60", "250", "2040", "33_000") + " + trial.below(9)");
    declare("int", "height", LEAST_BYTES / Double.BYTES + " / width + 3 + trial.below(4)");
    declare("int", "count", "9000 + trial.below(4000)");
    declare("long", "total", "trial.below(1000)");
    declare("int", "gain", "3");
    all.forEach(store -> declare(store.type(), store.name(), store.fresh()));
    source.members.append("int field;\nstatic int global;\nfinal Cell knob = new Cell();\n");
    source.members.append("volatile int flag;\n");
    source.setUp.append("global = 0;\n");
  }

  private void declare(String type, String name, String value) {
    if (areFields) {
      source.members.append("%s %s;\n".formatted(type, name));
    } else {
      typesOfLocals.put(name, type);
    }
    source.setUp.append("%s%s = %s;\n".formatted(areFields ? "" : type + " ", name, value));
  }

  List<Store> that(Predicate<Store> wanted) {
    return all.stream().filter(wanted).toList();
  }

  /** Mostly one that the calls use. */
  Store any(Predicate<Store> wanted) {
    return dice.reuse(used.stream().filter(wanted).toList(), () -> dice.pick(that(wanted)));
  }

  Store any() {
    return any(store -> true);
  }

  List<Store> of(Shape shape) {
    return that(store -> store.shape() == shape);
  }

  /** The others that could take its place. */
  List<Store> like(Store one) {
    return that(
        other ->
            !other.equals(one) && other.shape() == one.shape() && other.element() == one.element());
  }

  /** A block in which the code's lambdas capture copies of the locals that change. */
  String capturing(String code) {
    StringBuilder copies = new StringBuilder();
    for (String name : localsIn(code)) {
      if (!name.matches("trial|n|width|height|count")) {
        copies.append("var %sNow = %1$s;\n".formatted(name));
        code = code.replaceAll("\\b" + name + "\\b", name + "Now");
      }
    }
    // Only reads and stores of elements may use a copy.
    return "{\n" + copies + code.replace("totalNow = ", "total = ") + "\n}";
  }

  /** Declares a method with this body, which gives a long, and returns a call of it. */
  String method(String body) {
    String name = source.name("site");
    List<String> locals = localsIn(body);
    String parameters =
        locals.stream().map(local -> typesOfLocals.get(local) + " " + local).collect(joining(", "));
    source.members.append("long %s(%s) {\n%s\n}\n".formatted(name, parameters, body));
    return "%s(%s)".formatted(name, String.join(", ", locals));
  }

  private List<String> localsIn(String code) {
    return typesOfLocals.keySet().stream()
        .filter(name -> Pattern.compile("\\b" + name + "\\b(?!\\()").matcher(code).find())
        .toList();
  }
}
