package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.offload.internal.sort.SortInternals;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sorts in a loop while other threads allocate in a tight heap. An {@code OutOfMemoryError} on any
 * thread fails the child. The worst stall of an allocation is printed, and not judged.
 */
class CollectorTest {
  private static final int ALLOCATORS = 4;
  private static final int LIVE_BLOCKS = 100;
  private static final int BLOCK_BYTES = 200_000;
  private static final long PHASE_NANOS = 2_000_000_000L;

  static Stream<Arguments> backendsAndCollectors() {
    return Stream.of(Backend.values())
        .flatMap(b -> Stream.of("G1", "Z", "Parallel", "Serial").map(gc -> Arguments.of(b, gc)));
  }

  @ParameterizedTest
  @MethodSource("backendsAndCollectors")
  void sortingNeverStarvesTheCollector(Backend backend, String collector) throws Exception {
    boolean sanitized = System.getenv().getOrDefault("OFFLOAD_TEST_WRAPPER", "").contains("san.so");
    assumeFalse(
        sanitized && collector.equals("Z"), "a sanitizer takes the addresses of ZGC's heap");
    int arrayMib = backend == Backend.CUDA ? 1024 : 32;
    String output =
        backend
            .jvm(
                "-Dgpu.enforce=sort",
                "-XX:+Use" + collector + "GC",
                "-Xmn48m",
                "-Xmx" + (arrayMib + 256) + "m")
            .run(() -> sortBesideAllocators(arrayMib));
    System.out.print(backend + ", " + collector + ": " + output);
  }

  @ParameterizedTest
  @EnumSource
  void aFullHeapStillSorts(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=sort", "-XX:+UseSerialGC", "-Xmx16m")
        .run(CollectorTest::sortOnAFullHeap);
  }

  @Test
  void objectsStillReachTheirPlacesOnAFullHeap() throws Exception {
    new ChildJvm()
        .with("-XX:+UseSerialGC", "-Xmx16m")
        .run(
            () -> {
              Integer[] source = IntStream.range(0, 20_000).boxed().toArray(Integer[]::new);
              int[] indices = IntStream.range(0, 20_000).map(i -> 19_999 - i).toArray();
              SortInternals.gather(source, indices, source.clone());
              Integer[] target = source.clone();
              Object[] ballast = fillTheHeap();
              SortInternals.gather(source, indices, target);
              ballast[0] = null;
              assertArrayEquals(IntStream.of(indices).boxed().toArray(), target);
            });
  }

  /** The rest of the ballast hangs on element 0. */
  private static Object[] fillTheHeap() {
    Object[] ballast = null;
    for (int slots = 1 << 16; slots > 0; ) {
      try {
        Object[] more = new Object[slots];
        more[0] = ballast;
        ballast = more;
      } catch (OutOfMemoryError e) {
        slots /= 2;
      }
    }
    return ballast;
  }

  private static void sortOnAFullHeap() {
    GpuArrays.sort(new int[100_000]);
    int[] keys = IntStream.range(0, 100_000).map(i -> -i).toArray();
    Object[] ballast = fillTheHeap();
    GpuArrays.sort(keys);
    ballast[0] = null;
    assertEquals(2, Gpu.callCount(Reason.ENFORCED));
    assertArrayEquals(IntStream.rangeClosed(-99_999, 0).toArray(), keys);
  }

  private static void sortBesideAllocators(int arrayMib) throws InterruptedException {
    int[] keys = new int[arrayMib << 18];
    LargeKeys.fillAndSortOnGpu(keys, 1);
    long alone = worstStallDuring(() -> LockSupport.parkNanos(1_000_000));
    // Sorted keys take the same path, and no time goes on anything but sorting.
    long sorting = worstStallDuring(() -> GpuArrays.sort(keys));
    worstStallDuring(() -> LargeKeys.fillAndSortOnGpu(keys, System.nanoTime()));
    assertTrue(Gpu.callCount(Reason.ENFORCED) > 2);
    System.out.printf(
        "worst stall %d ms beside %d sorts of %d MiB, %d ms with none%n",
        sorting / 1_000_000, Gpu.callCount(Reason.ENFORCED), arrayMib, alone / 1_000_000);
  }

  private static long worstStallDuring(Runnable work) throws InterruptedException {
    AtomicBoolean done = new AtomicBoolean();
    LongAccumulator worst = new LongAccumulator(Math::max, 0);
    List<Thread> allocators = new ArrayList<>();
    while (allocators.size() < ALLOCATORS) {
      Thread allocator = new Thread(() -> allocateUntil(done, worst));
      allocators.add(allocator);
      allocator.start();
    }
    for (long start = System.nanoTime(); System.nanoTime() - start < PHASE_NANOS; ) {
      work.run();
    }
    done.set(true);
    for (Thread allocator : allocators) {
      allocator.join();
    }
    return worst.get();
  }

  /** Blocks live long enough to be promoted, so the old generation keeps filling too. */
  private static void allocateUntil(AtomicBoolean done, LongAccumulator worst) {
    SplittableRandom random = new SplittableRandom(1);
    byte[][] live = new byte[LIVE_BLOCKS][];
    while (!done.get()) {
      long start = System.nanoTime();
      live[random.nextInt(live.length)] = new byte[BLOCK_BYTES];
      worst.accumulate(System.nanoTime() - start);
    }
  }
}
