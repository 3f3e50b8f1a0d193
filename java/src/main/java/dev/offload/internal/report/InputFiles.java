package dev.offload.internal.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Keeps a trace from replacing a file that the program may need. */
final class InputFiles {
  private static final String START_OF_TRACE = "{\"op\":";
  private static final int BYTES_READ = 4096;

  private InputFiles() {}

  /** Throws with the cause if the file is code, or is named on the JVM's command line. */
  static void checkIsNone(File file) throws IOException {
    if (!file.isFile() || file.length() == 0 || !file.canRead()) {
      return;
    }
    String start;
    try (InputStream in = new FileInputStream(file)) {
      start = new String(in.readNBytes(BYTES_READ), ISO_8859_1);
    }
    if (start.startsWith(START_OF_TRACE)) {
      return;
    } else if (start.contains("\0") || start.startsWith("#!")) {
      throw new IOException("it is a jar, a script or a binary file; name another");
    }
    for (String word : commandLine()) {
      if (!word.startsWith("-Dgpu.trace=") && names(word, file)) {
        throw new IOException("it is an input of this program; name another file");
      }
    }
  }

  /** As it was typed, and as the launcher has it once it has read its argument files. */
  private static List<String> commandLine() {
    List<String> words =
        new ArrayList<>(List.of(System.getProperty("sun.java.command", "").split(" ", -1)));
    words.addAll(List.of(ProcessHandle.current().info().arguments().orElse(new String[0])));
    return words;
  }

  private static boolean names(String word, File file) throws IOException {
    for (String path : List.of(word, word.replaceFirst("^(@|[^=]*=)", ""))) {
      File named = new File(path);
      if (named.isFile() && Files.isSameFile(named.toPath(), file.toPath())) {
        return true;
      }
    }
    return false;
  }
}
