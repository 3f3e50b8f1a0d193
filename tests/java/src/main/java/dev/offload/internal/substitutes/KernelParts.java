package dev.offload.internal.substitutes;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Runs the kernels' self-tests with no kernel, for tests in other packages. */
public final class KernelParts {
  private static final String SUBSTITUTES = "dev/offload/internal/substitutes/";

  private KernelParts() {}

  /** Asks about every class as the compiler would. The library must be loaded. */
  public static Set<String> failing(Path jar) throws IOException {
    boolean hasSegments = Runtime.version().feature() >= 22;
    try (ZipFile classes = new ZipFile(jar.toFile())) {
      Stream<String> substitutes =
          classes.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.startsWith(SUBSTITUTES))
              .map(name -> name.replace(".class", ""))
              .filter(name -> hasSegments || !name.matches(".*/(Segments|Slice)"));
      Stream<String> ofJdk =
          Stream.of(
              "jdk/internal/misc/Unsafe", "java/lang/runtime/ObjectMethods", "java/util/HashMap");
      return Stream.concat(ofJdk, substitutes)
          .map(KernelSelfTests::failedFeature)
          .filter(Objects::nonNull)
          .collect(Collectors.toSet());
    }
  }
}
