package dev.offload.internal.bridge;

import dev.offload.Reason;
import dev.offload.internal.config.PropertyReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Finds and loads the native library. The only Java code that knows about platforms. */
final class NativeLibrary {
  private static final String FOLDER = "dev/offload/linux-x86_64/";
  private static final String RESOURCE = FOLDER + "liboffload-jni.so";

  private NativeLibrary() {}

  /** Loads the library at {@code path}, or else the jar's own. Returns null on success. */
  static @Nullable Problem load(@Nullable String path) {
    try {
      return path == null ? loadFromJar() : loadFile(path);
    } catch (IllegalCallerException | SecurityException e) {
      Module module = NativeLibrary.class.getModule();
      return new Problem(
          Reason.NO_LIBRARY,
          "the JVM denies native access (%s); add --enable-native-access=%s"
              .formatted(e.getMessage(), module.isNamed() ? module.getName() : "ALL-UNNAMED"));
    }
  }

  /** For the native library. Returns null unless a jar carries this file of NVRTC's. */
  static @Nullable PackedFile openPacked(String name) throws IOException {
    // Unlike the class, its loader looks beyond the module, where the plain jar may hide the other.
    ClassLoader loader = NativeLibrary.class.getClassLoader();
    String resource = FOLDER + "nvrtc/" + name + ".gz";
    InputStream gzip =
        loader == null
            ? ClassLoader.getSystemResourceAsStream(resource)
            : loader.getResourceAsStream(resource);
    return gzip == null ? null : new PackedFile(gzip);
  }

  private static @Nullable Problem loadFile(String path) {
    try {
      loadFileOrCopy(Path.of(path).toAbsolutePath());
      return null;
    } catch (IOException | LinkageError | InvalidPathException e) {
      return new Problem(
          Reason.NO_LIBRARY,
          "gpu.library could not be loaded (%s); name a library of this version, or unset it"
              .formatted(e));
    }
  }

  /** The JVM gives a file to one class loader only, and tells the others so in words alone. */
  private static void loadFileOrCopy(Path file) throws IOException {
    try {
      System.load(file.toString());
    } catch (UnsatisfiedLinkError e) {
      if (!String.valueOf(e.getMessage()).endsWith("in another classloader")) {
        throw e;
      }
      try (InputStream library = Files.newInputStream(file)) {
        loadCopy(library);
      }
    }
  }

  private static @Nullable Problem loadFromJar() {
    String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    if (!platform.equals("Linux on amd64")) {
      return new Problem(
          Reason.UNSUPPORTED_PLATFORM, "the GPU path needs Linux on x86-64; this is " + platform);
    }
    String folder = System.getProperty("java.io.tmpdir", "");
    if (PropertyReader.isGarbled(folder)) {
      return new Problem(
          Reason.NO_LIBRARY,
          "java.io.tmpdir is \"%s\"; expected %s".formatted(folder, PropertyReader.GARBLED_CURE));
    }
    try (InputStream library = NativeLibrary.class.getResourceAsStream("/" + RESOURCE)) {
      if (library == null) {
        return new Problem(
            Reason.NO_LIBRARY,
            RESOURCE + " is not in the jar; keep it when repackaging, or set gpu.library");
      }
      loadCopy(library);
      return null;
    } catch (IOException | LinkageError | InvalidPathException e) {
      return new Problem(
          Reason.NO_LIBRARY,
          ("the native library could not be loaded from %s (%s); point java.io.tmpdir at a"
                  + " writable folder that allows execution, or set gpu.library")
              .formatted(folder, e));
    }
  }

  /** A file of its own lets any number of JVMs and class loaders do this at once. */
  private static void loadCopy(InputStream library) throws IOException {
    Path file = Files.createTempFile("liboffload-jni-", ".so");
    try {
      // A load that begins among the shutdown hooks may be cut off.
      file.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.WRITE)) {
        library.transferTo(out);
      }
      System.load(file.toAbsolutePath().toString());
    } catch (IllegalStateException hooksHaveEnded) {
      throw new IOException(hooksHaveEnded);
    } finally {
      Files.deleteIfExists(file);
    }
  }
}
