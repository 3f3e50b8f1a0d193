package dev.offload.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.gson.stream.JsonWriter;
import dev.offload.internal.config.Log;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One JSON object per line. Each line is one unbuffered write, so the file is complete however the
 * JVM ends. Trouble with the file ends the file, not the call.
 */
final class JsonLines {
  /** Writes the inside of an object. What is null is left out. */
  interface Fields {
    void write(JsonWriter json) throws IOException;
  }

  private final String setting;
  private final String path;
  private volatile @Nullable OutputStream out;

  /** The warning names {@code setting}. */
  JsonLines(String setting, String path) {
    this.setting = setting;
    this.path = path;
    try {
      // The standard streams are appended to, whatever the program has written there.
      if (!path.matches("/dev/(std(out|err)|fd/\\d+)")) {
        InputFiles.checkIsNone(new File(path));
      }
      synchronized (System.getProperties()) {
        // A pipe, or a link such as /dev/stdout, may hold what is not ours to erase.
        if (isFirstUseInThisJvm() && Files.isRegularFile(Path.of(path), NOFOLLOW_LINKS)) {
          new FileOutputStream(path).close();
        }
      }
      // Appending keeps lines whole beside another writer. A channel will not do, as an
      // interrupted caller would close it.
      out = new FileOutputStream(path, true);
    } catch (IOException | InvalidPathException | SecurityException e) {
      giveUp(e);
    }
  }

  /** Copies of the jar in other class loaders share nothing but the system properties. */
  private boolean isFirstUseInThisJvm() {
    return !path.equals(System.setProperty("offload.opened." + setting, path));
  }

  boolean isOpen() {
    return out != null;
  }

  synchronized void write(Fields fields) {
    OutputStream file = out;
    if (file == null) {
      return;
    }
    try {
      StringWriter line = new StringWriter();
      JsonWriter json = new JsonWriter(line);
      json.setSerializeNulls(false);
      fields.write(json.beginObject());
      json.endObject().close();
      file.write((line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      giveUp(e);
    }
  }

  private void giveUp(Exception cause) {
    out = null;
    Log.warn(setting + " cannot be written to " + path + ": " + cause.getMessage());
  }
}
