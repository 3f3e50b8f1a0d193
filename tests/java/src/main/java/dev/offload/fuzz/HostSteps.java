package dev.offload.fuzz;

import dev.offload.fuzz.Store.Shape;
import java.util.List;

/** Writes the code between the calls of a {@link Sequences} program. */
final class HostSteps {
  private final Source source;
  private final Stores stores;
  private final Dice dice;

  /** How many more streams may be written that need a kernel of their own. */
  private int spareKernels = 1;

  HostSteps(Source source, Stores stores) {
    this.source = source;
    this.stores = stores;
    this.dice = source.dice;
  }

  /** True on some of the loop's iterations. */
  String sometimes() {
    int period = dice.between(2, 9);
    return dice.either(3, () -> "step %% %s == %s".formatted(period, dice.between(0, period - 1)))
        .or(2, () -> "step == " + dice.between(3, 11))
        .or(1, () -> "(total >> 20) % " + period + " == 0")
        .roll();
  }

  /** Code that lets results stay on the card. */
  String plain() {
    boolean hasGrids = !stores.of(Shape.GRID).isEmpty();
    return dice.either(6, () -> source.having("swap", swap()))
        .or(6, () -> source.having("poke", poke(stores.any())))
        .or(4, () -> source.having("probe", "total = mix(total, %s);".formatted(probe())))
        .or(
            2,
            () ->
                source.having("probe for a capture", "gain = (int) mix(1, %s);".formatted(probe())))
        .or(2, () -> source.having("probe for a branch", branch()))
        .or(2, () -> source.having("cell to cell", copyOfACell()))
        .or(2, () -> source.having("break", "if (step > 8 && (total >> 30) % 9 == 0) break;"))
        .or(
            3,
            () ->
                source.having(
                    "changed field", dice.pick("field", "global", "knob.value") + " += step;"))
        .orIf(hasGrids, 2, () -> source.having("swapped rows", swapOfRows()))
        .orIf(stores.shareRows, 5, () -> source.having("shared row", sharingOfARow()))
        .roll();
  }

  /** Code that needs the results on the heap, or changes much. */
  String disturbing() {
    Store array = stores.any(Store::isArray);
    Store any = stores.any();
    List<Store> grids = stores.of(Shape.GRID);
    List<Store> records = stores.of(Shape.RECORDS);
    return dice.either(3, () -> source.having("arraycopy", copy(array)))
        .or(3, () -> source.having("fill", fill(array)))
        .or(2, () -> source.having("clone", cloning(array)))
        .or(2, () -> source.having("sequential stream", sequential(any)))
        .or(2, () -> source.having("sort", sort(array)))
        .or(2, () -> source.having("untranslatable stream", untranslatable(any)))
        .orIf(spareKernels > 0, 6, () -> furtherKernel(any))
        .or(3, () -> source.having("collection", "System.gc();"))
        .or(3, () -> source.having("fresh data", replacement(any)))
        .or(3, () -> source.having("hand-off", handOff(any)))
        .or(1, () -> source.having("synchronized", "synchronized (this) {\n" + poke(any) + "\n}"))
        .or(1, () -> source.having("volatile", "flag = step;\n" + poke(any) + "\ntotal += flag;"))
        .or(2, () -> source.having("host exception", Sequences.caught(failure())))
        .orIf(
            !grids.isEmpty(),
            4,
            () -> source.having("replaced row", replacementOfARow(dice.pick(grids))))
        .orIf(
            !records.isEmpty(), 8, () -> source.having("changed record", changeIn(records.get(0))))
        .roll();
  }

  /** Throws one of the exceptions that {@link Sequences#caught} catches. */
  String failure() {
    Store array = stores.any(Store::isArray);
    return dice.pick(
        "if (step >= 0) throw new ArithmeticException();",
        "total /= step - step;",
        array.write(array.length(), "total"));
  }

  /** An index: at an end, in one place, or in another at each iteration. */
  private String below(String length) {
    return "("
        + dice.pick(
                "0",
                "LENGTH - 1",
                "LENGTH / 2",
                "step * 1031 % LENGTH",
                "step * 1031 % LENGTH",
                "(int) (total >>> 40) % LENGTH")
            .replace("LENGTH", length)
        + ")";
  }

  private String swap() {
    Store one = stores.any(store -> !stores.like(store).isEmpty());
    return exchange(one.name(), dice.pick(stores.like(one)).name());
  }

  private String exchange(String one, String other) {
    String held = source.name("held");
    return "var %s = %s;\n%2$s = %s;\n%3$s = %1$s;".formatted(held, one, other);
  }

  private String poke(Store store) {
    return store.write(below(store.length()), "total + step");
  }

  private String probe() {
    Store store = stores.any();
    return store.read(below(store.length()));
  }

  private String branch() {
    return "if (mix(mix(1, %s), 0) < 0) {\n%s\n}"
        .formatted(probe(), dice.percent(50) ? swap() : poke(stores.any()));
  }

  private String copyOfACell() {
    Store store = stores.any();
    return store.write(below(store.length()), "mix(1, " + probe() + ")");
  }

  private String swapOfRows() {
    List<Store> all = stores.of(Shape.GRID);
    String one = "[" + below("height") + "]";
    String other = "[" + below("height") + "]";
    if (!stores.shareRows) {
      return exchange(dice.pick(all).name() + one, dice.pick(all).name() + other);
    }
    return String.join(
        "\n", all.stream().map(grid -> exchange(grid.name() + one, grid.name() + other)).toList());
  }

  private String sharingOfARow() {
    Store grid = dice.pick(stores.of(Shape.GRID));
    String row = "[" + below("height") + "]";
    Store holder = dice.percent(50) ? stores.of(Shape.ROW).get(0) : dice.pick(stores.like(grid));
    return "%s%s = %s%s;"
        .formatted(holder.name(), holder.shape() == Shape.GRID ? row : "", grid.name(), row);
  }

  private String replacementOfARow(Store grid) {
    String other = "%s[%s].clone()".formatted(grid.name(), below("height"));
    return "%s[%s] = %s;"
        .formatted(grid.name(), below("height"), dice.pick("new double[width]", other));
  }

  private String changeIn(Store records) {
    String list = records.name();
    String entry = "%s.get(%s)".formatted(list, below("count"));
    String row =
        stores.shareRows
            ? "%s[%s]".formatted(dice.pick(stores.of(Shape.GRID)).name(), below("height"))
            : "new double[] {step, 1, 2}";
    return dice.pick(
        entry + ".row()[step % 3] = step + 0.5;",
        "%s.set(%s, new Entry(step, %s, new Cell()));".formatted(list, below("count"), row),
        "Collections.swap(%s, %s, %s);".formatted(list, below("count"), below("count")),
        "%s.add(%1$s.remove(%s));".formatted(list, below("count")));
  }

  /** The length of a part that is at most half. */
  private String partOf(Store array) {
    return dice.pick("2", "Math.min(3000, %s / 2)", "%s / 2").formatted(array.length());
  }

  private Store likeOrSame(Store store) {
    return dice.reuse(stores.like(store), () -> store);
  }

  private String copy(Store array) {
    String half = "(" + array.length() + " / 2)";
    return "System.arraycopy(%s, %s, %s, %s, %s);"
        .formatted(likeOrSame(array).name(), below(half), array.name(), below(half), partOf(array));
  }

  private String fill(Store array) {
    String from = array.length() + " / 3";
    String part = dice.percent(25) ? "" : ", %s, %1$s + %s".formatted(from, partOf(array));
    return "Arrays.fill(%s%s, %s);".formatted(array.name(), part, array.narrowed("total + step"));
  }

  private String cloning(Store array) {
    return "%s = %s.clone();".formatted(array.name(), likeOrSame(array).name());
  }

  private String sort(Store array) {
    String part = dice.percent(30) ? "" : ", 1, 1 + " + partOf(array);
    return "Arrays.%s(%s%s);".formatted(dice.pick("sort", "parallelSort"), array.name(), part);
  }

  private String replacement(Store store) {
    // After a collection, the new data may lie where the old did.
    String drop = dice.percent(50) ? store.name() + " = null;\nSystem.gc();\n" : "";
    return "%s%s = %s;".formatted(drop, store.name(), store.fresh());
  }

  private String handOff(Store store) {
    return stores.capturing("trial.onAnotherThread(() -> {\n" + poke(store) + "\n});");
  }

  private static String hashOfElement(Store store) {
    return "mix(i, " + store.read("i") + ")";
  }

  private String sequential(Store store) {
    return folded("IntStream.range(0, " + store.length() + ")", hashOfElement(store), ".sum()");
  }

  private String parallel(String length, String value, String end) {
    return folded("trial.stream(IntStream.range(0, " + length + "))", value, end);
  }

  private String folded(String indices, String value, String end) {
    return stores.capturing(
        "total = mix(total, %s.mapToLong(i -> %s)%s);".formatted(indices, value, end));
  }

  private String untranslatable(Store store) {
    String write = dice.percent(50) ? store.write("i", "h") : "";
    String value =
        "{\nlong h = mix(System.nanoTime() == Long.MIN_VALUE ? 0 : i, %s);\n%s\nreturn h;\n}"
            .formatted(store.read("i"), write);
    return parallel(store.length(), value, ".sum()");
  }

  private String furtherKernel(Store store) {
    spareKernels--;
    String value = hashOfElement(store);
    if (dice.percent(35)) {
      String few = "Math.min(%s, %s)".formatted(dice.pick("3", "200"), store.length());
      return source.having("small stream", parallel(few, value, ".sum()"));
    }
    String element = store.read("((int) (v >>> 40) % " + store.length() + ")");
    String end =
        dice.pick(
            ".sorted().limit(50).map(v -> mix(v, %s)).sum()",
            ".filter(v -> v %% 16 == 0).boxed().collect(toList()).hashCode()",
            ".filter(v -> v %% 16 == 0).boxed().collect(groupingBy(v -> mix(v, %s) & 7, counting()))"
                + ".hashCode()");
    return source.having(
        "stream with a tail", parallel(store.length(), value, end.formatted(element)));
  }
}
