package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RequireTest extends AgentFixture {
  private static final int COUNT = 3000;

  private static void assertBreach(Reason reason, Executable call) {
    GpuException breach = assertThrows(GpuException.class, call);
    assertEquals(reason, breach.reason(), breach::toString);
    assertTrue(
        breach.getMessage().matches("(?s)gpu.require: .* at .*RequireTest.*:\\d+ .*"),
        breach::toString);
  }

  private static int sumOfSquares(int count) {
    return IntStream.range(0, count).parallel().map(i -> i * i).sum();
  }

  private static void countByTheClock(int[] counts) {
    Arrays.parallelSetAll(
        counts,
        i -> counts[i] + Long.signum(System.nanoTime() | 1) * Long.signum(System.nanoTime() | 1));
  }

  private static final class Late {
    static final long START = System.nanoTime();

    static long sinceStart() {
      return System.nanoTime() - START;
    }
  }

  /** A sort and a terminal may stay with the JDK, but a step that is refused may not. */
  private static void assertStepsAreJudged() {
    assertEquals(COUNT, Arrays.stream(randomInts()).parallel().sorted().toArray().length);
    Set<Integer> seen = ConcurrentHashMap.newKeySet();
    IntStream.range(0, COUNT).parallel().map(i -> i * 3).forEach(seen::add);
    assertEquals(COUNT, seen.size());
    assertBreach(
        Reason.UNTRANSLATABLE,
        () -> IntStream.range(0, COUNT).parallel().map(i -> i * 3).filter(seen::remove).count());
  }

  private static String[] words() {
    return Arrays.stream(randomInts()).mapToObj(String::valueOf).toArray(String[]::new);
  }

  @ParameterizedTest
  @EnumSource
  void aCandidateThatStaysOnTheJvmThrowsOnceItsWorkIsDone(Backend backend) throws Exception {
    backend
        .jvm(AGENT, "-Dgpu.require= Streams, SORT")
        .run(
            () -> {
              int expected = IntStream.range(0, COUNT).map(i -> i * i).sum();
              assertEquals(expected, Decided.get(Reason.ENFORCED, () -> sumOfSquares(COUNT)));
              assertHooked(Reason.ENFORCED, Arrays::sort);
              Decided.run(Reason.TOO_SMALL, () -> countByTheClock(new int[999]));
              Decided.run(Reason.DISABLED, () -> GpuArrays.setAll(new int[COUNT], i -> i));

              int[] counts = new int[COUNT];
              assertBreach(Reason.UNTRANSLATABLE, () -> countByTheClock(counts));
              assertTrue(Arrays.stream(counts).allMatch(count -> count == 1));
              assertBreach(
                  Reason.TRAP,
                  () -> Arrays.parallelSetAll(counts, i -> i == 7 ? (int) System.nanoTime() : i));
              assertBreach(
                  Reason.UNTRANSLATABLE,
                  () -> Stream.generate(() -> 1).parallel().limit(COUNT).toList());
              assertThrows(
                  ArithmeticException.class, () -> Arrays.parallelSetAll(counts, i -> 1 / i));

              assertStepsAreJudged();

              String[] words = words();
              assertBreach(Reason.UNTRANSLATABLE, () -> Arrays.sort(words));
              assertTrue(
                  IntStream.range(1, COUNT).allMatch(i -> words[i - 1].compareTo(words[i]) <= 0));
            });
  }

  @Test
  void withNoGpuEveryCandidateThrowsAndNothingIsLost() throws Exception {
    new ChildJvm()
        .env("CUDA_VISIBLE_DEVICES", "-1")
        .with("-Dgpu.require=all")
        .run(
            () -> {
              int[] keys = randomInts();
              Reason lack = assertThrows(GpuException.class, () -> GpuArrays.sort(keys)).reason();
              assertTrue(lack == Reason.NO_DRIVER || lack == Reason.NO_DEVICE, lack::toString);
              assertArrayEquals(Arrays.stream(randomInts()).sorted().toArray(), keys);
              int[] shuffled = randomInts();
              String[] names = words();
              assertBreach(lack, () -> GpuArrays.sortPairs(shuffled, names));
              assertArrayEquals(Arrays.stream(shuffled).mapToObj(String::valueOf).toArray(), names);
              assertBreach(lack, () -> GpuArrays.setAll(keys, i -> i));
              assertEquals(COUNT - 1, keys[COUNT - 1]);
            });
  }

  @Test
  void underExplainOnlyTheCodeIsJudged() throws Exception {
    new ChildJvm()
        .env("CUDA_VISIBLE_DEVICES", "-1")
        .with(AGENT, "-Dgpu.require=all", "-Dgpu.explain")
        .run(
            () -> {
              Decided.run(Reason.EXPLAINED, () -> sumOfSquares(COUNT));
              assertEquals(1, checkedSort(randomInts(), 0, COUNT, Arrays::sort));
              Arrays.sort(words(), Comparator.comparingInt(String::length));
              assertStepsAreJudged();
              assertBreach(
                  Reason.UNTRANSLATABLE,
                  () -> Arrays.parallelSetAll(new long[COUNT], i -> Late.sinceStart()));
              assertBreach(Reason.UNTRANSLATABLE, () -> countByTheClock(new int[COUNT]));
              assertBreach(
                  Reason.UNTRANSLATABLE, () -> Arrays.sort(words(), Comparator.reverseOrder()));
            });
  }
}
