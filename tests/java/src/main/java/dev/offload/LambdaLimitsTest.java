package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a kernel cannot do stays on the JVM, with a reason that says what and where. */
class LambdaLimitsTest extends AgentFixture {
  private static final String ELEMENTWISE = "-Dgpu.enforce=elementwise";
  private static final int COUNT = 8;

  private static final String ODD = "9a\n#error b\r\\\n*/\"c??/\0😀é日{}%s\\";
  private static final String ODD_FILE = ODD + ".java\\";

  @ParameterizedTest
  @EnumSource
  void eachLimitHasItsReason(Backend backend) throws Exception {
    String output =
        backend
            .jvm(ELEMENTWISE, "-Xcheck:jni")
            .run(
                () -> {
                  sizeAndDepthOfCalls();
                  referencesHaveNoLimit();
                  scratch();
                  constructsAreNamedWithTheirLines();
                  Decided.setAll(Reason.ENFORCED, COUNT, oddlyNamed(0));
                  assertRefused(
                      oddlyNamed(ACC_VOLATILE),
                      "the volatile field 9a\n#error",
                      "é日{}%s",
                      ".java\\:" + MadeClass.LINE + ")");
                });
    assertEquals("", output);
  }

  private static void assertRefused(IntUnaryOperator function, String... detail) {
    Decided.setAll(Reason.UNTRANSLATABLE, COUNT, function);
    Decided.assertDetailHas(detail);
  }

  private static IntUnaryOperator chain(int depth, int calls) throws Exception {
    return new MadeClass("Chain", "Chain.java").chain(depth, calls, 0);
  }

  private static IntUnaryOperator oddlyNamed(int fieldModifiers) throws Exception {
    return new MadeClass(ODD, ODD_FILE).chain(1, 1, fieldModifiers);
  }

  private static void sizeAndDepthOfCalls() throws Exception {
    Decided.setAll(Reason.ENFORCED, COUNT, chain(126, 1)); // setAll adds two calls of its own.
    assertRefused(
        chain(127, 1), "calls nested over 128 deep", "(Chain.java:" + MadeClass.LINE + ")");
    assertRefused(chain(20, 2), "over 60000 instructions", "Chain.Chain");
    IntUnaryOperator quotients = new MadeClass("Sum", "Sum.java").sumOfQuotients(5000);
    assertRefused(i -> quotients.applyAsInt(i + 1), "so many branches", "the limit is 15 s");
    assertRefused(new MadeClass("Live", "Live.java").localsAcrossJumps(700), "over 400000 are");
  }

  private static void referencesHaveNoLimit() {
    int[][] rows = new int[(1 << 22) + 1][];
    rows[3] = new int[5];
    Decided.setAll(Reason.ENFORCED, COUNT, i -> rows[i * i] == null ? -1 : rows[i * i].length);
  }

  private static IntUnaryOperator withScratch(int bytes) {
    return i -> {
      int[] scratch = new int[bytes / Integer.BYTES];
      scratch[scratch.length - 1 - i] = i;
      return scratch[scratch.length - 2] + scratch.length;
    };
  }

  private static void scratch() {
    for (int bytes : new int[] {64, 100_000, 4 << 20}) {
      Decided.setAll(Reason.ENFORCED, COUNT, withScratch(bytes));
    }
    for (int bytes : new int[] {(4 << 20) + 4, 20 << 20}) {
      Decided.setAll(Reason.TRAP, COUNT, withScratch(bytes));
      Decided.assertDetailHas("temporary objects that take too much memory");
    }
    Decided.setAll(Reason.ENFORCED, COUNT, withScratch(64));
  }

  private static void triple(Reason reason, int count) {
    Decided.setAll(reason, count, i -> i * 3);
  }

  /** The caller's line, as a reason spells it. */
  private static String here() {
    return "(LambdaLimitsTest.java:" + new Throwable().getStackTrace()[1].getLineNumber() + ")";
  }

  private static int lastLocked;

  private static synchronized int locked(int i) {
    lastLocked = i;
    return lastLocked - i;
  }

  private static void constructsAreNamedWithTheirLines() {
    assertRefused(i -> locked(i), "does more than accumulate", here());
    assertRefused(i -> (int) (System.nanoTime() * 0), "System.nanoTime", here());
    assertRefused(i -> int[].class.getName().length(), "java.lang.Class.getName", here());
  }

  /** With the library that ships, so that NVRTC reads the source wherever it is installed. */
  @Test
  void oddNamesStayTextInTheSource() throws Exception {
    new ChildJvm()
        .with("-Dgpu.explain", traceOption())
        .run(() -> Decided.setAll(Reason.EXPLAINED, 1000, oddlyNamed(0)));
    String source = traced("source").get(0);
    assertTrue(source.contains("error b"), source);
    assertTrue(source.chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~')), source);
    for (String code : List.of("#error", "\\", "*/", "??", "\"c")) {
      assertFalse(source.contains(code), source);
    }
  }

  private static void assertExplainedWithoutNvrtc(ChildJvm jvm, String cure) throws Exception {
    jvm.with("-Dgpu.explain")
        .run(
            () -> {
              triple(Reason.EXPLAINED, 1000);
              Decided.assertDetailHas("translated, but not compiled", cure);
            });
  }

  @Test
  void explainSaysThatNvrtcIsMissing() throws Exception {
    for (String place : List.of("/usr/local/cuda/lib64", "/usr/lib/x86_64-linux-gnu")) {
      assumeTrue(nvrtcNames(Path.of(place)).noneMatch(Files::exists), "this host has NVRTC");
    }
    assertExplainedWithoutNvrtc(new ChildJvm().under("env", "-i"), "classifier nvrtc");
  }

  private static Stream<Path> nvrtcNames(Path folder) {
    return Stream.of(12, 13).map(major -> folder.resolve("libnvrtc.so." + major));
  }

  /** Another library takes NVRTC's place, and the host test device finds no g++. */
  private ChildJvm withoutCompiler(ChildJvm jvm) throws Exception {
    for (Path name : nvrtcNames(folder).toList()) {
      Files.copy(ChildJvm.BUILD.resolve("lib/old-driver/libcuda.so.1"), name);
    }
    String path = System.getenv().getOrDefault("LD_LIBRARY_PATH", "");
    return jvm.with("-Dgpu.cache=off")
        .env("LD_LIBRARY_PATH", folder + ":" + path)
        .env("PATH", folder.toString());
  }

  @Test
  void explainSaysThatNvrtcIsBroken() throws Exception {
    assertExplainedWithoutNvrtc(withoutCompiler(new ChildJvm()), "reinstall NVRTC");
  }

  @ParameterizedTest
  @EnumSource
  void withNoCompilerLambdasWarnOnceAndSortsStillRun(Backend backend) throws Exception {
    String output =
        withoutCompiler(backend.jvm("-Dgpu.enforce=all"))
            .run(
                () -> {
                  for (int round = 0; round < 2; round++) {
                    triple(Reason.NO_COMPILER, COUNT);
                    Decided.setAll(Reason.NO_COMPILER, COUNT, i -> i * 5);
                  }
                  Keys.assertSorts(Reason.ENFORCED, int.class, 2000);
                });
    assertEquals(1, messages(output).size(), output);
    assertTrue(output.contains("no-compiler"), output);
    assertTrue(output.contains(backend == Backend.HOST ? "g++" : "reinstall NVRTC"), output);
  }
}
