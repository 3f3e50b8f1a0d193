package dev.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.OtherAgent;
import dev.offload.internal.agent.BridgeNames;
import dev.offload.internal.stream.Blocks;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the agent leaves to the JDK behaves as it does with no agent. */
class StreamHookTest extends AgentFixture {
  /** Every call is decided, and none loads the library. */
  private static ChildJvm belowThreshold() {
    return new ChildJvm().with(AGENT, "-Dgpu.enable=all", "-Dgpu.threshold=1e12");
  }

  private static IntStream parallel() {
    return IntStream.range(0, 3000).parallel();
  }

  @Test
  void theJdksBehaviourIsKept() throws Exception {
    String output =
        belowThreshold()
            .run(
                () -> {
                  Decided.never(StreamHookTest::runWhatIsNotHooked);
                  Decided.never(StreamHookTest::misuseStreams);
                  checkOrder();
                  checkNesting();
                  checkOwnException();
                  checkAccess();
                });
    assertEquals("", output);
  }

  private static void runWhatIsNotHooked() {
    assertEquals(4_498_500, parallel().sequential().sum());
    AtomicInteger next = new AtomicInteger();
    assertEquals(3000, parallel().map(i -> next.incrementAndGet()).count());
    assertEquals(0, next.get());
    Blocks.forEachIndex(100_000, i -> {});
  }

  private static void misuseStreams() {
    IntStream stream = parallel();
    assertThrows(NullPointerException.class, () -> stream.forEach(null));
    assertThrows(NullPointerException.class, () -> stream.reduce(null));
    assertThrows(NullPointerException.class, () -> stream.reduce(0, null));
    IntStream mapped = stream.map(i -> i);
    assertThrows(IllegalStateException.class, stream::sum);
    stream.close();
    assertEquals(
        "source already consumed or closed",
        assertThrows(IllegalStateException.class, mapped::sum).getMessage());
  }

  private static void checkOrder() {
    AtomicInteger next = new AtomicInteger();
    Decided.run(
        Reason.BELOW_THRESHOLD,
        () -> parallel().forEachOrdered(i -> assertEquals(next.getAndIncrement(), i)));
    assertEquals(3000, next.get());
  }

  private static void checkNesting() {
    long before = decisions();
    IntStream.range(0, 4)
        .parallel()
        .forEach(
            i -> {
              assertEquals(4_498_500, parallel().sum());
              Arrays.sort(randomInts());
            });
    assertEquals(1 + 4 * 2, decisions() - before);
    assertEquals(4, Decided.last().elements());
  }

  /** With one element, no pool thread can take the task and copy the exception. */
  private static void checkOwnException() {
    Error own = new LinkageError();
    IntStream stream =
        IntStream.of(new int[1])
            .parallel()
            .peek(
                i -> {
                  throw own;
                });
    Decided.run(
        Reason.BELOW_THRESHOLD, () -> assertSame(own, assertThrows(Error.class, stream::sum)));
  }

  private static void checkAccess() throws Exception {
    assertThrows(
        IllegalAccessException.class,
        () -> MethodHandles.privateLookupIn(IntStream.class, MethodHandles.lookup()));
    Class<?> bridge = Class.forName(BridgeNames.STREAM);
    assertFalse(bridge.getDeclaredField(BridgeNames.HOOK).trySetAccessible());
  }

  @Test
  void otherStagesAndSourcesAreNamed() throws Exception {
    new ChildJvm()
        .with(AGENT, "-Dgpu.enable=all", traceOption())
        .run(
            () -> {
              Map<String, Supplier<IntStream>> streams =
                  Map.of(
                      "mapMulti", () -> parallel().mapMulti((i, next) -> next.accept(i)),
                      "takeWhile", () -> parallel().takeWhile(i -> true),
                      "distinct", () -> parallel().distinct(),
                      "ConcatSpliterator", () -> IntStream.concat(parallel(), IntStream.empty()));
              streams.forEach(
                  (name, stream) -> {
                    assertEquals(4_498_500, Decided.get(Reason.UNTRANSLATABLE, stream.get()::sum));
                    assertTrue(Decided.last().detail().contains(name), Decided.last()::detail);
                  });
              assertEquals(3000, IntStream.of(randomInts()).parallel().sorted().toArray().length);
              assertTrue(Decided.last().detail().contains("sorted"));
              assertEquals(Reason.TOO_SMALL, reasonOf(IntStream.range(0, 999).parallel().skip(1)));

              LongStream huge = LongStream.range(0, 1L << 40).parallel();
              assertThrows(IllegalArgumentException.class, huge::toArray);
              assertEquals(Integer.MAX_VALUE, Decided.last().elements());
              assertEquals(1L << 40, Decided.last().elementCount());
              LongStream all = LongStream.rangeClosed(Long.MIN_VALUE, Long.MAX_VALUE).parallel();
              assertEquals(Long.MIN_VALUE, Decided.get(Reason.UNTRANSLATABLE, all.limit(1)::sum));
            });
    assertEquals(
        List.of("sum 3000", "sort 3000", "toArray 3000", "toArray 1099511627776", "sum 0"),
        traced("op", "n").stream().distinct().toList());
    assertEquals(
        Collections.nCopies(8, true),
        traced("site").stream()
            .map(
                site ->
                    site.matches("dev.offload.(StreamHookTest|Decided)\\..*")
                        || site.startsWith("org.junit"))
            .toList());
  }

  private static Reason reasonOf(IntStream stream) {
    assertTrue(stream.max().isPresent());
    return Decided.last().reason();
  }

  /** One change shows as the agent starts, the other at the first parallel stream. */
  @ParameterizedTest
  @CsvSource({
    "IntPipeline, summaryStatistics, summaryStatisticz",
    "AbstractPipeline, linkedOrConsumed, linkedOrConsumez"
  })
  void anUnknownJdkIsLeftAloneWithOneMessage(String type, String name, String changed)
      throws Exception {
    Class<?> target = Class.forName("java.util.stream." + type);
    Path file = folder.resolve("patch").resolve(fileName(target));
    Files.createDirectories(file.getParent());
    String text = new String(classFile(target), ISO_8859_1);
    Files.writeString(file, text.replace(name, changed), ISO_8859_1);
    String output =
        belowThreshold()
            .with("--patch-module=java.base=" + folder.resolve("patch"))
            .run(
                () -> {
                  Decided.never(
                      () -> assertEquals(2 * 4_498_500, parallel().sum() + parallel().sum()));
                  assertHooked(Reason.BELOW_THRESHOLD, Arrays::sort);
                });
    assertEquals(1, messages(output).size(), output);
    assertTrue(output.contains("does not know JDK") && output.contains(name), output);
  }

  @Test
  void neitherAnotherAgentNorAFailingLoggerDisturbsAStream() throws Exception {
    String output =
        new ChildJvm()
            .with("-javaagent:" + jarOf(OtherAgent.class) + "=idle", AGENT)
            .with("-Dgpu.enable=streams", "-Dgpu.threshold=1e12", "-Dgpu.verbose")
            .run(
                () -> {
                  OtherAgent.instrumentation.addTransformer(new OtherAgent(), true);
                  OtherAgent.instrumentation.retransformClasses(
                      Class.forName("java.util.stream.IntPipeline"));
                  Logger logger = Logger.getLogger("dev.offload");
                  logger.setFilter(
                      entry -> {
                        throw new LinkageError();
                      });
                  for (int round = 0; round < 2; round++) {
                    assertEquals(4_498_500, Decided.get(Reason.BELOW_THRESHOLD, parallel()::sum));
                  }
                  logger.setFilter(null);
                });
    assertEquals(1, output.lines().count(), output);
    assertTrue(output.contains("the hook failed"), output);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_19)
  void leavesAreTheJdksAfterTheCommonPoolHasGrown() throws Exception {
    ChildJvm.Scenario scenario =
        () -> {
          assertEquals(45, IntStream.range(0, 10).parallel().sum());
          ForkJoinPool.class
              .getMethod("setParallelism", int.class)
              .invoke(ForkJoinPool.commonPool(), 4 * ForkJoinPool.getCommonPoolParallelism());
          // The identity is added once for each leaf.
          System.out.print(
              IntStream.range(0, 200_000).parallel().map(i -> 0).reduce(1, Integer::sum));
        };
    ChildJvm hooked = new ChildJvm().with(AGENT, "-Dgpu.enable=streams", "-Dgpu.devices=none");
    String ofJdk = new ChildJvm().run(scenario);
    assertEquals(ofJdk, hooked.run(scenario).lines().reduce((a, b) -> b).orElseThrow());
  }
}
