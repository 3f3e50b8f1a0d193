package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A program in the making: its members, the code that builds its inputs, and what is reusable. */
final class Source {
  /** Keeps a kernel quick to compile, and a failure small enough to read. */
  private static final int MOST_CHARACTERS = 7000;

  private static final int LEAST_CHARACTERS = 1200;
  private static final int MOST_CALLED_CHARACTERS = 8000;
  private static final int MOST_PIPELINE_CHARACTERS = 4000;
  private static final int CHARACTERS_FOR_A_FAMILY = 1000;

  /**
   * The seeds in each range: plain programs, row programs, both again with families, pipelines,
   * then sequences.
   */
  private static final long SEEDS = 1_000_000;

  final Dice dice;
  final String className;
  final Inputs inputs = new Inputs(this);
  final CallTree calls = new CallTree();
  final List<Kind> kinds = new ArrayList<>();
  final List<Method> helpers = new ArrayList<>();
  final StringBuilder members = new StringBuilder();
  final StringBuilder setUp = new StringBuilder();

  /** Those that the program is to have, the main one first. */
  final List<Family> families;

  final Set<Family> covered = EnumSet.noneOf(Family.class);

  /** What a pipeline or a sequence has, for the counts of a run. */
  final Set<String> features = new TreeSet<>();

  /** How many more snippets may be written. */
  int spareSnippets;

  /** There is at most one place that throws, since a parallel stream may report any of several. */
  boolean needsFault;

  /** Functions are composed at most once, or the JDK's code for that could call itself. */
  boolean hasComposed;

  /** How many more kinds may be made. */
  int spareKinds;

  private int names;

  private Source(
      String className, Dice dice, boolean needsFault, int kinds, List<Family> families) {
    this.className = className;
    this.dice = dice;
    this.needsFault = needsFault;
    this.spareKinds = kinds;
    this.families = families;
    this.spareSnippets = families.isEmpty() ? 0 : families.size() + 1;
  }

  static String className(long seed) {
    return "P" + seed;
  }

  static boolean isRowProgram(long seed) {
    return seed / SEEDS % 2 == 1 && !isSequence(seed);
  }

  static boolean isPipeline(long seed) {
    return seed / SEEDS == 4;
  }

  static boolean isSequence(long seed) {
    return seed / SEEDS == 5;
  }

  /** Returns the text of the program with this seed, for this release of Java. */
  static String of(long seed, int release) {
    Dice dice = new Dice(seed);
    if (isPipeline(seed)) {
      return pipeline(seed, dice);
    }
    if (isSequence(seed)) {
      Source source = new Source(className(seed), dice, false, 0, List.of());
      return indent(source.around(Sequences.write(source, seed % 2 == 0)));
    }
    List<Family> families = families(seed, dice, Family.in(release));
    if (isRowProgram(seed)) {
      Source source = new Source(className(seed), dice, false, 0, families);
      return indent(source.around(Rows.write(source)));
    }
    // Chosen once, so that the limit on size does not favour the simplest programs.
    boolean faulty = dice.percent(15);
    int kinds = dice.between(0, 4);
    while (true) {
      Source source = new Source(className(seed), dice, faulty, kinds, families);
      String call = Calls.write(source);
      // Little of the set-up ends up in the kernel.
      int size = source.members.length() + call.length() + source.setUp.length() / 4;
      if (size >= LEAST_CHARACTERS
          && size <= MOST_CHARACTERS + CHARACTERS_FOR_A_FAMILY * families.size()
          && source.covered.containsAll(families)
          && source.calls.called <= MOST_CALLED_CHARACTERS
          && !source.needsFault) {
        source.setUp.insert(0, "int n = trial.size;\n");
        return indent(source.around(call));
      }
    }
  }

  private static String pipeline(long seed, Dice dice) {
    // They take turns, so that a short run of seeds has all three.
    boolean faulty = seed % 10 == 0;
    boolean stopsEarly = seed % 10 % 3 == 2;
    while (true) {
      Source source = new Source(className(seed), dice, false, dice.between(0, 2), List.of());
      String call = Pipelines.write(source, stopsEarly, faulty);
      if (call != null
          && source.members.length() + call.length() + source.calls.called
              <= MOST_PIPELINE_CHARACTERS) {
        return indent(source.around(call));
      }
    }
  }

  /** The main ones take turns, so that a short run of seeds has them all. */
  private static List<Family> families(long seed, Dice dice, List<Family> all) {
    if (seed < 2 * SEEDS) {
      return List.of();
    }
    List<Family> families = new ArrayList<>(List.of(all.get((int) (seed % SEEDS % all.size()))));
    families.addAll(dice.several(0, isRowProgram(seed) ? 1 : 2, () -> dice.pick(all)));
    return families.stream().distinct().toList();
  }

  String name(String prefix) {
    return prefix + ++names;
  }

  /** Notes a feature, and returns its code. */
  String having(String feature, String code) {
    features.add(feature);
    return code;
  }

  private String around(String call) {
    return """
    import static dev.offload.fuzz.Library.*;
    import static java.util.Comparator.*;
    import static java.util.stream.Collectors.*;
    import dev.offload.fuzz.*;
    import dev.offload.fuzz.Items.*;
    import java.awt.image.BufferedImage;
    %simport java.math.BigDecimal;
    import java.nio.*;
    import java.util.*;
    import java.util.concurrent.ThreadLocalRandom;
    import java.util.concurrent.atomic.*;
    import java.util.function.*;
    import java.util.logging.*;
    import java.util.stream.*;

    public class %s implements Program {
    %spublic Object run(Trial trial) {
    %s%s}
    public List<String> families() { return List.of(%s); }
    }
    """
        .formatted(
            families.contains(Family.SEGMENTS) ? "import java.lang.foreign.*;\n" : "",
            className,
            members,
            setUp,
            call,
            Stream.concat(covered.stream().map(Family::rule), features.stream())
                .map(name -> '"' + name + '"')
                .collect(joining(", ")));
  }

  private static String indent(String text) {
    StringBuilder indented = new StringBuilder();
    int depth = 0;
    for (String line : text.lines().toList()) {
      depth -= line.startsWith("}") ? 1 : 0;
      indented.append("  ".repeat(Math.max(0, depth))).append(line).append('\n');
      depth += line.endsWith("{") ? 1 : 0;
    }
    return indented.toString();
  }
}
