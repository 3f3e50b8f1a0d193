package dev.offload.fuzz;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The rules from which a {@link Snippet} is written. A rule is a name and a colon, then its
 * options: one on the same line, or several below, indented by two. Lines indented further continue
 * an option. The first option must not lead back to the rule. Options are Java, with these
 * additions:
 *
 * <ul>
 *   <li>{@code <(a ~ b)>} is a or b.
 *   <li>{@code #rule} is an option of that rule. {@code #=rule} is the same one all through the
 *       snippet.
 *   <li>{@code @name} is a name of this snippet's, and {@code @@name} one of this option's. If a
 *       rule is called {@code @name}, the first mention declares it: as a {@code member} of the
 *       program, or as an {@code input Type = value}, which is a static field with {@code field}. A
 *       further line, {@code watch value}, has what to compare after the call.
 *   <li>{@code $I} and the like are expressions, as in {@link Scope#fill}. {@code $BLOCK} is a
 *       block of statements, which needs the hash {@code h}. Neither may stand in a lambda.
 *   <li>{@code $(Ij)D} is a lambda from an int and a Long to a double. It may have side effects.
 *   <li>{@code $OBJECT} is a value of the snippet's {@link Kind}, {@code $TYPE} its type, and
 *       {@code $READ} a method that makes a long of one. {@code $ARRAY} is set-up code for n of
 *       them.
 *   <li>{@code $WHEN} is true where the program is to throw.
 * </ul>
 */
final class Grammar {
  private static final String COMMON =
      """
      int: <($I ~ ((int) (mix(h, $I) >> 9)) ~ ((int) (mix(h, 0) >> 40)))>
      long: <($J ~ mix(h, $J))>
      few: <((#int & 7) ~ (#int & 7) ~ (#int & 3) ~ 1 ~ 5)>
      many: <(#few ~ (#int & 15) ~ (#int & 31))>
      maybeBlock: <( ~  ~ $BLOCK)>
      @Item: member record @Item(int key, long weight) {}
      """;

  private static final Map<String, List<String>> RULES =
      parse(
          COMMON
              + LambdaRules.TEXT
              + StreamRules.TEXT
              + RandomRules.TEXT
              + AtomicRules.TEXT
              + RecursionRules.TEXT
              + TextRules.TEXT
              + CollectionRules.TEXT
              + MemoryRules.TEXT
              + FoldingRules.TEXT
              + ElementRules.TEXT
              + PipelineRules.TEXT);

  private Grammar() {}

  static boolean has(String rule) {
    return RULES.containsKey(rule);
  }

  static List<String> options(String rule) {
    return Objects.requireNonNull(RULES.get(rule), rule);
  }

  private static Map<String, List<String>> parse(String text) {
    Map<String, List<String>> rules = new HashMap<>();
    List<String> options = new ArrayList<>();
    for (String line : text.lines().filter(each -> !each.isBlank()).toList()) {
      if (line.startsWith("    ")) {
        int last = options.size() - 1;
        options.set(last, options.get(last) + "\n" + line.strip());
      } else if (line.startsWith("  ")) {
        options.add(line.strip());
      } else {
        int colon = line.indexOf(':');
        options = new ArrayList<>();
        if (rules.put(line.substring(0, colon), options) != null) {
          throw new IllegalStateException("a second rule: " + line);
        }
        if (colon + 1 < line.length()) {
          options.add(line.substring(colon + 1).strip());
        }
      }
    }
    return rules;
  }
}
