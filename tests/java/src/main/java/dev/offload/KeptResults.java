package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Keeping.Kind;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs loops whose results stay on the card, and checks the heap wherever it can be seen. */
final class KeptResults {
  static final int EXIT_CODE = 42;

  private static final int STEPS = 20;
  private static final int BLOCK = 64;
  private static final int BLOCKS = 5001;

  private KeptResults() {}

  static void check(Keeping keeping) {
    assertStays(keeping, "a counted loop", simulation -> simulation.run(STEPS));
    assertStays(keeping, "a break", KeptResults::leaveByBreak);
    assertStays(keeping, "the host's exception", throwing(KeptResults::leaveByDivision));
    assertStays(keeping, "an element's exception", throwing(KeptResults::leaveByElement));
    besideCollections(keeping);
    for (HostWrite write : HostWrite.values()) {
      withWritesBetween(write);
    }
    twoThreadsOwnAHalfEach();
  }

  /** Immutable, and so safe to hand over by a plain store. */
  private static final class Frame {
    static Frame latest;

    final int[] pixels;
    final int shade;

    Frame(int[] buffer, int shade) {
      IntStream.range(0, buffer.length).parallel().forEach(i -> buffer[i] = shade);
      this.pixels = buffer;
      this.shade = shade;
    }
  }

  static void publishByFinalFields() {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> viewer =
        start(
            () -> {
              for (; !done.get(); LockSupport.parkNanos(100_000)) {
                Frame frame = Frame.latest;
                assertTrue(frame == null || frame.pixels[20_000] == frame.shade);
              }
            });
    int[][] buffers = new int[100][40_000];
    long before = Gpu.callCount(Reason.ENFORCED);
    for (int step = 0; step < buffers.length; step++) {
      Frame.latest = new Frame(buffers[step], step + 1);
    }
    done.set(true);
    viewer.join();
    assertEquals(buffers.length, Gpu.callCount(Reason.ENFORCED) - before);
  }

  static void assertStays(Keeping keeping, String what, Consumer<Simulation> loop) {
    Simulation expected = Simulation.after(loop);
    keeping.assertStays(Kind.RESULT, what, () -> Simulation.downloadsLittle(loop, expected, what));
  }

  private static Consumer<Simulation> throwing(Consumer<Simulation> loop) {
    return simulation -> assertThrows(ArithmeticException.class, () -> loop.accept(simulation));
  }

  private static void leaveByBreak(Simulation simulation) {
    while (true) {
      simulation.step();
      if (simulation.residual(-1) % 4 == 0 && simulation.steps >= STEPS) {
        break;
      }
    }
  }

  private static void leaveByDivision(Simulation simulation) {
    while (STEPS / (STEPS - simulation.steps) > 0) {
      simulation.step();
    }
  }

  private static void leaveByElement(Simulation simulation) {
    for (int step = 1; step <= 2 * STEPS; step++) {
      simulation.step();
      simulation.residual(step == STEPS ? 20_000 : -1);
    }
  }

  private static CompletableFuture<Void> start(Runnable task) {
    return CompletableFuture.runAsync(task, work -> new Thread(work).start());
  }

  /** The arrays move while their contents are on the card. */
  private static void besideCollections(Keeping keeping) {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> collector =
        start(
            () -> {
              while (!done.get()) {
                LockSupport.parkNanos(10_000_000);
                System.gc();
              }
            });
    keeping.assertStays(Kind.RESULT_BESIDE_THREADS, "collections", SteadyLoop::downloadsLittle);
    done.set(true);
    collector.join();
  }

  private static void stir(byte[] bytes, int firstBlock, int endBlock, boolean parallel) {
    IntStream blocks = IntStream.range(firstBlock, endBlock);
    (parallel ? blocks.parallel() : blocks)
        .forEach(
            block -> {
              int hash = block;
              for (int i = 0; i < BLOCK; i++) {
                hash = 31 * hash + bytes[block * BLOCK + i];
                bytes[block * BLOCK + i] = (byte) (hash >> 3);
              }
            });
  }

  private static void assertSameOnGpu(int calls, String what, Function<Boolean, byte[]> loop) {
    long before = Gpu.callCount(Reason.ENFORCED);
    assertArrayEquals(loop.apply(false), loop.apply(true), what);
    assertEquals(calls, Gpu.callCount(Reason.ENFORCED) - before, what);
  }

  /** The host reads nothing first, which would bring the results down by itself. */
  private static void withWritesBetween(HostWrite write) {
    assertSameOnGpu(
        STEPS,
        write.name(),
        parallel -> {
          byte[] bytes = Input.noise(BLOCKS * BLOCK, 1);
          ByteBuffer wrapped = ByteBuffer.wrap(bytes);
          byte[] news = Input.noise(HostWrite.BYTES, 2);
          for (int step = 1; step <= STEPS; step++) {
            stir(bytes, 0, BLOCKS, parallel);
            if (step % 7 == 0) {
              write.put(news, wrapped, step * 10_007);
            }
          }
          return bytes;
        });
  }

  /** The halves meet inside a page. */
  private static void twoThreadsOwnAHalfEach() {
    assertSameOnGpu(
        4 * STEPS,
        "two threads",
        parallel -> {
          byte[] bytes = Input.noise(2 * BLOCKS * BLOCK, 1);
          CompletableFuture<Void> other = start(() -> stirAHalf(bytes, BLOCKS, parallel));
          stirAHalf(bytes, 0, parallel);
          other.join();
          return bytes;
        });
  }

  private static void stirAHalf(byte[] bytes, int firstBlock, boolean parallel) {
    for (int step = 0; step < 2 * STEPS; step++) {
      stir(bytes, firstBlock, firstBlock + BLOCKS, parallel);
      bytes[firstBlock * BLOCK]++;
      bytes[(firstBlock + BLOCKS) * BLOCK - 1]++;
    }
  }

  /** What {@link #leaveByExit} prints. */
  static String savedAtExit() {
    return saved(Simulation.after(simulation -> simulation.run(STEPS)));
  }

  private static String saved(Simulation simulation) {
    return "saved " + simulation.hash() + " after " + simulation.steps + " steps";
  }

  static void leaveByExit() {
    Simulation simulation = new Simulation(true);
    long before = Gpu.callCount(Reason.ENFORCED);
    Runnable hook =
        () -> {
          System.out.println(saved(simulation));
          assertEquals(2 * STEPS, Gpu.callCount(Reason.ENFORCED) - before);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
    while (true) {
      simulation.step();
      if (simulation.steps == STEPS) {
        System.exit(EXIT_CODE);
      }
    }
  }
}
