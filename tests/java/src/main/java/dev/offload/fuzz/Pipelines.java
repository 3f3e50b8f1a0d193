package dev.offload.fuzz;

import static dev.offload.fuzz.Streamed.BOXED_INT;
import static dev.offload.fuzz.Streamed.DOUBLE;
import static dev.offload.fuzz.Streamed.ENTRY;
import static dev.offload.fuzz.Streamed.INT;
import static dev.offload.fuzz.Streamed.ITEM;
import static dev.offload.fuzz.Streamed.LONG;
import static dev.offload.fuzz.Streamed.OBJECTS;
import static dev.offload.fuzz.Streamed.PRIMITIVES;
import static dev.offload.fuzz.Streamed.TAG;
import static dev.offload.fuzz.Streamed.TEXT;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a whole pipeline: a source, steps and a terminal. One that may stop early has no effects
 * and does not throw, as Java leaves open which elements it meets.
 */
final class Pipelines {
  private static final Pattern CALL = Pattern.compile("(\\w+)\\(");
  private static final Set<String> OPERATIONS =
      Stream.of(Stream.class, IntStream.class, Collectors.class)
          .flatMap(type -> Stream.of(type.getDeclaredMethods()))
          .map(java.lang.reflect.Method::getName)
          .collect(Collectors.toSet());

  private final Source source;
  private final Dice dice;
  private final Functions functions;

  /** Without an order, Java leaves open what a slice, distinct or findFirst gives. */
  private boolean isOrdered = true;

  /** One flatMap keeps the results small enough to compare quickly. */
  private boolean isFlattened;

  private Pipelines(Source source, boolean stopsEarly, boolean faulty) {
    this.source = source;
    this.dice = source.dice;
    this.functions = new Functions(source, !stopsEarly, faulty);
  }

  /** Returns null if the pipeline was to throw, but has no place for that. */
  static String write(Source source, boolean stopsEarly, boolean faulty) {
    Pipelines pipelines = new Pipelines(source, stopsEarly, faulty);
    String text = pipelines.write();
    return pipelines.functions.needFault ? null : text;
  }

  private String write() {
    source.setUp.append("int count = trial.elements();\nint n = trial.size;\n");
    String start = dice.either(7, this::objects).or(3, this::numbers).roll();
    StringBuilder steps = new StringBuilder(maySlice() && dice.percent(20) ? put("#slice") : "");
    // With no function of the user's at its start, a stream has no work for a kernel.
    boolean isBare = functions.mayStore() && dice.percent(30);
    if (!isBare) {
      steps.append(stepWithFunction());
      dice.several(0, 3, this::step).forEach(steps::append);
    }
    String end = isBare ? forEach(effect()) : terminal();
    return "var start = %s;\ntrial.noteInputs();\nvar s = trial.stream(start)%s;\n%s\n"
        .formatted(start, steps, end);
  }

  private String numbers() {
    functions.type = dice.pick(PRIMITIVES);
    if (dice.percent(55)) {
      functions.type = INT;
      functions.ownIndex = "e";
      return from("sourceOfIndices");
    }
    return from("sourceOf" + functions.type.title);
  }

  private String objects() {
    Streamed type = dice.percent(35) ? ITEM : dice.pick(OBJECTS);
    String values = "Arrays.copyOf(#allOf%s, count)".formatted(type.title);
    boolean repeats = dice.percent(35);
    boolean nulls = dice.percent(25);
    values = repeats ? "trial.withRepeats(" + values + ")" : values;
    values = nulls ? "trial.withNulls(" + values + ")" : values;
    String declaration = "%s[] values = trial.watch(\"values\", %s);\n";
    source.setUp.append(functions.outline(declaration.formatted(type.javaName, values)));
    functions.type = type;
    functions.mayBeNull = nulls;
    functions.ownIndex = type == ITEM && !repeats ? "e.id" : null;
    return dice.either(8, () -> collection("sourceOfAny"))
        .or(3, () -> "Arrays.stream(values" + dice.pick(")", ", count / 4, count)"))
        .orIf(!nulls, 4, () -> collection("sourceWithoutNulls"))
        .orIf(type.hasEquals(), 1, () -> collection("sourceOfEquals"))
        .orIf(type.hasNaturalOrder() && !nulls, 1, () -> collection("sourceOfComparables"))
        .orIf(type.hasEquals(), 2, this::unordered)
        .orIf(type == ITEM && !nulls, 1, this::entries)
        .orIf(type == BOXED_INT, 2, () -> from("sourceOfKeys"))
        .roll();
  }

  private String unordered() {
    isOrdered = false;
    return collection("sourceWithoutOrder");
  }

  private String entries() {
    functions.type = ENTRY;
    functions.ownIndex = "e.getKey()";
    return collection("sourceOfEntries");
  }

  private String collection(String rule) {
    return "trial.watch(\"source\", %s).stream()".formatted(from(rule));
  }

  private String from(String rule) {
    source.features.add(rule);
    return functions.outline("#" + rule);
  }

  private boolean maySlice() {
    return isOrdered && !functions.getAll;
  }

  private String stepWithFunction() {
    return dice.either(7, () -> map(dice.pick(OBJECTS)))
        .or(2, () -> map(dice.pick(PRIMITIVES)))
        .or(4, () -> call("filter", functions.giving("Test", false, true)))
        .orIf(functions.mayBeNull, 6, this::withoutNulls)
        .orIf(functions.getAll, 1, () -> put(".peek(" + effect() + ")"))
        .orIf(functions.mayStore() && functions.type == ITEM, 2, this::tagged)
        .orIf(!isFlattened, 3, this::flatMap)
        .roll();
  }

  private String step() {
    Streamed type = functions.type;
    return dice.either(20, this::stepWithFunction)
        .orIf(type.isPrimitive(), 5, this::boxed)
        .or(2, this::sorted)
        .orIf(isOrdered && type.hasEquals(), 2, () -> put(".distinct()"))
        .orIf(maySlice(), 7, () -> put("#slice"))
        .or(1, this::stepOfJvm)
        .roll();
  }

  private String stepOfJvm() {
    source.features.add("stepOfJvm");
    return put("#stepOfJvm");
  }

  private String map(Streamed result) {
    boolean orNull = !result.isPrimitive() && dice.percent(25);
    String function = functions.giving(result.title, orNull, true);
    String name = functions.type.isPrimitive() && !result.isPrimitive() ? "mapToObj" : "map";
    return changeTo(result, orNull, name, function);
  }

  private String flatMap() {
    isFlattened = true;
    Streamed result =
        functions.type.isPrimitive()
            ? functions.type
            : dice.pick(List.of(ITEM, ITEM, ITEM, TAG, TEXT, BOXED_INT, INT, INT, LONG, DOUBLE));
    String function = functions.giving(result.title + "Stream", dice.percent(15), true);
    return changeTo(result, false, "flatMap", function);
  }

  /** Each new element still has an item to itself. */
  private String tagged() {
    String function = functions.lambda("return new Tag(#few, #anyText, e);", true);
    String step = changeTo(TAG, false, "map", function);
    functions.ownIndex = "e.item().id";
    return step;
  }

  private String changeTo(Streamed result, boolean orNull, String name, String function) {
    String suffix = result.isPrimitive() && result != functions.type ? "To" + result.title : "";
    String step = call(name + suffix, function);
    functions.type = result;
    functions.mayBeNull = orNull;
    functions.ownIndex = null;
    return result.isPrimitive()
        ? step
        : step.replaceFirst("\\.", functions.outline(".<" + result.javaName + ">"));
  }

  private String boxed() {
    functions.type = functions.type.boxed();
    return put(".boxed()");
  }

  private String sorted() {
    Streamed type = functions.type;
    boolean natural = type.hasNaturalOrder() && !functions.mayBeNull && dice.percent(40);
    return put(type.isPrimitive() || natural ? ".sorted()" : ".sorted(#ranking)");
  }

  private String withoutNulls() {
    functions.mayBeNull = false;
    return put(dice.pick(".filter(Objects::nonNull)", ".filter(e -> e != null)"));
  }

  private String effect() {
    if (!functions.mayStore()) {
      return "${tally}";
    }
    return functions.type == ITEM ? "${storesInItem}" : "${stores}";
  }

  private String forEach(String action) {
    return put("s.forEach(" + action + ");\nreturn null;");
  }

  private String terminal() {
    Streamed type = functions.type;
    boolean getAll = functions.getAll;
    boolean ofObjects = !type.isPrimitive();
    String ofType = "endOf" + type.title;
    return dice.either(ofObjects ? 8 : 1, () -> put(ofObjects ? "#endWithNulls" : "#endOfNumbers"))
        .orIf(!ofObjects, 8, () -> put("return s" + Calls.terminal(source, type) + ";"))
        .orIf(ofObjects, 16, () -> needingObjects("#endWithoutNulls"))
        .orIf(ofObjects && Grammar.has(ofType), 2, () -> needingObjects("#" + ofType))
        .orIf(!getAll, 16, () -> needingObjects("#endOfSearch"))
        .orIf(maySlice(), 7, () -> needingObjects("#endOfOrderedSearch"))
        .orIf(getAll, 1, () -> put("#endOfVainSearch"))
        .orIf(getAll, functions.mayStore() ? 25 : 2, () -> forEach(effect()))
        .orIf(functions.mayStore(), 3, () -> forEach("${put}"))
        .orIf(getAll && isOrdered, 1, () -> put("#endInOrder"))
        .orIf(ofObjects && functions.needFault, 15, this::throwingTerminal)
        .roll();
  }

  private String throwingTerminal() {
    functions.needFault = false;
    return needingObjects("#endOfFault");
  }

  private String needingObjects(String terminal) {
    return (functions.mayBeNull ? "s = s" + withoutNulls() + ";\n" : "") + put(terminal);
  }

  private String call(String name, String function) {
    source.features.add(name);
    return "." + name + "(" + function + ")";
  }

  private String put(String template) {
    String outline = functions.outline(template);
    CALL.matcher(outline)
        .results()
        .map(call -> call.group(1))
        .filter(OPERATIONS::contains)
        .forEach(source.features::add);
    return functions.fill(outline);
  }
}
