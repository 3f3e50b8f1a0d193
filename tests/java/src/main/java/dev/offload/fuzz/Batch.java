package dev.offload.fuzz;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import javax.tools.JavaCompiler;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles random programs into a folder, for {@link BatchRun}. Needs a JDK.
 *
 * <p>Usage: {@code Batch FOLDER FIRST_SEED COUNT}, or {@code Batch SEED} to print one program.
 * Seeds from 1000000 up give row programs, which have one index for each row of a grid and loops
 * inside. Seeds from 2000000 and 3000000 up give the two sorts again, with the constructs of each
 * {@link Family} in turn. Seeds from 4000000 up give {@link Pipelines}, and from 5000000 up {@link
 * Sequences}. Further runs add to the folder.
 *
 * <p>The programs use what the running JDK has, or what an older one has with {@code -Drelease=N}.
 */
public final class Batch {
  private static final int PROGRAMS_AT_ONCE = 250;
  private static final int RELEASE = Integer.getInteger("release", Runtime.version().feature());

  private static final class SourceFile extends SimpleJavaFileObject {
    private final String text;

    SourceFile(long seed) {
      super(URI.create("string:///" + Source.className(seed) + ".java"), Kind.SOURCE);
      text = Source.of(seed, RELEASE);
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }
  }

  private Batch() {}

  public static void main(String[] args) throws IOException {
    if (args.length == 1) {
      System.out.print(Source.of(Long.parseUnsignedLong(args[0]), RELEASE));
      return;
    }
    if (args.length != 3) {
      throw new IllegalArgumentException("usage: Batch FOLDER FIRST_SEED COUNT, or Batch SEED");
    }
    Path folder = Files.createDirectories(Path.of(args[0]));
    long first = Long.parseUnsignedLong(args[1]);
    long end = first + Integer.parseUnsignedInt(args[2]);
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    List<String> options =
        List.of(
            "--release",
            String.valueOf(RELEASE),
            "-proc:none",
            "-nowarn",
            "-Xlint:none",
            "-XDsuppressNotes",
            "-d",
            folder.toString());
    for (long from = first; from < end; from += PROGRAMS_AT_ONCE) {
      List<SourceFile> files =
          LongStream.range(from, Math.min(end, from + PROGRAMS_AT_ONCE))
              .mapToObj(SourceFile::new)
              .toList();
      for (SourceFile file : files) {
        Files.writeString(folder.resolve(file.getName().substring(1)), file.text);
      }
      if (!javac.getTask(null, null, null, options, null, files).call()) {
        throw new IllegalStateException("a generated program does not compile");
      }
    }
  }
}
