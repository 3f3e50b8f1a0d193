package dev.offload.fuzz;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Declares the grids of a row program, which are {@code w} cells wide, and finds their cells. */
final class Grids {
  /** The names that {@link #row} takes. */
  static final String NAMES = "out|also|twin|spare|band|ragged|sparse|cut";

  /** {@code index} is null for an array of rows. In a flat array each cell has so many elements. */
  private record Layout(String index, int elements) {
    boolean isNested() {
      return index == null;
    }
  }

  private static final Layout NESTED = new Layout(null, 1);
  private static final List<Layout> FLAT =
      List.of(
          new Layout("ROW * w + COLUMN", 1),
          new Layout("COLUMN + w * ROW", 1),
          new Layout("indexOf(ROW, w, COLUMN)", 1),
          new Layout("COLUMN * HEIGHT + ROW", 1),
          new Layout("3 * (ROW * w + COLUMN) + CHANNEL", 3));

  /** Each element has three lines of an image. */
  private static final Layout BAND = new Layout("3 * ROW * w + COLUMN", 3);

  private record Grid(Primitive type, Layout layout, String name, String height) {}

  /** {@code index} has COLUMN in it, and perhaps CHANNEL. */
  record Row(Primitive type, String array, String index, String length) {
    Term cell(Dice dice, String column) {
      String filled =
          index.replace("COLUMN", operand(column)).replace("CHANNEL", dice.pick("0", "1", "2"));
      return new Term(type, array + "[" + filled + "]");
    }
  }

  /** Declares the locals that stand for rows. It starts the lambda. */
  final StringBuilder prologue = new StringBuilder();

  private final Source source;
  private final Dice dice;
  private final Reach reach;
  private final boolean flat;
  private final Map<String, Row> rows = new HashMap<>();
  private final List<Grid> readOnly = new ArrayList<>();
  private final String ownRow;
  private final Grid output;

  /** With {@code spareRows}, the output has as many rows again that no element owns. */
  Grids(Source source, Reach reach, boolean flat, boolean spareRows) {
    this.source = source;
    this.dice = source.dice;
    this.reach = reach;
    this.flat = flat;
    ownRow = dice.percent(90) ? "i" : "n - 1 - i";
    output = create(anyLayout(), spareRows ? "2 * n" : "n");
  }

  static String operand(String expression) {
    return expression.matches("\\w+") ? expression : "(" + expression + ")";
  }

  /** Returns this element's row of a grid. */
  Row row(String name) {
    return rows.computeIfAbsent(name, unused -> inLocal(newRow(name)));
  }

  /** Returns a cell that nothing writes, in one of these rows, each below n + 2 or w. */
  Term input(List<String> rowNumbers, String column) {
    Grid grid = dice.reuse(readOnly, this::newInput);
    return rowOf(grid, dice.pick(rowNumbers)).cell(dice, column);
  }

  private Grid newInput() {
    Grid grid = create(anyLayout(), "n + w");
    if (grid.layout.isNested() && dice.percent(30)) {
      source.setUp.append("trial.withRepeats(%s);\n".formatted(grid.name));
    }
    readOnly.add(grid);
    return grid;
  }

  private Row newRow(String name) {
    return switch (name) {
      case "out" -> rowOf(output, ownRow);
      case "also" -> rowOf(create(anyLayout(), "n"), ownRow);
      case "twin" -> twin();
      case "spare" -> rowOf(output, "n + d"); // All read it, like the pivot in an elimination.
      case "band" -> rowOf(create(BAND, "n"), ownRow);
      case "ragged" -> nested("trial.below(w + 1)", "%s");
      case "sparse" -> nested("w", "trial.withNulls(%s)");
      case "cut" -> nested("trial.below(n) == 0 ? w - 1 - trial.below(w) : w", "%s");
      default -> throw new IllegalArgumentException(name);
    };
  }

  /** A row that the inputs may or may not make the same as the output's. */
  private Row twin() {
    boolean nested = output.layout.isNested();
    if (dice.percent(30)) {
      if (nested) {
        source.setUp.append(
            "System.arraycopy(%1$s, 0, %1$s, n, trial.below(2) * n);\n".formatted(output.name));
      }
      return rowOf(output, ownRow + (nested ? " + n" : " + n * (d & 1)"));
    }
    String fresh = values(output.type, output.layout, output.height);
    String either = nested ? "trial.sharing(%s, %s)" : "trial.below(2) == 0 ? %s : %s";
    return rowOf(
        declare(output.type, output.layout, output.height, either.formatted(output.name, fresh)),
        ownRow);
  }

  private Row nested(String width, String change) {
    Primitive type = dice.pick(Primitive.ANY);
    return rowOf(declare(type, NESTED, "n", change.formatted(rows(type, "n", width))), ownRow);
  }

  private Layout anyLayout() {
    return !flat && dice.percent(50) ? NESTED : dice.pick(FLAT);
  }

  private Grid create(Layout layout, String height) {
    // Grids of one type could be the same array.
    Primitive type = output != null && dice.percent(60) ? output.type : dice.pick(Primitive.ANY);
    return declare(type, layout, height, values(type, layout, height));
  }

  private Grid declare(Primitive type, Layout layout, String height, String values) {
    String array = type.javaName() + (layout.isNested() ? "[][]" : "[]");
    return new Grid(type, layout, source.inputs.declare(reach, array, values), height);
  }

  private String values(Primitive type, Layout layout, String height) {
    return layout.isNested()
        ? rows(type, height, "w")
        : Inputs.arrayOnHeap(dice, type, "%s * w * %s".formatted(operand(height), layout.elements));
  }

  private String rows(Primitive type, String height, String width) {
    return "trial.fill(new %s[%s][], () -> %s)"
        .formatted(type.javaName(), height, Inputs.arrayOnHeap(dice, type, width));
  }

  private static Row rowOf(Grid grid, String number) {
    if (grid.layout.isNested()) {
      String array = grid.name + "[" + number + "]";
      return new Row(grid.type, array, "COLUMN", array + ".length");
    }
    String index =
        grid.layout.index.replace("ROW", operand(number)).replace("HEIGHT", operand(grid.height));
    return new Row(grid.type, grid.name, index, "w");
  }

  private Row inLocal(Row row) {
    if (dice.percent(50)) {
      return row;
    }
    String local = source.name("row");
    if (row.index.equals("COLUMN")) {
      prologue.append("%s[] %s = %s; ".formatted(row.type.javaName(), local, row.array));
      return new Row(row.type, local, row.index, local + ".length");
    }
    if (row.index.endsWith(" + COLUMN")) {
      prologue.append("int %s = %s; ".formatted(local, row.index.replace(" + COLUMN", "")));
      return new Row(row.type, row.array, local + " + COLUMN", row.length);
    }
    return row;
  }
}
