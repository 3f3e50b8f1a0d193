package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a lambda writes reaches the heap exactly once, and nothing else does. */
class WriteBackTest {
  /** Several chunks of ints, and a part of one. */
  private static final int COUNT = 150_001;

  /** How many more a call makes depends on how its upload is cut up. */
  private static final int FEWEST_OPERATIONS = 12;

  @ParameterizedTest
  @CsvSource({"HOST,-Xshare:auto", "HOST,-Xcheck:jni", "CUDA,-Xshare:auto", "CUDA,-Xcheck:jni"})
  void eachWriteArrivesOnce(Backend backend, String option) throws Exception {
    String output =
        backend
            .jvmWithFaults(AgentFixture.AGENT, "-Dgpu.enforce=all", option)
            .run(
                () -> {
                  assertTrue(Gpu.warmUp());
                  aForcedCallLeavesNoWorkBehind();
                  faultsInTurn(WriteBackTest::raise);
                  faultsInTurn(WriteBackTest::raiseAndCollect);
                  anotherThreadsElementsSurvive();
                  onlyWhatIsNeededTravels();
                  manyThreadsShareASite();

                  TestDevice.failAt(FEWEST_OPERATIONS, true);
                  checkRaised(Reason.DEVICE_LOST, WriteBackTest::raiseAndCollect);
                  checkRaised(Reason.DEVICE_LOST, WriteBackTest::raise);
                });
    List<String> messages = AgentFixture.messages(output);
    assertTrue(messages.size() == 1 && messages.get(0).contains("device-lost"), output);
    assertTrue(output.lines().count() <= 2, output);
  }

  private static int[] filled(int count, IntUnaryOperator element) {
    return IntStream.range(0, count).map(element).toArray();
  }

  private static void raise(int[] a) {
    raise(a, 0, a.length);
  }

  private static void raise(int[] a, int from, int to) {
    GpuArrays.forEach(from, to, i -> a[i] += 1);
  }

  private static void raiseAndCollect(int[] a) {
    assertArrayEquals(a, IntStream.range(0, a.length).parallel().map(i -> a[i] += 1).toArray());
  }

  private static Reason checkRaised(Consumer<int[]> call) {
    int[] a = filled(COUNT, i -> i);
    call.accept(a);
    assertArrayEquals(filled(COUNT, i -> i + 1), a);
    return Decided.last().reason();
  }

  private static void checkRaised(Reason reason, Consumer<int[]> call) {
    assertEquals(reason, checkRaised(call), Decided.last()::toString);
  }

  /** Work in the background would take a fault that is meant for the next call. */
  private static void aForcedCallLeavesNoWorkBehind() throws InterruptedException {
    double[] a = new double[COUNT];
    TestDevice.failAt(1, false);
    GpuArrays.forEach(2000, i -> a[i] = slowRoot(i));
    TestDevice.failAt(1, false);
    assertEquals(Reason.DEVICE_FAULT, Decided.last().reason());
    Thread.sleep(300);
    assertFalse(TestDevice.faultFired());
    TestDevice.failAt(0, false);
    Keys.assertSorts(Reason.ENFORCED, int.class, 100);
  }

  /** Slow enough on the JVM to be worth a kernel, and too quick for the GPU to join again. */
  private static double slowRoot(double x) {
    for (int step = 0; step < 300; step++) {
      x = Math.sqrt(x + step);
    }
    return x;
  }

  private static void faultsInTurn(Consumer<int[]> call) {
    IntConsumer passing = operation -> TestDevice.failAt(operation, false);
    faultsInTurn(call, passing); // This round also loads the kernel and fills the pools.
    faultsInTurn(call, TestDevice::failFrom);
    faultsInTurn(call, passing);
  }

  private static void faultsInTurn(Consumer<int[]> call, IntConsumer fault) {
    for (int operation = 1; ; operation++) {
      fault.accept(operation);
      Reason reason = checkRaised(call);
      boolean fired = TestDevice.faultFired();
      TestDevice.failAt(0, false);
      assertEquals(fired ? Reason.DEVICE_FAULT : Reason.ENFORCED, reason, "at " + operation);
      if (!fired) {
        assertTrue(operation > FEWEST_OPERATIONS, "operations: " + operation);
        return;
      }
      Keys.assertSorts(Reason.ENFORCED, int.class, 100); // Three faults in a row lose the device.
    }
  }

  /** The two sides own alternate bytes, and the kernel reads the array too. */
  private static void anotherThreadsElementsSurvive() throws Exception {
    byte[] a = new byte[4 * COUNT];
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger rounds = new AtomicInteger();
    CompletableFuture<Void> other =
        CompletableFuture.runAsync(
            () -> {
              for (; !done.get(); rounds.incrementAndGet()) {
                for (int i = 1; i < a.length; i += 2) {
                  a[i]++;
                }
              }
            });
    int calls = 0;
    for (; calls < 10 || rounds.get() < 100; calls++) {
      Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(a.length / 2, i -> a[2 * i]++));
    }
    done.set(true);
    other.get();
    for (int i = 0; i < a.length; i++) {
      assertEquals((byte) (i % 2 == 0 ? calls : rounds.get()), a[i]);
    }
  }

  /** Allows for a call's own records, and for results coming back in whole chunks. */
  private static void assertTravels(long up, long down, Runnable call) {
    TestDevice.takeBytesUp();
    TestDevice.takeBytesDown();
    Decided.run(Reason.ENFORCED, call);
    assertEquals((double) up, (double) TestDevice.takeBytesUp(), 4096, "bytes up");
    assertEquals((double) down, (double) TestDevice.takeBytesDown(), 256 << 10, "bytes down");
  }

  private static void onlyWhatIsNeededTravels() {
    int count = 1_000_000;
    int from = 300_001;
    int to = 400_003;
    int[] a = filled(count, i -> 5);
    assertTravels(0, 4L * (to - from), () -> GpuArrays.forEach(from, to, i -> a[i] = 7));
    assertTravels(4L * (to - from), 4L * (to - from), () -> raise(a, from, to));
    assertArrayEquals(filled(count, i -> i >= from && i < to ? 8 : 5), a);
    assertTravels(
        4L * (to - from),
        0,
        () -> assertEquals(8 * (to - from), Arrays.stream(a, from, to).parallel().sum()));
  }

  /** All meet the site for the first time together, and each owns a slice of one array. */
  private static void manyThreadsShareASite() throws Exception {
    int threads = 16;
    int slice = 1001;
    int rounds = 10;
    int[] a = new int[threads * slice];
    long before = Gpu.callCount(Reason.ENFORCED);
    CyclicBarrier start = new CyclicBarrier(threads);
    Callable<Decision> work =
        () -> {
          int from = start.await() * slice;
          for (int round = 0; round < rounds; round++) {
            GpuArrays.forEach(from, from + slice, i -> a[i] += i);
          }
          return Decided.last();
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    for (Future<Decision> last : pool.invokeAll(Collections.nCopies(threads, work))) {
      assertEquals(Reason.ENFORCED, last.get().reason(), last.get().toString());
    }
    pool.shutdown();
    assertArrayEquals(filled(a.length, i -> i * rounds), a);
    assertEquals((long) threads * rounds, Gpu.callCount(Reason.ENFORCED) - before);
  }
}
