package dev.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonWriter;
import dev.offload.internal.bridge.NativeCommand;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URISyntaxException;
import java.util.Arrays;

/**
 * Where {@code java -jar} enters. The native library does the work, so this only reports what keeps
 * that from loading. It is compiled for Java 8, to say so on an old JDK too.
 */
final class CommandEntry {
  private static final String USAGE =
      "Usage: java -jar offload.jar devices|doctor [--json], or profile -- COMMAND\n"
          + "The native library, which has the full help, does not load; doctor says why.";

  private CommandEntry() {}

  public static void main(String[] words) throws IOException, URISyntaxException {
    String problem;
    String check = "library";
    try {
      problem = NativeCommand.load();
    } catch (UnsupportedClassVersionError e) {
      check = "jdk";
      problem =
          String.format(
              "Offload needs JDK 17 or later, and this is %s; install a newer one",
              System.getProperty("java.version"));
    }
    if (problem == null) {
      System.exit(NativeCommand.run(words));
    } else if (asksForReport(words)) {
      report(words, check, problem);
      System.exit(1);
    } else {
      boolean help = has(words, "--help") || has(words, "-h");
      (help ? System.out : System.err).println(USAGE);
      System.exit(help ? 0 : 2);
    }
  }

  private static boolean asksForReport(String[] words) {
    return String.join(" ", words)
        .matches("(?i)doctor( --json)*|devices( --json| --no-thresholds)*|(?s)profile .*-- .*");
  }

  /** In the form that the subcommand's report has. */
  private static void report(String[] words, String check, String problem) throws IOException {
    String line = problem.replaceAll("\\p{Cc}", "?");
    boolean doctor = words[0].equalsIgnoreCase("doctor");
    if (has(words, "--json") && !words[0].equalsIgnoreCase("profile")) {
      writeJson(doctor, check, problem);
    } else if (doctor) {
      System.out.printf("%-8s %-15s %s%n", "failed", check, line);
      System.out.printf("%-8s %-15s %s%n", "skipped", "all others", "need the native library");
    } else {
      System.err.println("offload: " + line);
    }
  }

  private static boolean has(String[] words, String word) {
    return Arrays.stream(words).anyMatch(word::equalsIgnoreCase);
  }

  private static void writeJson(boolean doctor, String check, String problem) throws IOException {
    Writer out = new OutputStreamWriter(System.out, UTF_8);
    JsonWriter json = new JsonWriter(out);
    json.setIndent("  ");
    json.beginObject();
    if (doctor) {
      json.name("ok").value(false).name("checks").beginArray().beginObject();
      json.name("check").value(check).name("device").nullValue();
      json.name("status").value("failed").name("detail").value(problem);
      json.endObject().endArray();
    } else {
      json.name("devices").beginArray().endArray().name("problem").value(problem);
    }
    json.endObject();
    out.append('\n').flush();
  }
}
