package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.PlainApp;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.offload.internal.bridge.Call;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** What the agent's tests share: jars to launch, a trace, and a check of any way to sort. */
abstract class AgentFixture {
  static final Path JAR = ChildJvm.BUILD.resolve("offload.jar");
  static final String AGENT = "-javaagent:" + JAR;
  static final String ENFORCE = "-Dgpu.enforce=sort";

  interface Sort<A> {
    void sort(A array) throws Throwable;
  }

  @TempDir Path folder;

  /** Packs one class as both an application and an agent. */
  Path jarOf(Class<?> main) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, main.getName());
    attributes.putValue("Premain-Class", main.getName());
    attributes.putValue("Can-Retransform-Classes", "true");
    attributes.putValue("Can-Redefine-Classes", "true");
    Path jar = folder.resolve(main.getSimpleName() + ".jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.putNextEntry(new JarEntry(fileName(main)));
      out.write(classFile(main));
    }
    return jar;
  }

  static String fileName(Class<?> type) {
    return type.getName().replace('.', '/') + ".class";
  }

  static byte[] classFile(Class<?> type) throws IOException {
    try (InputStream in = type.getResourceAsStream("/" + fileName(type))) {
      return in.readAllBytes();
    }
  }

  /** Runs {@link PlainApp} from its jar, checks its results, and returns what else was printed. */
  List<String> runPlainApp(ChildJvm jvm, int... sizes) throws Exception {
    jvm.with("-jar", jarOf(PlainApp.class).toString());
    List<String> lines =
        jvm.launch(Arrays.stream(sizes).mapToObj(String::valueOf).toArray(String[]::new))
            .lines()
            .toList();
    List<String> results =
        Arrays.stream(sizes)
            .mapToObj(size -> new SplittableRandom(1).ints(size).sorted().toArray())
            .map(sorted -> String.valueOf(Arrays.hashCode(sorted)))
            .toList();
    assertEquals(results, lines.stream().filter(results::contains).toList(), lines::toString);
    return lines.stream().filter(line -> !results.contains(line)).toList();
  }

  String traceOption() {
    return "-Dgpu.trace=" + folder.resolve("trace");
  }

  /** For each line of the trace, these fields with spaces between. */
  List<String> traced(String... fields) throws IOException {
    Path file = folder.resolve("trace");
    List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
    return lines.stream()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .map(line -> String.join(" ", valuesOf(line, fields)))
        .toList();
  }

  static List<String> valuesOf(JsonObject line, String... fields) {
    return Stream.of(fields).map(field -> line.get(field).getAsString()).toList();
  }

  static List<String> messages(String output) {
    return output.lines().filter(line -> line.contains("offload: ")).toList();
  }

  static long decisions() {
    return Stream.of(Reason.values()).mapToLong(Gpu::callCount).sum();
  }

  /** Checks that sorting 3,000 ints this way is right, and is one decision with this reason. */
  static void assertHooked(Reason reason, Sort<int[]> sort) {
    assertHooked(reason, randomInts(), 0, 3000, sort);
  }

  static <A> void assertHooked(Reason reason, A array, int from, int to, Sort<A> sort) {
    assertEquals(1, checkedSort(array, from, to, sort));
    Decision decision = Gpu.lastDecision().orElseThrow();
    assertEquals(reason, decision.reason(), decision::toString);
    assertEquals(to - from, decision.elements());
  }

  static void assertNotHooked() {
    assertEquals(0, checkedSort(randomInts(), 0, 3000, Arrays::sort));
  }

  /** With a copy of the jar that shares nothing with the class path's. */
  static void sortInAnotherLoader(int[] array) throws Exception {
    new URLClassLoader(new URL[] {JAR.toUri().toURL()}, null)
        .loadClass(GpuArrays.class.getName())
        .getMethod("sort", int[].class)
        .invoke(null, (Object) array);
  }

  static void spinIf(boolean wanted, long millis) {
    long start = System.nanoTime();
    while (wanted && System.nanoTime() - start < millis * 1_000_000) {
      Thread.onSpinWait();
    }
  }

  static int[] randomInts() {
    return new SplittableRandom(1).ints(3000).toArray();
  }

  /** Compares with the JDK's own sort, and returns how many decisions were made. */
  static <A> long checkedSort(A array, int from, int to, Sort<A> sort) {
    int length = Array.getLength(array);
    Object expected = Array.newInstance(array.getClass().componentType(), length);
    System.arraycopy(array, 0, expected, 0, length);
    long before = decisions();
    Call.ofThisThread().inProgress = true; // Keeps the reference from the hook.
    Keys.sort(Arrays.class, expected, from, to);
    Call.ofThisThread().inProgress = false;
    try {
      sort.sort(array);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
    assertTrue(Objects.deepEquals(expected, array), array.getClass().getSimpleName());
    return decisions() - before;
  }

  static void awaitCollection(WeakReference<?> dropped) {
    await(
        () -> {
          System.gc();
          return dropped.refersTo(null);
        });
  }

  static void await(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() - start < 60e9, "waited for a minute");
      LockSupport.parkNanos(1_000_000);
    }
  }
}
