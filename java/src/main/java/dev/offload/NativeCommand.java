package dev.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What the native library shares with the {@code offload} command. It must have been loaded. */
final class NativeCommand {
  private NativeCommand() {}

  /** Loads the library. Returns the cause and the cure if that fails, and else null. */
  static @Nullable String load() {
    Problem problem = Engine.loadWithoutWarning();
    return problem == null ? null : problem.detail();
  }

  /** Runs a subcommand for this JVM, and returns its exit code. */
  static int run(String[] words) {
    Settings settings = Settings.CURRENT;
    return run(
        Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new),
        property("java.version"),
        property("java.home"),
        property("java.io.tmpdir"),
        settings.cache == null ? null : settings.cache.getBytes(UTF_8),
        settings.library == null);
  }

  private static native int run(
      byte[][] words,
      byte[] version,
      byte[] home,
      byte[] tempFolder,
      byte @Nullable [] kernelCache,
      boolean unpacksLibrary);

  private static byte[] property(String name) {
    return System.getProperty(name).getBytes(UTF_8);
  }

  /** Returns a JSON array, with an object for each card. */
  static native String devices();

  /** Starts the card, and returns a count or {@link NativeRuntime#NEVER} for each descriptor. */
  static native int[] measureThresholds(int device, boolean vectorisedJdk, byte[] types);
}
