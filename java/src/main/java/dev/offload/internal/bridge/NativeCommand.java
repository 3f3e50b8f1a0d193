package dev.offload.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The subcommands that the native library shares with the {@code offload} command. */
public final class NativeCommand {
  private NativeCommand() {}

  /** Loads the library. Returns the cause and the cure if that fails, and else null. */
  public static @Nullable String load() {
    Problem problem = Engine.loadWithoutWarning();
    return problem == null ? null : problem.detail();
  }

  /** Runs a subcommand for this JVM, and returns its exit code. */
  public static int run(String[] words) {
    return run(
        inUtf8(Arrays.stream(words)),
        inUtf8(
            System.getProperties().stringPropertyNames().stream()
                .map(name -> name + "=" + System.getProperty(name))));
  }

  private static native int run(byte[][] words, byte[][] properties);

  private static byte[][] inUtf8(Stream<String> texts) {
    return texts.map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
  }
}
