package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import app.CheckedApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The temp folder, the kernel cache and the trace, wherever they are put. */
class FoldersTest extends AgentFixture {
  private static final String ODD = "мои файлы";

  private ChildJvm unpacking(Backend backend) throws IOException {
    return new ChildJvm()
        .using(backend.selfContainedJar(folder))
        .with("--enable-native-access=ALL-UNNAMED", "-Dgpu.enforce=all");
  }

  private static void assertBothRun(String reason) {
    assertEquals(reason + " " + reason, new CheckedApp().get());
  }

  private static List<Path> filesUnder(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void aMissingTempFolderIsNamed() throws Exception {
    ChildJvm jvm = new ChildJvm().with("-Djava.io.tmpdir=" + folder.resolve("missing"));
    UnavailableTest.assertFallsBack(jvm, Reason.NO_LIBRARY, "java.io.tmpdir");
    assertEquals(List.of(), List.of(folder.toFile().list()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"noexec", "ro", "size=64k"})
  void aTempFolderThatCannotServeIsNamedAndGpuLibraryCuresIt(String mountOption) throws Exception {
    assumeTrue(mayMount(), "needs user namespaces");
    // The mount is the child's alone, so the child's shell lists what is left in it.
    String script =
        "mount -t tmpfs -o \"$1\" none \"$0\" && shift && \"$@\" && ! ls -A \"$0\" | grep .";
    String[] inMount = {"unshare", "-rm", "sh", "-c", script, folder.toString(), mountOption};
    String temp = "-Djava.io.tmpdir=" + folder;
    UnavailableTest.assertFallsBack(
        new ChildJvm().under(inMount).with(temp), Reason.NO_LIBRARY, "java.io.tmpdir");
    Backend.HOST
        .jvm(ENFORCE, temp)
        .under(inMount)
        .run(() -> Keys.assertSorts(Reason.ENFORCED, int.class, 5000));
  }

  private boolean mayMount() throws Exception {
    ProcessBuilder trial =
        new ProcessBuilder("sh", "-c", "unshare -rm mount -t tmpfs none \"$0\"", folder.toString());
    return trial.start().waitFor() == 0;
  }

  /** The names go in a file, since this JVM's own locale may not be able to pass them. */
  private ChildJvm withOddFolders(Backend backend, String locale, String... properties)
      throws IOException {
    Path work = Files.createDirectory(folder.resolve("work"));
    List<String> options = new ArrayList<>();
    for (String property : properties) {
      options.add("\"-D%s=%s/%s/%s\"".formatted(property, work, ODD, property));
    }
    Path script =
        Files.writeString(
            folder.resolve("script"),
            "mkdir -p '%s/%s/java.io.tmpdir' && \"$@\" && find '%s' -type f -printf 'left: %%P\\n'; s=$?; rm -r '%s'; exit $s"
                .formatted(work, ODD, work, work));
    return unpacking(backend)
        .under("sh", script.toString())
        .env("LC_ALL", locale)
        .with("@" + Files.write(folder.resolve("options"), options));
  }

  private static List<String> filesLeft(String output) {
    return output
        .lines()
        .filter(line -> line.startsWith("left: "))
        .map(line -> line.substring(6).replaceAll("/\\p{XDigit}+\\.kernel$", "/*"))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void namesMayHaveSpacesAndCyrillic(Backend backend) throws Exception {
    String output =
        withOddFolders(backend, "C.UTF-8", "java.io.tmpdir", "gpu.cache", "gpu.trace")
            .run(() -> assertBothRun("enforced"));
    assertEquals(List.of(), messages(output));
    assertEquals(List.of(ODD + "/gpu.cache/*", ODD + "/gpu.trace"), filesLeft(output));
  }

  /** As in a container that sets no locale. The JVM has lost the name before Offload sees it. */
  @ParameterizedTest
  @ValueSource(strings = {"java.io.tmpdir", "gpu.cache", "gpu.trace"})
  void aNameThatTheLocaleCannotSpellIsExplained(String property) throws Exception {
    String reason = property.equals("java.io.tmpdir") ? "no-library" : "enforced";
    String output = withOddFolders(Backend.HOST, "C", property).run(() -> assertBothRun(reason));
    List<String> messages = messages(output);
    assertEquals(1, messages.size(), output);
    assertTrue(messages.get(0).contains(property) && messages.get(0).contains("LC_ALL"), output);
    assertEquals(List.of(), filesLeft(output));
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void twentyJvmsStartAtOnce(Backend backend) throws Exception {
    Path temp = Files.createDirectory(folder.resolve("temp"));
    Path cache = folder.resolve("cache");
    ChildJvm jvm = unpacking(backend).with("-Djava.io.tmpdir=" + temp, "-Dgpu.cache=" + cache);
    jvm.with("-Xshare:auto", "-XX:TieredStopAtLevel=1");
    List<Future<String>> runs =
        Stream.generate(() -> jvm.runAsync(() -> assertBothRun("enforced"))).limit(20).toList();
    for (Future<String> run : runs) {
      assertEquals("", run.get());
    }
    assertEquals(List.of(), filesUnder(temp));
    assertEquals(1, filesUnder(cache).size());
  }
}
