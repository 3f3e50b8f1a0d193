package dev.offload.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offload.internal.config.Log;
import dev.offload.internal.config.PropertyReader;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The subcommands that the native library shares with the {@code offload} command. */
public final class NativeCommand {
  private static final int EXIT_USAGE = 2;

  private NativeCommand() {}

  /** Loads the library. Returns the cause and the cure if that fails, and else null. */
  public static @Nullable String load() {
    Problem problem = Engine.loadWithoutWarning();
    return problem == null ? null : problem.detail();
  }

  /** Runs a subcommand for this JVM, and returns its exit code. */
  public static int run(String[] words) throws URISyntaxException {
    URL jar = NativeCommand.class.getProtectionDomain().getCodeSource().getLocation();
    if (Arrays.stream(words).anyMatch(PropertyReader::isGarbled)) {
      Log.warnWithoutLogger("an argument is not " + PropertyReader.GARBLED_CURE);
      return EXIT_USAGE;
    }
    return run(
        inUtf8(Arrays.stream(words)),
        inUtf8(
            System.getProperties().stringPropertyNames().stream()
                .map(name -> name + "=" + System.getProperty(name))),
        jar.toURI().getPath().getBytes(UTF_8));
  }

  private static native int run(byte[][] words, byte[][] properties, byte[] jar);

  private static byte[][] inUtf8(Stream<String> texts) {
    return texts.map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
  }
}
