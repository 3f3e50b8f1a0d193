package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Store.Shape;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the parallel calls of a {@link Sequences} program. An element writes only its own place,
 * and reads no other place of what may be written. All arithmetic is exact.
 */
final class Sites {
  private static final String INDICES = "trial.stream(IntStream.range(from, to))";

  private final Source source;
  private final Stores stores;
  private final Dice dice;
  private final boolean writeOnlyArrays;

  Sites(Source source, Stores stores, boolean writeOnlyArrays) {
    this.source = source;
    this.stores = stores;
    this.dice = source.dice;
    this.writeOnlyArrays = writeOnlyArrays;
  }

  /** Statements that make one call, and count it in the trial. */
  String any() {
    // Each shape is as likely as the others, however many variables have it.
    Shape shape = dice.pick(stores.all.stream().map(Store::shape).distinct().toList());
    Store own = stores.any(store -> store.shape() == shape);
    boolean mayWrite = !writeOnlyArrays || own.isArray() || own.shape() == Shape.GRID;
    boolean writes = mayWrite && dice.percent(75);
    source.features.add((writes ? "write " : "read ") + own.shape());
    List<Store> others = stores.that(other -> mayRead(other, own, writes));
    List<Store> alike = others.stream().filter(other -> other.shape() == own.shape()).toList();
    List<Store> inputs = new ArrayList<>();
    if (!others.isEmpty()) {
      inputs.addAll(dice.several(0, 2, () -> dice.reuse(alike, () -> dice.pick(others))));
    }
    if (!writes || dice.percent(60)) {
      inputs.add(own);
    }
    stores.used.add(own);
    stores.used.addAll(inputs);
    return own.shape() == Shape.GRID && dice.percent(70)
        ? overRows(own, inputs, writes)
        : overElements(own, inputs, writes);
  }

  /** What it writes is never read, since Java leaves open which elements ran. */
  String throwing(String when) {
    source.setUp.append("long[] spoiled = new long[n];\n");
    Store input = stores.any();
    String element = input.read("(i % " + input.length() + ")");
    return stores.capturing(
        """
        int victim = %s ? n / %s : -1;
        trial.stream(IntStream.range(0, n)).forEach(i -> spoiled[i] = mix(i, %s) / (i - victim));
        """
            .formatted(when, dice.between(2, 9), element)
            .strip());
  }

  private boolean mayRead(Store other, Store own, boolean writes) {
    boolean mayShare = writes && stores.shareRows && other.hasRows() && own.hasRows();
    return !other.equals(own) && (!mayShare || other.shape() == own.shape());
  }

  private boolean mustReadOwnPlace(Store input, Store own, boolean writes) {
    return writes && (input.equals(own) || (stores.shareRows && input.hasRows() && own.hasRows()));
  }

  private String overElements(Store own, List<Store> inputs, boolean writes) {
    String length = own.length();
    String range = range(length);
    StringBuilder body = new StringBuilder("long h = i + %s;\n".formatted(scalar()));
    for (Store input : inputs) {
      String index =
          mustReadOwnPlace(input, own, writes)
              ? "i"
              : input.length().equals(length)
                  ? dice.pick("i", "i", neighbour(range, length), scattered(input))
                  : scattered(input);
      body.append("h = mix(h, %s);\n".formatted(input.read(index)));
    }
    body.append(writes ? own.write("i", "h") + "\n" : "");
    if (!writes && inputs.size() == 1 && own.shape() == Shape.RECORDS) {
      String stream = "trial.stream(%s.stream())".formatted(own.name());
      String hash = "long h = mix(i.key() + i.cell().value, i.row()[%s & 1]);\n";
      return call(counted("count", own, inputs, false), stream, hash.formatted(scalar()), false);
    }
    return call(
        range + counted("(to - from)", own, inputs, writes), INDICES, body.toString(), writes);
  }

  private String overRows(Store own, List<Store> inputs, boolean writes) {
    String range = range("height");
    String columns = dice.pick("0; j < width", "0; j < width", "1; j < width - 1");
    StringBuilder body = new StringBuilder("long h = 0;\n");
    body.append("for (int j = %s; j++) {\nlong cell = j + %s;\n".formatted(columns, scalar()));
    for (Store input : inputs) {
      String row =
          mustReadOwnPlace(input, own, writes) ? "i" : dice.pick("i", neighbour(range, "height"));
      String element =
          input.shape() == Shape.GRID
              ? "%s[%s][j]".formatted(input.name(), row)
              : input.read("((i * width + j) % " + input.length() + ")");
      body.append("cell = mix(cell, %s);\n".formatted(element));
    }
    body.append(writes ? "%s[i][j] = %s;\n".formatted(own.name(), own.narrowed("cell")) : "");
    body.append("h += cell;\n}\n");
    String counted = counted("(to - from) * width", own, inputs, writes);
    return call(range + counted, INDICES, body.toString(), writes);
  }

  /** Declares {@code from} and {@code to}. A part of an array leaves the rest as it was. */
  private String range(String length) {
    return dice.pick(
                "int from = 0, to = LENGTH;",
                "int from = 0, to = LENGTH;",
                "int from = 1, to = LENGTH - 1;",
                "int from = 1, to = LENGTH - 1;",
                "int from = LENGTH / 4, to = LENGTH;",
                "int from = step % 3 * (LENGTH / 8), to = LENGTH - step % 2 * (LENGTH / 5);")
            .replace("LENGTH", length)
        + "\n";
  }

  private String neighbour(String range, String length) {
    return range.contains("from = 1")
        ? dice.pick("(i - 1)", "(i + 1)")
        : "(" + length + " - 1 - i)";
  }

  private String scattered(Store input) {
    return "(%s %% %s)".formatted(dice.pick("i", "(7 * i + 3)"), input.length());
  }

  private String scalar() {
    return dice.pick("gain", "gain", "field", "global", "knob.value", "step", "(int) total");
  }

  private static String counted(String elements, Store own, List<Store> inputs, boolean writes) {
    String read =
        inputs.stream()
            .distinct()
            .map(
                input ->
                    " + %sL * Math.min(%s, %s)"
                        .formatted(input.elementBytes(), elements, input.length()))
            .collect(joining());
    return "trial.noteCall(0%s, %sL * %s);\n"
        .formatted(read, writes ? own.elementBytes() : 0, elements);
  }

  private String call(String start, String stream, String body, boolean writes) {
    boolean inMethod = dice.percent(50);
    if (writes && dice.percent(70)) {
      String code = "%s%s.forEach(i -> {\n%s});".formatted(start, stream, body);
      return inMethod ? stores.method(code + "\nreturn 0;") + ";" : stores.capturing(code);
    }
    String result = stream + terminal(body);
    return inMethod
        ? "total = mix(total, %s);"
            .formatted(stores.method(start + "return (long) " + result + ";"))
        : stores.capturing(start + "total = mix(total, " + result + ");");
  }

  private String terminal(String body) {
    return dice.pick(
            ".mapToLong(i -> {\n%sreturn h;\n}).sum()",
            ".mapToLong(i -> {\n%sreturn h;\n}).sum()",
            ".mapToLong(i -> {\n%sreturn h;\n}).reduce(0, (a, b) -> a ^ b)",
            ".mapToLong(i -> {\n%sreturn mix(h, 0);\n}).max().orElse(0)",
            ".filter(i -> {\n%sreturn mix(h, 0) < 0;\n}).count()",
            ".mapToDouble(i -> {\n%sreturn mix(h, 0) >> 44;\n}).sum()")
        .formatted(body);
  }
}
