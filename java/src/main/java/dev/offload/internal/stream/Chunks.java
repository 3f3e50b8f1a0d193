package dev.offload.internal.stream;

import java.util.function.IntConsumer;

/**
 * Cuts a range for the JVM's side of {@link Elementwise}. The cuts depend on the count alone, so a
 * floating-point reduction that no GPU tries gives the same result each time.
 */
final class Chunks implements Cuts {
  private static final int MOST = 256;

  /** About what it costs to wake the pool. */
  private static final long SHORT_NANOS = 50_000;

  private final long first;
  private final long elements;
  final int count;

  Chunks(long first, long elements) {
    this.first = first;
    this.elements = elements;
    this.count = (int) Math.min(elements, MOST);
  }

  /** A chunk ends where the next starts, and none is empty. */
  int start(int chunk) {
    return (int) (first + elements * chunk / count);
  }

  @Override
  public long endOfLeaf(long position) {
    long chunk = ((position + 1) * count - 1) / elements;
    return elements * (chunk + 1) / count;
  }

  /** As {@link #forEach}, for the leaves that a GPU has not taken. */
  void runWorkers(Crew crew) {
    long start = System.nanoTime();
    while (crew.runLeaf()) {
      if (System.nanoTime() - start > SHORT_NANOS) {
        Blocks.run(0, count, true, task -> crew.runAllLeaves());
        return;
      }
    }
  }

  /** Starts on this thread, and brings in the common pool once the work proves to be long. */
  void forEach(IntConsumer action) {
    long start = System.nanoTime();
    for (int done = 1; done <= count; done++) {
      action.accept(done - 1);
      // Reading the clock may cost more than a chunk.
      if (Integer.bitCount(done) == 1 && done < count && System.nanoTime() - start > SHORT_NANOS) {
        Blocks.run(done, count, true, action);
        return;
      }
    }
  }
}
