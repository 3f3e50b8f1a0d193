package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A parallel stream that the JVM would run on one thread has no race, and is given none. */
class OneThreadTest extends AgentFixture {
  private static final int N = 100_000;
  private static final String COMMON = "-Djava.util.concurrent.ForkJoinPool.common.";

  public static final class NoWorkers implements ForkJoinPool.ForkJoinWorkerThreadFactory {
    @Override
    public ForkJoinWorkerThread newThread(ForkJoinPool pool) {
      return null;
    }
  }

  private static final class Counter {
    int count;
  }

  private static ChildJvm jvm(Backend backend, String pool) {
    return backend.jvm("-Dgpu.enforce=streams", AGENT, COMMON + pool);
  }

  @ParameterizedTest
  @EnumSource
  void inACommonPoolOfNoWorkers(Backend backend) throws Exception {
    jvm(backend, "parallelism=0").run(OneThreadTest::onlyIndependentElementsLeave);
  }

  @Test
  void inACommonPoolThatCanMakeNoWorkers() throws Exception {
    jvm(Backend.HOST, "threadFactory=" + NoWorkers.class.getName())
        .run(OneThreadTest::onlyIndependentElementsLeave);
  }

  @ParameterizedTest
  @EnumSource
  void inAPoolOfOneWorker(Backend backend) throws Exception {
    jvm(backend, "parallelism=1")
        .run(
            () -> {
              ForkJoinPool pool = new ForkJoinPool(1);
              // Not submit and join, by which this thread might run the task itself.
              CompletableFuture.runAsync(OneThreadTest::onlyIndependentElementsLeave, pool).get();
              // Here a worker joins the caller, so the program has seen to its own races.
              int[] reversed = new int[N];
              Decided.run(Reason.ENFORCED, () -> range().forEach(i -> reversed[N - 1 - i] = i));
              assertArrayEquals(IntStream.range(0, N).map(i -> N - 1 - i).toArray(), reversed);
            });
  }

  private static IntStream range() {
    return IntStream.range(0, N).parallel();
  }

  private static void staysOnTheJvm(Runnable call) {
    Decided.run(Reason.UNTRANSLATABLE, call);
    Decided.assertDetailHas("one thread");
  }

  private static void onlyIndependentElementsLeave() {
    int[] bins = new int[16];
    staysOnTheJvm(() -> range().forEach(i -> bins[i * 31 & 15]++));
    assertEquals(N, IntStream.of(bins).sum());

    Counter counter = new Counter();
    staysOnTheJvm(() -> assertEquals(N, range().filter(i -> ++counter.count > 0).count()));
    assertEquals(N, counter.count);

    int[] overlapping = new int[N + 1];
    staysOnTheJvm(() -> range().forEach(i -> overlapping[i + 1] += (overlapping[i] >>> 31) + 1));
    int[] alias = overlapping;
    staysOnTheJvm(() -> range().forEach(i -> overlapping[i + 1] += (alias[i] >>> 31) + 1));
    assertEquals(2 * N, IntStream.of(overlapping).sum());

    int[] own = new int[N];
    Decided.run(Reason.ENFORCED, () -> range().forEach(i -> own[i] += i % 3));
    assertEquals(N - 1, Decided.get(Reason.ENFORCED, () -> range().map(i -> own[i]).sum()));
  }
}
