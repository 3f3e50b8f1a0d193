package dev.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One JSON object per line. Each line is one unbuffered write, so the file is complete however the
 * JVM ends. Trouble with the file ends the trace, not the call.
 */
final class TraceFile {
  private final String path;
  private @Nullable OutputStream out;

  TraceFile(String path) {
    this.path = path;
    try {
      // A pipe, or a link such as /dev/stdout, may hold what is not ours to erase.
      if (Files.isRegularFile(Path.of(path), LinkOption.NOFOLLOW_LINKS)) {
        new FileOutputStream(path).close();
      }
      // Appending keeps lines whole beside another writer. A channel will not do, as an
      // interrupted caller would close it.
      out = new FileOutputStream(path, true);
    } catch (IOException | InvalidPathException | SecurityException e) {
      giveUp(e);
    }
  }

  /** What is null is left out: a sort has no {@code translated}. */
  synchronized void write(
      Decision decision,
      String site,
      double millis,
      @Nullable Boolean translated,
      @Nullable String source) {
    if (out == null) {
      return;
    }
    try {
      StringWriter line = new StringWriter();
      JsonWriter json = new JsonWriter(line);
      json.setSerializeNulls(false);
      json.beginObject()
          .name("op")
          .value(decision.operation())
          .name("n")
          .value(decision.elementCount())
          .name("site")
          .value(site)
          .name("ran")
          .value(decision.side())
          .name("reason")
          .value(decision.reason().code())
          .name("detail")
          .value(decision.detail())
          .name("ms")
          .value(millis)
          .name("translated")
          .value(translated)
          .name("source")
          .value(source)
          .endObject()
          .close();
      out.write((line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      giveUp(e);
    }
  }

  private void giveUp(Exception cause) {
    out = null;
    Log.warn("gpu.trace cannot be written to " + path + ": " + cause.getMessage());
  }
}
