package dev.offload.fuzz;

import static dev.offload.fuzz.Primitive.INT;
import static dev.offload.fuzz.Primitive.LONG;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes a row program: one index for each row of some grids, and {@link RowPatterns} inside, among
 * further loops. The main pattern is independent, subtle, a reduction or an overwrite.
 */
final class Rows {
  private static final int MOST_LOOPS = 3;
  private static final Pattern LOOP = Pattern.compile("\\b(each|other|for|do)\\b");
  private static final Pattern SWEEP = Pattern.compile("(each|other)\\((\\w+), ([^{]+)\\) \\{");
  private static final Pattern STORE = Pattern.compile("(\\w+)(?:\\[([^;{]+?)])? (<-|:=) ([^;]+);");
  private static final Pattern INPUT = Pattern.compile("\\bin\\[([^]]+)]");
  private static final Pattern ROW =
      Pattern.compile("\\b(" + Grids.NAMES + ")\\b(?:\\[([^]]+)]|(\\.length))?");

  /** Where a line of code goes on with another statement. */
  private static final Pattern GAP =
      Pattern.compile("(for \\(.*?\\) \\{|[{};]) +(?!else|while|catch)");

  private final Source source;
  private final Dice dice;
  private final Reach reach;
  private final Sweep sweep;
  private final String mainPattern;
  private final Grids grids;

  /** Millions of cells in flat arrays, as only such a call travels in shards. */
  private final boolean large;

  /** Whether one loop other than a sweep may still be as long as a row. */
  private boolean spareLongLoop;

  /** How many loops may still go around a store. */
  private int spareLoops;

  private Rows(Source source) {
    this.source = source;
    dice = source.dice;
    reach = dice.percent(50) ? Reach.CAPTURED : dice.pick(List.of(Reach.STATIC, Reach.INSTANCE));
    mainPattern =
        dice.pick(
            dice.either(3, () -> RowPatterns.SUBTLE)
                .or(2, () -> RowPatterns.INDEPENDENT)
                .or(2, () -> RowPatterns.REDUCTIONS)
                .or(1, () -> RowPatterns.OVERWRITES)
                .roll());
    large =
        dice.percent(10)
            && source.families.isEmpty()
            && !mainPattern.matches(".*(ragged|sparse|cut).*");
    sweep = large ? Sweep.whole(dice) : Sweep.any(dice);
    spareLongLoop = !large && dice.percent(25);
    declareSizes();
    grids = new Grids(source, reach, large, mainPattern.matches(".*(twin|spare).*"));
  }

  static String write(Source source) {
    return new Rows(source).call();
  }

  /** Mostly at a multiple of a warp, or next to one. */
  static int width(Dice dice) {
    return dice.percent(35)
        ? dice.between(6, 50)
        : (32 << dice.between(0, 3)) + dice.between(-1, 1);
  }

  /** Narrow rows keep one thread each, and wide ones are spread and sharded at once. */
  private int extremeWidth() {
    return dice.percent(40) ? dice.between(6, 17) : dice.between(1023, 1500);
  }

  private void declareSizes() {
    String width = large ? String.valueOf(extremeWidth()) : "trial.width()";
    if (dice.percent(35)) {
      source.members.append("static final int w = %s;\n".formatted(large ? width : width(dice)));
    } else if (reach == Reach.CAPTURED) {
      source.setUp.append("int w = %s;\n".formatted(width));
    } else {
      String type = dice.pick("int", "int", "short");
      source.members.append(modifiers() + type + " w;\n");
      source.setUp.append("w = (%s) %s;\n".formatted(type, width));
    }
    String rows = large ? "manyRows(w)" : spareLongLoop ? "rows(w * w / 8)" : "rows(w)";
    if (!source.families.isEmpty()) {
      // A turn with a snippet in it takes far longer.
      spareLongLoop = false;
      rows = "rows(64 * w)";
    }
    source.setUp.append("int n = trial.%s;\nint d = trial.below(3);\n".formatted(rows));
  }

  private String modifiers() {
    return reach == Reach.INSTANCE ? "" : "static ";
  }

  private String call() {
    int added = large ? 0 : dice.between(0, Math.max(0, MOST_LOOPS - loopsIn(mainPattern)));
    String body = replace(ROW, withFamilies(nest(List.of(), mainPattern, added)), this::rowPart);
    if (body.contains("slot")) {
      body = body.replace("slot", source.inputs.ownSlot(scope(), LONG).text());
    }
    if (body.contains("field")) {
      String cells = source.inputs.declare(reach, "Cell[]", "trial.fill(new Cell[n], Cell::new)");
      body = body.replace("field", cells + "[i].value");
    }
    body = GAP.matcher(grids.prologue + body).replaceAll("$1\n");
    return Calls.forEachIndex(source, Helpers.extract(source, modifiers(), body));
  }

  /** Adds a loop for each family that the code lacks. It may take the place of plain code. */
  private String withFamilies(String code) {
    List<String> parts = new ArrayList<>();
    boolean keepsCode = !source.covered.isEmpty() || source.families.isEmpty() || dice.percent(40);
    for (Family family : source.families) {
      if (hasPatterns(family) && !source.covered.contains(family)) {
        parts.add(expand(List.of(), Snippet.rowPattern(source, family), 0));
      }
    }
    while (!source.covered.containsAll(source.families)) {
      String pattern = "each(0, w) { long v = %s(mix(i, in[j]), j); out[j] := v; }";
      parts.add(expand(List.of(), pattern.formatted(Snippet.method(source)), 0));
    }
    if (parts.isEmpty()) {
      return code;
    }
    if (keepsCode) {
      parts.add(dice.between(0, parts.size()), code);
    }
    return "{ " + String.join("} { ", parts) + "} ";
  }

  private boolean hasPatterns(Family family) {
    return Grammar.has(family.rule() + "Row") && dice.percent(75);
  }

  /** Adds so many loops around, beside or inside the pattern's. */
  private String nest(List<String> counters, String pattern, int added) {
    boolean more = added > 0;
    String code =
        dice.either(3, () -> expand(counters, pattern, added))
            .orIf(more, 4, () -> repeat(counters, inner -> nest(inner, pattern, added - 1)))
            .orIf(more, 3, () -> beside(counters, nest(counters, pattern, added - 1)))
            .roll();
    return dice.percent(12) ? Helpers.mark(code) : code;
  }

  private String beside(List<String> counters, String code) {
    List<String> single =
        RowPatterns.INDEPENDENT.stream()
            .filter(pattern -> loopsIn(pattern) == 1 && !pattern.contains("spare"))
            .toList();
    String other = nest(counters, dice.pick(single), 0);
    return (dice.percent(50) ? "{ %s} { %s} " : "{ %2$s} { %1$s} ").formatted(code, other);
  }

  /** A loop whose counter stays below w. */
  private String repeat(List<String> counters, Function<List<String>, String> body) {
    String header =
        spareLongLoop
            ? dice.pick("K = 0; K < w; K++", "K = i % w; K < w; K++")
            : dice.pick(
                "K = 0; K < 3; K++",
                "K = 0; K <= d; K++",
                "K = 0; K < i % 4; K++",
                "K = 4; K > d; K--");
    spareLongLoop = false;
    String counter = source.name("k");
    List<String> inner = new ArrayList<>(counters);
    inner.add(counter);
    return "for (int %s) { %s} ".formatted(header.replace("K", counter), body.apply(inner));
  }

  private String expand(List<String> counters, String pattern, int added) {
    spareLoops = added;
    Sweep usual = !counters.isEmpty() && dice.percent(10) ? sweep.upTo(dice.pick(counters)) : sweep;
    String code = replace(STORE, pattern, store -> store(counters, store));
    code = replace(INPUT, code, cell -> input(counters, cell.group(1)).text());
    return replace(
            SWEEP,
            code,
            loop ->
                (loop.group(1).equals("each") ? usual : Sweep.any(dice))
                    .header(loop.group(2), loop.group(3)))
        + " ";
  }

  private String store(List<String> counters, MatchResult store) {
    String column = store.group(2);
    Term place =
        column == null
            ? new Term(LONG, store.group(1))
            : grids.row(store.group(1)).cell(dice, column);
    // The column may lie beyond the inputs' width.
    String read = column == null || store.group(1).matches("cut|band") ? "0" : column;
    String hash = "mix(1, " + store.group(4) + ")";
    if (store.group(3).equals(":=")) {
      return "%s = %s;".formatted(place, new Term(LONG, hash).as(place.primitive()));
    }
    String code = assign(counters, place, read, hash);
    return (dice.percent(12) ? Helpers.mark(code) : code).stripTrailing();
  }

  private String assign(List<String> counters, Term place, String column, String hash) {
    if (spareLoops == 0) {
      return update(place, hashed(counters, column, hash));
    }
    spareLoops--;
    if (dice.percent(40)) {
      return repeat(counters, inner -> assign(inner, place, column, hash));
    }
    Term sum = new Term(LONG, source.name("sum"));
    return "long %s = 0; ".formatted(sum)
        + repeat(counters, inner -> assign(inner, sum, column, "mix(%s, %s)".formatted(sum, hash)))
        + update(place, sum.text());
  }

  /** Mixes a random expression into the hash. */
  private String hashed(List<String> counters, String column, String hash) {
    if (!source.covered.containsAll(source.families) && dice.percent(30)) {
      return "%s(%s, i)".formatted(Snippet.method(source), hash);
    }
    Scope scope = scope();
    scope.height = dice.percent(85) ? 0 : 1;
    scope.variables.add(new Term(INT, "i"));
    scope.variables.add(input(counters, column));
    for (String counter : counters) {
      scope.variables.add(new Term(INT, counter));
      scope.variables.add(input(counters, counter));
    }
    return "mix(%s, %s)"
        .formatted(hash, scope.fill(Operators.pick(dice, dice.pick(Primitive.NUMERIC))));
  }

  /** The outcome depends on the order of the updates, so that a wrong one shows. */
  private String update(Term place, String hash) {
    Primitive type = place.primitive();
    boolean mixes = dice.percent(35);
    String operator = mixes || dice.percent(40) ? "=" : type == Primitive.BOOLEAN ? "^=" : "+=";
    String value = "(mix(mix(%s, %s), 0) >> 20)".formatted(hash, mixes ? place : "0");
    return "%s %s %s; ".formatted(place, operator, new Term(LONG, value).as(type));
  }

  private Term input(List<String> counters, String column) {
    List<String> rowNumbers = new ArrayList<>(List.of("i", "i", dice.pick("i + 1", "i + d", "0")));
    rowNumbers.addAll(counters);
    return grids.input(rowNumbers, column);
  }

  private String rowPart(MatchResult part) {
    Grids.Row row = grids.row(part.group(1));
    if (part.group(2) != null) {
      return row.cell(dice, part.group(2)).text();
    }
    return part.group(3) != null ? row.length() : row.array();
  }

  /** Sees only static members, so that its code can go into any method. */
  private Scope scope() {
    return new Scope(source, Reach.STATIC, false, 1);
  }

  private static int loopsIn(String pattern) {
    return (int) LOOP.matcher(pattern).results().count();
  }

  private static String replace(Pattern holes, String code, Function<MatchResult, String> filler) {
    return holes.matcher(code).replaceAll(hole -> Matcher.quoteReplacement(filler.apply(hole)));
  }
}
