package dev.offload;

import static dev.offload.SlowJvm.assertEachRanOnce;
import static dev.offload.SlowJvm.quickly;
import static dev.offload.SlowJvm.slowly;
import static dev.offload.SlowJvm.slowlyBut;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that the JVM starts and a GPU joins. */
class JoinedCallsTest extends AgentFixture {
  /** The JVM alone takes about a second, and on the host test device some seconds are a lot. */
  private static final int COUNT = 300_000;

  private static final int TRAPPING = COUNT * 7 / 10;
  private static final String ENFORCE_ALL = "-Dgpu.enforce=all";

  /** Checks that the call makes one decision, and that each side runs some of it. */
  private static <T> T joined(Supplier<T> call) {
    long before = decisions();
    T result = call.get();
    Decision decision = Decided.last();
    assertEquals(1, decisions() - before);
    assertTrue(decision.ranOnGpu(), decision::toString);
    assertTrue(decision.gpuElementCount() < decision.elementCount(), decision::toString);
    Decided.assertDetailHas(
        "ran " + decision.gpuElementCount() + " elements",
        "and left " + (decision.elementCount() - decision.gpuElementCount()));
    return result;
  }

  /** The JVM would take half a minute, so the GPU has time to start. */
  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aProgramsFirstCallGains(Backend backend) throws Exception {
    SlowJvm.on(backend, traceOption())
        .run(
            () -> {
              int[] out = new int[25 * COUNT];
              WeakReference<int[]> held = new WeakReference<>(out);
              addTo(out);
              assertEquals(Reason.FASTER, Decided.last().reason());
              assertEachRanOnce(out);
              out = null;
              System.gc();
              assertNull(held.get());
            });
    String[] line = traced("ran", "n", "n_gpu").get(0).split(" ", -1);
    assertEquals(List.of("gpu", "7500000"), List.of(line[0], line[1]));
    assertTrue(Long.parseLong(line[2]) > 0 && Long.parseLong(line[2]) < 7_500_000, line[2]);
  }

  /** As a helper does that runs all of a program's loops over one grid. */
  @Test
  void soDoesALongCallAmongShortOnesOfItsSite() throws Exception {
    SlowJvm.on(Backend.HOST)
        .run(
            () -> {
              int[] out = new int[20_000];
              IntConsumer call =
                  rounds ->
                      IntStream.range(0, out.length)
                          .parallel()
                          .forEach(i -> out[i] = slowlyAgain(i, rounds));
              IntStream.range(0, 1000).forEach(unused -> call.accept(0));
              await(
                  () -> {
                    IntStream.of(0, 0, 0, 15).forEach(call);
                    return Decided.last().ranOnGpu();
                  });
              assertTrue(Decided.last().gpuElementCount() > 0);
              assertEquals(slowlyAgain(7, 15), out[7]);
            });
  }

  private static int slowlyAgain(int x, int rounds) {
    int result = x;
    for (int round = 0; round < rounds; round++) {
      result = slowly(result);
    }
    return result;
  }

  private static void addTo(int[] out) {
    joined(
        () -> {
          IntStream.range(0, out.length).parallel().forEach(i -> out[i] += slowly(i));
          return out;
        });
  }

  /** Composes maps x -> a * x + b, which is associative but not commutative. */
  private static long compose(long first, long second) {
    int a = (int) (second >> 32) * (int) (first >> 32);
    int b = (int) (second >> 32) * (int) first + (int) second;
    return ((long) a << 32) | (b & 0xFFFFFFFFL);
  }

  private static LongStream maps(IntStream ints) {
    return ints.mapToLong(x -> ((long) (x | 1) << 32) | (x >>> 3));
  }

  /** An enforced call that traps is shared for certain, and its kernel is then ready. */
  @ParameterizedTest
  @EnumSource
  void everyTerminalKeepsItsOrderAndATrapCostsOnlyItsShard(Backend backend) throws Exception {
    SlowJvm.on(backend, ENFORCE_ALL)
        .run(
            () -> {
              List<Function<IntStream, Object>> terminals =
                  List.of(
                      ints -> Arrays.hashCode(ints.asDoubleStream().toArray()),
                      ints -> Arrays.hashCode(ints.filter(x -> x % 3 == 0).toArray()),
                      ints -> ints.filter(x -> x > 0).count(),
                      IntStream::sum,
                      IntStream::average,
                      ints -> ints.asDoubleStream().sum(),
                      ints -> ints.filter(x -> x == quickly(COUNT - 1)).min(),
                      ints -> ints.asLongStream().summaryStatistics().toString(),
                      ints -> maps(ints).reduce(JoinedCallsTest::compose),
                      ints -> maps(ints).reduce(1L << 32, JoinedCallsTest::compose),
                      ints -> ints.mapToObj(x -> Optional.of(x % 1000)).toList(),
                      ints -> ints.boxed().max(Comparator.comparingInt(x -> x % 100)),
                      ints -> ints.boxed().collect(Collectors.groupingBy(x -> x % 7)),
                      ints ->
                          ints.filter(x -> x == quickly(COUNT - 9) || x == quickly(COUNT - 5))
                              .findFirst());
              for (Function<IntStream, Object> terminal : terminals) {
                IntStream slow = IntStream.range(0, COUNT).map(i -> slowlyBut(i, TRAPPING));
                assertEquals(
                    terminal.apply(IntStream.range(0, COUNT).map(SlowJvm::quickly)),
                    joined(() -> terminal.apply(slow.parallel())));
                assertThrows(IllegalStateException.class, slow::sum);
              }

              int[] numbers = IntStream.range(0, COUNT).toArray();
              assertEquals(
                  IntStream.of(numbers).reduce(7, (a, b) -> a ^ b),
                  joined(() -> GpuArrays.reduce(numbers, 7, JoinedCallsTest::slowXor)));
            });
  }

  private static int slowXor(int a, int b) {
    boolean never = slowlyBut(a, TRAPPING) + slowlyBut(b, TRAPPING) == 1;
    return never ? 0 : a ^ b;
  }

  @ParameterizedTest
  @EnumSource
  void theCallKeepsItsPoolItsInterruptAndItsException(Backend backend) throws Exception {
    SlowJvm.on(backend, ENFORCE_ALL)
        .run(
            () -> {
              ForkJoinPool own = new ForkJoinPool(3);
              Object[] seen = new Object[1];
              IntUnaryOperator notesPool =
                  i -> {
                    if (i == TRAPPING) {
                      seen[0] = ForkJoinTask.getPool();
                    }
                    return slowly(i);
                  };
              Supplier<int[]> call =
                  () -> IntStream.range(0, 2 * COUNT).parallel().map(notesPool).toArray();
              assertEachRanOnce(own.submit(() -> joined(call)).get());
              assertSame(own, seen[0]);

              Thread.currentThread().interrupt();
              int[] result = joined(call);
              assertTrue(Thread.interrupted());
              assertEachRanOnce(result);

              RuntimeException thrown = new IllegalStateException();
              assertSame(thrown, failureOf(action -> GpuArrays.forEach(COUNT, action), thrown));
              // As in the JDK, another thread's exception may come wrapped in a copy.
              Throwable ofStream = failureOf(IntStream.range(0, COUNT).parallel()::forEach, thrown);
              assertSame(thrown, ofStream.getCause() != null ? ofStream.getCause() : ofStream);
            });
  }

  private static Throwable failureOf(Consumer<IntConsumer> loop, RuntimeException thrown) {
    int[] out = new int[COUNT];
    IntConsumer action =
        i -> {
          out[i] += slowlyBut(i, COUNT - 1);
          if (i == TRAPPING) {
            throw thrown;
          }
        };
    Throwable failure = assertThrows(thrown.getClass(), () -> loop.accept(action));
    assertTrue(IntStream.range(0, COUNT).allMatch(i -> out[i] == 0 || out[i] == quickly(i)));
    return failure;
  }

  /** The first try takes some 15 operations, and each shard as many. */
  @ParameterizedTest
  @CsvSource({"HOST,8", "CUDA,1"})
  @OnOneJdk
  void everyElementRunsOnceWhicheverOperationFails(Backend backend, int step) throws Exception {
    SlowJvm.on(backend, ENFORCE_ALL)
        .run(
            () -> {
              SlowJvm.runWithOneTrap(COUNT);
              int keptItsGain = 0;
              for (int operation = 1; operation <= 80; operation += step) {
                TestDevice.failAt(operation, operation + step > 80);
                SlowJvm.runWithOneTrap(COUNT);
                keptItsGain += TestDevice.faultFired() && Decided.last().ranOnGpu() ? 1 : 0;
              }
              assertTrue(keptItsGain > 0);
            });
  }

  /** Were the kernel not stopped, its one long element would take seconds. */
  @ParameterizedTest
  @EnumSource
  void anElementThatRunsFarLongerGoesBackToTheJvm(Backend backend) throws Exception {
    SlowJvm.on(backend)
        .run(
            () -> {
              int[] rounds = new int[COUNT];
              int[] out = new int[COUNT];
              Runnable call =
                  () -> GpuArrays.setAll(out, i -> slowly(i) + compiledSpin(i, rounds[i]));
              do {
                call.run();
              } while (Decided.last().gpuElementCount() < COUNT);

              rounds[TRAPPING] = 1 << 30;
              int expected = quickly(TRAPPING) + compiledSpin(TRAPPING, 1 << 30);
              do {
                call.run();
                assertEquals(expected, out[TRAPPING]);
                assertTrue(Decided.last().gpuElementCount() < COUNT, Decided.last()::toString);
              } while (!Decided.last().ranOnGpu() && Decided.last().reason() == Reason.MEASURING);
              Decided.assertDetailHas("runs far longer than the rest");
              assertEquals(quickly(5) + 5, out[5]);
            });
  }

  private static int compiledSpin(int x, int rounds) {
    int value = x;
    for (int round = 0; round < rounds; round++) {
      value = (value ^ (value >>> 7)) + round;
    }
    return value;
  }

  @ParameterizedTest
  @CsvSource({"OFFLOAD_TEST_KERNEL_SLOWNESS,256", "OFFLOAD_TEST_LINK_NANOS,10000"})
  @OnOneJdk
  void aSlowCardNeverGetsACallToItself(String variable, String value) throws Exception {
    SlowJvm.on(Backend.HOST)
        .env(variable, value)
        .run(
            () -> {
              int[] out = new int[COUNT];
              do {
                Arrays.fill(out, 0);
                IntStream.range(0, COUNT).parallel().forEach(i -> out[i] += slowly(i));
                assertEachRanOnce(out);
                assertTrue(Decided.last().gpuElementCount() < COUNT / 2, Decided.last()::toString);
              } while (Decided.last().reason() != Reason.CPU_FASTER);
              assertTrue(TestDevice.takeBytesUp() > 0);
            });
  }

  @ParameterizedTest
  @EnumSource
  void callsLargerThanTheCapComeToRunOnTheGpuAlone(Backend backend) throws Exception {
    SlowJvm.on(backend, "-Dgpu.memory=2m")
        .run(
            () -> {
              do {
                int[] out = new int[2 * COUNT];
                IntStream.range(0, out.length).parallel().forEach(i -> out[i] += slowly(i));
                assertEachRanOnce(out);
              } while (Decided.last().gpuElementCount() < 2 * COUNT);
              Decided.assertDetailHas(" shards, and left 0 to the JVM");
            });
  }

  /**
   * Each call ends before a translation could, and after a pause the next comes too late for it.
   */
  @ParameterizedTest
  @CsvSource({"HOST,0", "HOST,120", "CUDA,0"})
  void callsOfSomeMillisecondsComeToRunOnTheGpu(Backend backend, int pauseMillis) throws Exception {
    SlowJvm.on(backend)
        .run(
            () -> {
              IntUnaryOperator withMath = i -> slowly(i) + (i < 0 ? (int) Math.pow(i, 0.3) : 0);
              do {
                Thread.sleep(pauseMillis);
                assertEachRanOnce(IntStream.range(0, 4000).parallel().map(withMath).toArray());
              } while (Decided.last().gpuElementCount() < 4000);
            });
  }

  /** These are first calls, so their leaves are Offload's. */
  @Test
  void thePoolAddsThreadsForElementsThatBlockAndStopsAtShutdownNow() throws Exception {
    SlowJvm.on(Backend.HOST)
        .run(
            () -> {
              ForkJoinPool pool = new ForkJoinPool(15);
              Phaser all = new Phaser(100);
              IntConsumer meet = i -> all.arriveAndAwaitAdvance();
              pool.submit(() -> IntStream.range(0, 100).parallel().forEach(meet)).get();

              ForkJoinPool stopped = new ForkJoinPool(2);
              LongAdder ran = new LongAdder();
              IntConsumer stop =
                  i -> {
                    stopped.shutdownNow();
                    ran.increment();
                  };
              var unused = stopped.submit(() -> IntStream.range(0, 6400).parallel().forEach(stop));
              assertTrue(stopped.awaitTermination(1, TimeUnit.MINUTES));
              assertTrue(ran.sum() <= 1600, ran::toString);

              ForkJoinPool closing = new ForkJoinPool(2);
              IntUnaryOperator close =
                  i -> {
                    closing.shutdown();
                    return 1;
                  };
              assertEquals(
                  6400,
                  closing.submit(() -> IntStream.range(0, 6400).parallel().map(close).sum()).get());
            });
  }

  @Test
  void oneCallUsesSeveralGpus() throws Exception {
    SlowJvm.on(Backend.HOST)
        .env("OFFLOAD_TEST_DEVICES", "3")
        .env("OFFLOAD_TEST_KERNEL_SLOWNESS", "2")
        .run(
            () -> {
              IntUnaryOperator slow = SlowJvm::slowly;
              do {
                assertEachRanOnce(IntStream.range(0, 10 * COUNT).parallel().map(slow).toArray());
              } while (!Decided.last().detail().contains("3 GPUs ran"));
            });
  }

  @Test
  void aProgramThatWouldNotRepayCudaNeverStartsIt() throws Exception {
    SlowJvm.on(Backend.HOST)
        .run(
            () -> {
              Decided.run(
                  Reason.WARMING_UP, () -> GpuArrays.setAll(new int[5000], SlowJvm::slowly));
              // Its transfers would take longer than the JVM does, however often it is called.
              long[] table = new long[16 << 20];
              long start = System.nanoTime();
              while (System.nanoTime() - start < 1e9
                  || !Decided.last().detail().contains("expected")) {
                GpuArrays.forEach(1_000_000, i -> table[(i * 31) & 0xFFFFF]++);
              }
              assertEquals(Reason.CPU_FASTER, Decided.last().reason());
              assertGpuIsClosed();
            });
  }

  /** The loop translates, since it might have no iterations. */
  @Test
  void norDoesOneWhoseOnlyLoopCannotRunThere() throws Exception {
    SlowJvm.on(Backend.HOST)
        .run(
            () -> {
              Map<Integer, Float> weights = new ConcurrentHashMap<>(Map.of(1, 2f));
              int width = 1000;
              float[] out = new float[10_000];
              IntConsumer row =
                  i -> {
                    for (int j = 0; j < width; j++) {
                      out[i] += weights.getOrDefault(j & 3, 0f);
                    }
                  };
              long start = System.nanoTime();
              await(
                  () -> {
                    GpuArrays.forEach(out.length, row);
                    return System.nanoTime() - start > 2e9
                        && Decided.last().detail().contains("expected");
                  });
              assertEquals(Reason.WARMING_UP, Decided.last().reason());
              assertGpuIsClosed();
            });
  }

  private static void assertGpuIsClosed() {
    assertFalse(
        Thread.getAllStackTraces().keySet().stream()
            .anyMatch(thread -> thread.getName().startsWith("offload-copy")));
  }
}
