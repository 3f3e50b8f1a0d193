package dev.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import app.CheckedApp;
import app.OtherAgent;
import app.PrintingFinder;
import dev.offload.internal.agent.BridgeNames;
import dev.offload.internal.sort.SortHook;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever it meets, the agent neither stops an application nor changes it. */
class AgentSafetyTest extends AgentFixture {
  private static final String SORTS = "java.util.DualPivotQuicksort";

  /** Makes a JDK whose sort for bytes has another signature. */
  private String unknownJdk() throws Exception {
    Class<?> sorts = Class.forName(SORTS);
    String changed = new String(classFile(sorts), ISO_8859_1).replace("([BII)V", "([BIS)V");
    Path file = folder.resolve("patch").resolve(fileName(sorts));
    Files.createDirectories(file.getParent());
    Files.writeString(file, changed, ISO_8859_1);
    return "--patch-module=java.base=" + folder.resolve("patch");
  }

  private String otherAgent(String option) throws Exception {
    return "-javaagent:" + jarOf(OtherAgent.class) + "=" + option;
  }

  @ParameterizedTest
  @ValueSource(strings = {"idle", "early"})
  void anUnknownJdkIsLeftAloneWithOneMessage(String otherAgent) throws Exception {
    String output =
        Backend.HOST
            .jvm(unknownJdk(), otherAgent(otherAgent), AGENT, AGENT, ENFORCE)
            .run(
                () -> {
                  assertNotHooked();
                  assertHooked(Reason.ENFORCED, GpuArrays::sort);
                });
    assertEquals(1, messages(output).size(), output);
    assertTrue(output.contains("does not know JDK") && output.contains("sort([BII)V"), output);
  }

  @Test
  void java8CanLoadTheEntry() throws Exception {
    for (Class<?> entry : List.of(AgentEntry.class, AgentEntry.Premain.class)) {
      assertEquals(52, ByteBuffer.wrap(classFile(entry)).getShort(6));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"idle", "early"})
  void theHookOutlastsAnotherAgentsRetransformations(String otherAgent) throws Exception {
    String output =
        Backend.HOST
            .jvm(otherAgent(otherAgent), AGENT, "-Dgpu.enable=sort", "-Dgpu.threshold=4000")
            .run(
                () -> {
                  OtherAgent.instrumentation.addTransformer(new OtherAgent(), true);
                  for (int round = 0; round < 3; round++) {
                    assertHooked(Reason.BELOW_THRESHOLD, Arrays::sort);
                    OtherAgent.instrumentation.retransformClasses(Class.forName(SORTS));
                  }
                });
    assertEquals("", output);
  }

  @Test
  void sortsDuringOffloadsOwnClassLoadingStayInTheJdk() throws Exception {
    String output =
        Backend.HOST
            .jvm(otherAgent("idle"), AGENT, ENFORCE, traceOption())
            .run(
                () -> {
                  OtherAgent sortsOnEachClass = new OtherAgent();
                  int[] keys = {3, 1, 2};
                  OtherAgent.instrumentation.addTransformer(sortsOnEachClass);
                  Arrays.sort(keys);
                  OtherAgent.instrumentation.removeTransformer(sortsOnEachClass);
                  assertArrayEquals(new int[] {1, 2, 3}, keys);
                });
    assertEquals("", output);
    assertEquals(List.of("3 gpu"), traced("n", "ran"));
  }

  @Test
  void theApplicationGainsNoAccess() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE)
        .run(
            () -> {
              assertHooked(Reason.ENFORCED, Arrays::sort);
              assertFalse(ArrayList.class.getDeclaredField("size").trySetAccessible());
              assertThrows(
                  IllegalAccessException.class,
                  () -> MethodHandles.privateLookupIn(Arrays.class, MethodHandles.lookup()));
              Class<?> bridge = Class.forName(BridgeNames.SORT);
              assertFalse(bridge.getDeclaredField(BridgeNames.HOOK).trySetAccessible());
              assertEquals(
                  ClassLoader.getSystemClassLoader(),
                  Thread.currentThread().getContextClassLoader());
            });
  }

  public static final class OwnLogManager extends LogManager {}

  @Test
  void warningsInPremainLeaveLoggingUnstarted() throws Exception {
    String output =
        new ChildJvm()
            .with(unknownJdk(), AGENT, "-Dgpu.enable=sort,srot", "-Dgpu.memory=lots")
            .run(
                () -> {
                  System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
                  assertInstanceOf(OwnLogManager.class, LogManager.getLogManager());
                });
    assertEquals(3, messages(output).size(), output);
  }

  @Test
  void messagesGoToStandardErrorUntilTheProgramStartsLogging() throws Exception {
    String output =
        new ChildJvm()
            .with(AGENT, ENFORCE, "-Dgpu.verbose", "-Dgpu.jmx", "-Dgpu.library=/missing.so")
            .run(
                () -> {
                  assertHooked(Reason.NO_LIBRARY, Arrays::sort);
                  Thread.sleep(700); // For gpu.jmx to notice the call.
                  System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
                  assertInstanceOf(OwnLogManager.class, LogManager.getLogManager());
                  assertHooked(Reason.NO_LIBRARY, Arrays::sort);
                });
    assertEquals(
        List.of("offload", "offload", "INFO"),
        messages(output).stream().map(line -> line.split(":", -1)[0]).toList(),
        output);
  }

  /** Not a scenario, since reading one would start a logging that is configured. */
  @Test
  void aProgramWithALoggingConfigurationKeepsItsManager() throws Exception {
    Path configuration = Files.createFile(folder.resolve("logging.properties"));
    String output =
        new ChildJvm()
            .with(AGENT, ENFORCE, "-Dgpu.jmx", "-Dgpu.library=/missing.so")
            .with("-Djava.util.logging.config.file=" + configuration)
            .launch(
                "-cp", ChildJvm.BUILD.resolve("offload-tests.jar").toString(), "app.LateLogApp");
    assertTrue(output.contains("(no-library)") && output.endsWith("LateLogApp$Manager\n"), output);
  }

  @Test
  void aLoggingConfigurationAtLaunchGetsTheMessages() throws Exception {
    Path configuration =
        Files.writeString(
            folder.resolve("logging.properties"),
            """
            dev.offload.handlers = java.util.logging.ConsoleHandler
            java.util.logging.SimpleFormatter.format = mine %3$s
            """);
    assertEquals(
        "mine dev.offload",
        new ChildJvm()
            .with("-Dgpu.enable=srot", "-Djava.util.logging.config.file=" + configuration)
            .run(() -> GpuArrays.sort(new int[1])));
  }

  @Test
  void anInstalledLoggerFinderGetsTheMessagesOfTheModule() throws Exception {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(System.LoggerFinder.class.getName()), PrintingFinder.class.getName());
    String path = folder + ":" + jarOf(PrintingFinder.class) + ":" + jarOf(CheckedApp.class);
    ChildJvm jvm = new ChildJvm().with("-Dgpu.enable=srot", "--add-modules=dev.offload");
    assertEquals(
        "logger dev.offload\n",
        jvm.launch("-p", JAR.toString(), "-cp", path, CheckedApp.class.getName()));
  }

  @Test
  void aFailingLoggerDoesNotReachTheApplication() throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT, ENFORCE, "-Dgpu.verbose")
            .run(
                () -> {
                  Logger logger = Logger.getLogger("dev.offload");
                  for (Error error :
                      List.of(new OutOfMemoryError(), new LinkageError(), new Error())) {
                    logger.setFilter(
                        entry -> {
                          throw error;
                        });
                    assertHooked(Reason.ENFORCED, Arrays::sort);
                  }
                });
    assertEquals(
        "offload: the hook failed, and left a sort to the JDK: java.lang.LinkageError\n", output);
  }

  /** Overflows the stack, and then sorts at each depth on the way back until a sort succeeds. */
  @SuppressWarnings("InfiniteRecursion")
  private static void sortWithLittleStack(byte[] keys, List<StackOverflowError> errors) {
    try {
      sortWithLittleStack(keys, errors);
    } catch (StackOverflowError e) {
      errors.add(e);
      Arrays.sort(keys);
    }
  }

  @Test
  void aFirstSortWithNoStackLeftIsTheJdks() throws Exception {
    Backend.HOST
        .jvm(AGENT, ENFORCE, "-Xss256k")
        .run(
            () -> {
              byte[] keys = new byte[2000];
              keys[0] = 1;
              List<StackOverflowError> errors = new ArrayList<>();
              sortWithLittleStack(keys, errors);
              assertEquals(1, keys[1999]);
              for (StackOverflowError error : errors) {
                String frames = Arrays.toString(error.getStackTrace());
                assertFalse(frames.contains(SortHook.class.getName()), frames);
              }
            });
  }

  @Test
  void theJdksOwnErrorInAFallBackIsNotHidden() throws Exception {
    new ChildJvm()
        .with(AGENT, "-Dgpu.enable=sort", "-Xmx76m", "-XX:+UseG1GC")
        .with("-Djava.util.concurrent.ForkJoinPool.common.parallelism=16")
        .run(
            () -> {
              int[] keys = new int[10_000_000]; // Leaves no room for the JDK's buffer.
              OutOfMemoryError error =
                  assertThrows(OutOfMemoryError.class, () -> Arrays.parallelSort(keys));
              String frames = Arrays.toString(error.getStackTrace());
              assertTrue(frames.contains(SortHook.class.getName()), frames); // The first try's.
              assertHooked(Reason.WARMING_UP, Arrays::sort);
            });
  }

  @Test
  @SuppressWarnings("removal")
  void aSecurityManagerLeavesSortsToTheJdk() throws Exception {
    assumeTrue(Runtime.version().feature() < 24, "later JDKs have none");
    List<String> atLaunch =
        runPlainApp(Backend.HOST.jvm(AGENT, ENFORCE, "-Djava.security.manager"), 5000);
    assertEquals(1, messages(String.join("\n", atLaunch)).size(), atLaunch::toString);

    String inMain =
        Backend.HOST
            .jvm(AGENT, ENFORCE, "-Djava.security.manager=allow")
            .run(
                () -> {
                  System.setSecurityManager(new SecurityManager());
                  assertHooked(Reason.NO_LIBRARY, Arrays::sort);
                });
    assertEquals(1, messages(inMain).size(), inMain);
  }

  @ParameterizedTest
  @ValueSource(strings = {"warn", "deny"})
  void withoutNativeAccessTheFlagIsNamed(String policy) throws Exception {
    assumeTrue(Runtime.version().feature() >= 24, "needs JDK 24");
    ChildJvm jvm = new ChildJvm().with(AGENT, ENFORCE, Backend.TEST_LIBRARY, traceOption());
    List<String> output = runPlainApp(jvm.with("--illegal-native-access=" + policy), 5000);
    assertTrue(output.toString().contains("--enable-native-access=ALL-UNNAMED"), output::toString);
    assertEquals(List.of(policy.equals("warn") ? "enforced" : "no-library"), traced("reason"));
  }
}
