package dev.offload.fuzz;

import java.util.ArrayList;
import java.util.List;

/** A program in the making: its members, the code that builds its inputs, and what is reusable. */
final class Source {
  /** Keeps a kernel quick to compile, and a failure small enough to read. */
  private static final int MOST_CHARACTERS = 7000;

  private static final int LEAST_CHARACTERS = 1200;
  private static final int MOST_CALLED_CHARACTERS = 8000;
  private static final long FIRST_ROW_SEED = 1_000_000;

  final Dice dice;
  final String className;
  final Inputs inputs = new Inputs(this);
  final CallTree calls = new CallTree();
  final List<Kind> kinds = new ArrayList<>();
  final List<Method> helpers = new ArrayList<>();
  final StringBuilder members = new StringBuilder();
  final StringBuilder setUp = new StringBuilder();

  /** There is at most one place that throws, since a parallel stream may report any of several. */
  boolean needsFault;

  /** Functions are composed at most once, or the JDK's code for that could call itself. */
  boolean hasComposed;

  /** How many more kinds may be made. */
  int spareKinds;

  private int names;

  private Source(String className, Dice dice, boolean needsFault, int kinds) {
    this.className = className;
    this.dice = dice;
    this.needsFault = needsFault;
    this.spareKinds = kinds;
  }

  static String className(long seed) {
    return "P" + seed;
  }

  static boolean isRowProgram(long seed) {
    return seed >= FIRST_ROW_SEED;
  }

  /** Returns the text of the program with this seed. */
  static String of(long seed) {
    Dice dice = new Dice(seed);
    if (isRowProgram(seed)) {
      Source source = new Source(className(seed), dice, false, 0);
      return indent(source.around(Rows.write(source)));
    }
    // Chosen once, so that the limit on size does not favour the simplest programs.
    boolean faulty = dice.percent(15);
    int kinds = dice.between(0, 4);
    while (true) {
      Source source = new Source(className(seed), dice, faulty, kinds);
      String call = Calls.write(source);
      // Little of the set-up ends up in the kernel.
      int size = source.members.length() + call.length() + source.setUp.length() / 4;
      if (size >= LEAST_CHARACTERS
          && size <= MOST_CHARACTERS
          && source.calls.called <= MOST_CALLED_CHARACTERS
          && !source.needsFault) {
        source.setUp.insert(0, "int n = trial.size;\n");
        return indent(source.around(call));
      }
    }
  }

  String name(String prefix) {
    return prefix + ++names;
  }

  private String around(String call) {
    return """
    import static dev.offload.fuzz.Library.*;
    import dev.offload.fuzz.*;
    import java.util.*;
    import java.util.function.*;
    import java.util.stream.*;

    public class %s implements Program {
    %spublic Object run(Trial trial) {
    %s%s}
    }
    """
        .formatted(className, members, setUp, call);
  }

  private static String indent(String text) {
    StringBuilder indented = new StringBuilder();
    int depth = 0;
    for (String line : text.lines().toList()) {
      depth -= line.startsWith("}") ? 1 : 0;
      indented.append("  ".repeat(depth)).append(line).append('\n');
      depth += line.endsWith("{") ? 1 : 0;
    }
    return indented.toString();
  }
}
