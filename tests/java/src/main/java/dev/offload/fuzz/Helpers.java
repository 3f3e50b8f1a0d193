package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Moves marked statements into methods of their own, which take the variables that they use. */
final class Helpers {
  private static final Pattern INNERMOST = Pattern.compile("#<([^#]*)#>");
  private static final Pattern DECLARATION =
      Pattern.compile(
          "\\b(boolean|byte|short|char|int|long|float|double|Cell)((?:\\[])*) (\\w+) =");

  private Helpers() {}

  static String mark(String statements) {
    return "#<" + statements + "#>";
  }

  /** Returns the lambda's body with calls in place of the marks. */
  static String extract(Source source, String modifiers, String body) {
    Matcher marked = INNERMOST.matcher(body);
    if (!marked.find()) {
      return body;
    }
    String statements = marked.group(1);
    String before = body.substring(0, marked.start());
    Map<String, String> types = declaredIn("int i = " + source.setUp + before);
    types.keySet().removeAll(declaredIn(statements).keySet());
    types
        .keySet()
        .removeIf(name -> !Pattern.compile("\\b" + name + "\\b").matcher(statements).find());
    String method = source.name("m");
    String parameters =
        types.keySet().stream().map(name -> types.get(name) + " " + name).collect(joining(", "));
    source.members.append(
        "%svoid %s(%s) {\n%s}\n".formatted(modifiers, method, parameters, statements));
    String call = "%s(%s);\n".formatted(method, String.join(", ", types.keySet()));
    return extract(source, modifiers, before + call + body.substring(marked.end()).stripLeading());
  }

  private static Map<String, String> declaredIn(String code) {
    Map<String, String> types = new LinkedHashMap<>();
    DECLARATION
        .matcher(code)
        .results()
        .forEach(found -> types.put(found.group(3), found.group(1) + found.group(2)));
    return types;
  }
}
