package dev.offload;

import static java.lang.invoke.MethodType.methodType;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import app.MixedApp;
import app.PlainApp;
import dev.offload.internal.agent.BridgeNames;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under the agent, the JDK's sorts reach the planner when the settings say so, and only then. */
class AgentTest extends AgentFixture {
  private static void copyBack(IntStream sorted, int[] array) {
    System.arraycopy(sorted.toArray(), 0, array, 0, array.length);
  }

  private static void sortInEveryWay(URL library) throws Exception {
    Consumer<int[]> reference = Arrays::parallelSort;
    Method fromLibrary =
        new URLClassLoader(new URL[] {library}, null)
            .loadClass(PlainApp.class.getName())
            .getMethod("sort", int[].class);
    List<Sort<int[]>> ways =
        List.of(
            a -> fromLibrary.invoke(null, (Object) a),
            a -> Arrays.sort(a),
            a -> Arrays.parallelSort(a),
            a -> reference.accept(a),
            a -> Arrays.class.getMethod("sort", int[].class).invoke(null, (Object) a),
            a ->
                MethodHandles.lookup()
                    .findStatic(Arrays.class, "sort", methodType(void.class, int[].class))
                    .invoke(a),
            a -> copyBack(IntStream.of(a).sorted(), a),
            a -> copyBack(IntStream.of(a).filter(key -> true).sorted(), a),
            a -> copyBack(IntStream.of(a).parallel().sorted(), a),
            a -> copyBack(IntStream.of(a).asLongStream().sorted().mapToInt(k -> (int) k), a),
            a -> copyBack(IntStream.of(a).asDoubleStream().sorted().mapToInt(k -> (int) k), a));
    ways.forEach(way -> assertHooked(Reason.ENFORCED, way));
  }

  @ParameterizedTest
  @EnumSource
  void everyWayToCallIsHookedAndTracedToItsCaller(Backend backend) throws Exception {
    URL library = jarOf(PlainApp.class).toUri().toURL();
    backend.jvm(AGENT, ENFORCE, traceOption()).run(() -> sortInEveryWay(library));
    List<String> lines = traced("ran", "site");
    assertEquals(11, lines.size(), lines::toString);
    assertTrue(lines.get(0).matches("gpu app.PlainApp.sort:[1-9]\\d*"), lines::toString);
    for (String line : lines.subList(1, lines.size())) {
      assertTrue(line.startsWith("gpu dev.offload.AgentTest."), line);
    }
  }

  private static void sortEveryTypeAndRange() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    for (Class<?> type : Keys.TYPES) {
      for (String name : List.of("sort", "parallelSort")) {
        Method whole = Arrays.class.getMethod(name, type.arrayType());
        Method range = Arrays.class.getMethod(name, type.arrayType(), int.class, int.class);
        for (int size : new int[] {3, 20_000}) {
          Object keys = Keys.random(type, size, random);
          assertHooked(Reason.ENFORCED, keys, 0, size, a -> whole.invoke(null, a));
          keys = Keys.random(type, size + 12, random);
          assertHooked(Reason.ENFORCED, keys, 7, size + 7, a -> range.invoke(null, a, 7, size + 7));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeAndRangeIsHookedUnderTheJvmsChecks(Backend backend) throws Exception {
    ChildJvm jvm = backend.jvm(AGENT, ENFORCE, "-Xverify:all", "-Xcheck:jni");
    assertEquals("", jvm.run(AgentTest::sortEveryTypeAndRange));
  }

  private static void printExceptions() throws Exception {
    for (Class<?> type : Keys.TYPES) {
      for (String name : List.of("sort", "parallelSort")) {
        Method range = Arrays.class.getMethod(name, type.arrayType(), int.class, int.class);
        Object keys = Keys.of(type, 5000, i -> i);
        for (Object[] arguments :
            new Object[][] {{null, 0, 5000}, {keys, -1, 5000}, {keys, 0, 5001}, {keys, 4000, 1}}) {
          System.out.println(
              assertThrows(InvocationTargetException.class, () -> range.invoke(null, arguments))
                  .getCause());
        }
      }
    }
    assertEquals(0, decisions());
  }

  @Test
  void exceptionsAreTheJdks() throws Exception {
    assertEquals(
        new ChildJvm().run(AgentTest::printExceptions),
        Backend.HOST.jvm(AGENT, ENFORCE).run(AgentTest::printExceptions));
  }

  @ParameterizedTest
  @EnumSource
  void aJarThatNeverHeardOfOffload(Backend backend) throws Exception {
    ChildJvm jvm = backend.jvm(AGENT, "-Dgpu.enable=sort", "-Dgpu.threshold=5000", traceOption());
    assertEquals(List.of(), runPlainApp(jvm, 999, 1000, 100_000));
    assertEquals(List.of("1000 cpu", "100000 gpu"), traced("n", "ran"));
  }

  @Test
  void fromJavaToolOptionsWithIbmsFlag() throws Exception {
    String options = AGENT + " -Dcom.ibm.gpu.enforce " + traceOption();
    runPlainApp(Backend.HOST.jvm().env("JAVA_TOOL_OPTIONS", options), 5000);
    assertEquals(List.of("5000 gpu"), traced("n", "ran"));
  }

  @Test
  void givenTwiceFromTwoCopiesItDecidesOnce() throws Exception {
    Path copy = Files.copy(JAR, folder.resolve("a copy.jar"));
    ChildJvm jvm = Backend.HOST.jvm(AGENT, ENFORCE, "-Dgpu.threshold=5000", traceOption());
    jvm.env("JAVA_TOOL_OPTIONS", "'-javaagent:" + copy + "'");
    assertEquals(1, runPlainApp(jvm, 2000, 5000).size()); // The JVM's "Picked up".
    assertEquals(List.of("2000 cpu", "5000 gpu"), traced("n", "ran"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-Dgpu.disable=all", "-Dgpu.enable=streams", "-Dgpu.enforce -Dgpu.disable=sort"})
  void unlessSortsAreEnabledNothingIsHooked(String options) throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT)
            .with(options.split(" ", -1))
            .run(
                () -> {
                  assertNotHooked();
                  assertThrows(ClassNotFoundException.class, () -> Class.forName(BridgeNames.SORT));
                });
    assertEquals("", output);
  }

  @Test
  void withNoSettingItSaysOnceHowToTurnItOn() throws Exception {
    String output = new ChildJvm().with(AGENT, AGENT).run(AgentFixture::assertNotHooked);
    assertEquals(1, output.lines().count(), output);
    assertTrue(output.startsWith("offload: ") && output.contains("-Dgpu.enable=all"), output);
  }

  /** With the lines of docs/agent.md. Classes of the cache are loaded before the agent. */
  @Test
  @OnOneJdk
  void itWorksWithAnAotCacheThatWasTrainedForIt() throws Exception {
    assumeTrue(Runtime.version().feature() >= 25, "needs JDK 25");
    String cache = folder.resolve("app.aot").toString();
    String[] app = {"-jar", jarOf(PlainApp.class).toString(), "5000"};
    Backend.HOST.jvm("-XX:AOTCacheOutput=" + cache, "--add-modules=java.instrument").launch(app);
    ChildJvm jvm = Backend.HOST.jvm("-XX:AOTCache=" + cache, "-XX:AOTMode=on", AGENT, ENFORCE);
    String output = jvm.with(traceOption()).launch(app);
    assertEquals(1, output.lines().count(), output);
    assertEquals(List.of("5000 gpu"), traced("n", "ran"));
  }

  @Test
  void anApplicationMayStillEnableGpuArraysForItself() throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT, "-Dgpu.enabel=sort")
            .run(
                () -> {
                  System.setProperty("gpu.enforce", "sort");
                  assertHooked(Reason.ENFORCED, GpuArrays::sort);
                  assertNotHooked();
                });
    assertEquals(1, messages(output).size(), output);
  }

  private String classesLoadedToSort(int... sizes) throws Exception {
    ChildJvm jvm = Backend.HOST.jvm(AGENT, "-Dgpu.enable=sort", "-Xlog:class+load");
    String log = String.join("\n", runPlainApp(jvm, sizes));
    return log.substring(log.indexOf(" app.PlainApp "));
  }

  @Test
  void smallSortsLoadNoClassOfOffload() throws Exception {
    assertFalse(classesLoadedToSort(16, 999).contains("dev.offload"));
    assertTrue(classesLoadedToSort(1000).contains("dev.offload.internal.sort.Router"));
  }

  private static boolean libraryIsLoaded() throws Exception {
    return Files.readString(Path.of("/proc/self/maps")).contains("liboffload-jni");
  }

  @ParameterizedTest
  @EnumSource
  void theLibraryWaitsForEnoughWork(Backend backend) throws Exception {
    backend
        .jvm(AGENT, "-Dgpu.enable=sort")
        .run(
            () -> {
              assertHooked(Reason.WARMING_UP, Arrays::sort);
              Thread.sleep(300); // Longer than a background warm-up waits.
              assertFalse(libraryIsLoaded());
              Arrays.sort(new int[1 << 20]);
              while (!libraryIsLoaded()) {
                Thread.sleep(10);
              }
            });
  }

  @Test
  void aParallelSortThatFallsBackStaysParallel() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, "-Dgpu.threshold=1e6", traceOption())
        .with("-Djava.util.concurrent.ForkJoinPool.common.parallelism=4")
        .run(
            () -> {
              int[] keys = new SplittableRandom(1).ints(100_000).toArray();
              assertHooked(Reason.BELOW_THRESHOLD, keys.clone(), 0, keys.length, Arrays::sort);
              assertEquals(0, ForkJoinPool.commonPool().getPoolSize());
              assertHooked(Reason.BELOW_THRESHOLD, keys, 0, keys.length, Arrays::parallelSort);
              assertTrue(ForkJoinPool.commonPool().getPoolSize() > 0);
            });
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 16})
  void sortedKeysReachThePlannerSoonerIfThePoolWouldSplitThem(int threads) throws Exception {
    Backend.HOST
        .jvm(AGENT, "-Dgpu.enable=sort")
        .with("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + threads)
        .run(
            () -> {
              assertTrue(Gpu.warmUp());
              int[] keys = new int[30_000];
              Arrays.setAll(keys, i -> i);
              assertEquals(1, checkedSort(keys, 0, keys.length, Arrays::parallelSort));
              assertEquals(ForkJoinPool.getCommonPoolParallelism() >= 8, lastCallWasEstimated());
              assertHooked(Reason.PRESORTED, keys, 0, keys.length, Arrays::sort);
              assertFalse(lastCallWasEstimated());
            });
  }

  private static boolean lastCallWasEstimated() {
    return Gpu.lastDecision().orElseThrow().detail().contains("; expected ");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void gpuArraysSharesTheRuntimeAndDecidesOnce(boolean asModule) throws Exception {
    ChildJvm jvm = Backend.HOST.jvm(AGENT, ENFORCE, "-Dgpu.threshold=5000", traceOption());
    if (asModule) {
      jvm.with("-p", JAR.toString(), "--add-modules=dev.offload");
      jvm.with("--enable-native-access=dev.offload");
    }
    String output = jvm.launch("-jar", jarOf(MixedApp.class).toString());
    assertEquals((asModule ? "dev.offload" : "null") + " 2000 2001 6000 6001\n", output);
    assertEquals(List.of("2000 cpu", "2001 cpu", "6000 gpu", "6001 gpu"), traced("n", "ran"));
  }

  @Test
  void aLoadersOwnCopyDecidesForItselfAndThenTheAgentDoes() throws Exception {
    new ChildJvm()
        .with(AGENT, "-Dgpu.enable=sort")
        .run(() -> assertHooked(Reason.WARMING_UP, AgentFixture::sortInAnotherLoader));
  }
}
