package dev.offload.fuzz;

import static dev.offload.fuzz.Primitive.BOOLEAN;
import static dev.offload.fuzz.Primitive.DOUBLE;
import static dev.offload.fuzz.Primitive.INT;
import static dev.offload.fuzz.Primitive.LONG;

import dev.offload.fuzz.Scope.Reach;
import java.util.List;
import java.util.function.Supplier;

/** Writes the one call of a program that Offload can take, with its functions. */
final class Calls {
  private static final List<Primitive> STREAMED = List.of(INT, LONG, DOUBLE);

  private final Source source;
  private final Dice dice;

  /** The type of the stream's elements so far. */
  private Primitive type = INT;

  /** Whether those are still the indices from a range. */
  private boolean indices = true;

  private Calls(Source source) {
    this.source = source;
    this.dice = source.dice;
  }

  static String write(Source source) {
    Calls calls = new Calls(source);
    return source.dice.either(4, calls::forEach).or(2, calls::setAll).or(4, calls::pipeline).roll();
  }

  /** A call that runs these statements once for each of some indices {@code i} below n. */
  static String forEachIndex(Source source, String statements) {
    Calls calls = new Calls(source);
    if (source.dice.percent(25)) {
      String range = calls.indexRange();
      calls.type = LONG;
      boolean filtered = source.dice.percent(30);
      String terminal = calls.terminal(filtered);
      return """
      IntConsumer action = i -> {
      %s};
      return %s%s.mapToLong(i -> { action.accept(i); return mix(1, i); })%s;
      """
          .formatted(statements, range, filtered ? ".filter(i -> i % 3 != 1)" : "", terminal);
    }
    return calls.forEach(() -> "i -> {\n" + statements + "}");
  }

  /** Returns a terminal for a stream of primitives, which needs every element. */
  static String terminal(Source source, Streamed type) {
    Calls calls = new Calls(source);
    calls.type = Primitive.named(type.javaName);
    return calls.terminal(false);
  }

  private String forEach() {
    return forEach(() -> function(null, true));
  }

  private String forEach(Supplier<String> action) {
    if (dice.percent(20)) {
      return """
      IntConsumer action = %s;
      if (trial.offloaded) dev.offload.GpuArrays.forEach(n, action);
      else IntStream.range(0, n).forEach(action);
      return null;
      """
          .formatted(action.get());
    }
    String range = indexRange();
    String filter = dice.percent(15) ? filter() : "";
    return "%s%s.forEach(%s);\nreturn null;\n".formatted(range, filter, action.get());
  }

  private String setAll() {
    Primitive result = dice.pick(STREAMED);
    String array = source.inputs.ownArray(result);
    return """
    %1$s generator = %2$s;
    if (trial.offloaded) Arrays.parallelSetAll(%3$s, generator);
    else Arrays.setAll(%3$s, generator);
    return null;
    """
        .formatted(signature(result).type(), function(result, true), array);
  }

  private String pipeline() {
    StringBuilder text = new StringBuilder("return ");
    text.append(dice.either(5, this::indexRange).or(1, this::longRange).or(3, this::array).roll());
    boolean filtered = dice.percent(25);
    text.append(filtered ? filter() : "").append(map(true));
    for (int left = dice.between(0, 2); left > 0; left--) {
      boolean filters = dice.percent(50);
      filtered |= filters;
      text.append(filters ? filter() : type != DOUBLE && dice.percent(25) ? widen() : map(false));
    }
    return text + terminal(filtered) + ";\n";
  }

  private String indexRange() {
    return dice.pick(
        "trial.stream(IntStream.range(0, n))",
        "trial.stream(IntStream.range(0, n))",
        "trial.stream(IntStream.range(3, n))",
        "trial.stream(IntStream.rangeClosed(1, n - 2))");
  }

  private String longRange() {
    type = LONG;
    indices = false;
    return dice.pick(
        "trial.stream(LongStream.range(-7, n))",
        "trial.stream(LongStream.rangeClosed(Long.MAX_VALUE - n, Long.MAX_VALUE))");
  }

  private String array() {
    type = dice.pick(STREAMED);
    indices = false;
    String values = Inputs.arrayOnHeap(dice, type, "n");
    String array = source.inputs.declare(Reach.CAPTURED, type.javaName() + "[]", values);
    return "trial.stream(Arrays.stream(%s%s))".formatted(array, dice.pick("", ", 2, n - 1"));
  }

  private String filter() {
    return ".filter(" + function(BOOLEAN, false) + ")";
  }

  private String map(boolean main) {
    Primitive result = dice.pick(STREAMED);
    String name = result == type ? "map" : "mapTo" + title(result);
    String text = ".%s(%s)".formatted(name, function(result, main));
    type = result;
    indices = false;
    return text;
  }

  private String widen() {
    type = type == INT && dice.percent(50) ? LONG : DOUBLE;
    return ".as" + title(type) + "Stream()";
  }

  private String terminal(boolean filtered) {
    // A floating-point sum is exact only if all partial sums are.
    String exact = type == DOUBLE ? ".map(x -> (int) x)" : "";
    return dice.either(5, () -> ".toArray()")
        .or(3, () -> exact + ".sum()")
        .or(1, () -> exact + ".average()")
        .or(1, () -> exact + ".summaryStatistics().toString()")
        .or(2, () -> dice.pick(".min()", ".max()"))
        .or(4, () -> ".reduce(" + reduction() + ")")
        .orIf(filtered, 3, () -> ".count()")
        .roll();
  }

  /** Each operator is associative. */
  private String reduction() {
    return dice.either(2, () -> dice.pick("(a, b) -> a", "(a, b) -> b", "Math::min", "Math::max"))
        .orIf(
            type != DOUBLE,
            2,
            () ->
                dice.pick(
                    "0, (a, b) -> a ^ b", "0, (a, b) -> 2 * a * b + a + b", "0, (a, b) -> a + b"))
        .orIf(type != DOUBLE, 1, () -> "0, (a, b) -> b != 0 ? b : a")
        .orIf(type == LONG, 4, () -> dice.pick("", "0, ") + "Library::compose")
        .roll();
  }

  private String function(Primitive result, boolean main) {
    Scope scope = new Scope(source, Reach.CAPTURED, indices, main ? 0 : 1);
    return signature(result).implement(scope, main ? dice.between(3, 7) : dice.between(0, 1));
  }

  private Signature signature(Primitive result) {
    String from = title(type);
    List<Primitive> parameters = List.of(type);
    if (result == null) {
      return new Signature(from + "Consumer", "accept", parameters, null);
    }
    if (result == BOOLEAN) {
      return new Signature(from + "Predicate", "test", parameters, result);
    }
    String name = from + (result == type ? "UnaryOperator" : "To" + title(result) + "Function");
    return new Signature(name, "applyAs" + title(result), parameters, result);
  }

  private static String title(Primitive type) {
    return type == INT ? "Int" : type.box;
  }
}
