package dev.offload;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a loop over objects in blocks. Such a loop misses the cache once for each, and takes far
 * longer than a GPU's sort, so beside a GPU a long one runs in the common pool.
 */
final class Blocks {
  private static final int BLOCK = 1 << 13;
  private static final int LEAST_IN_PARALLEL = 1 << 16;

  interface Range {
    void run(int from, int to);
  }

  private Blocks() {}

  static void forEachIndex(int count, IntConsumer action) {
    forEach(
        count,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            action.accept(i);
          }
        });
  }

  /** Throws the first exception itself, once no block is running any more. */
  static void forEach(int count, Range range) {
    if (count <= BLOCK) {
      range.run(0, count);
      return;
    }
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    IntStream blocks = IntStream.rangeClosed(0, (count - 1) / BLOCK).map(block -> block * BLOCK);
    (mayUsePool(count) ? blocks.parallel() : blocks)
        .forEach(
            from -> {
              try {
                if (failure.get() == null) {
                  range.run(from, from + Math.min(BLOCK, count - from));
                }
              } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, e);
              }
            });
    if (failure.get() instanceof RuntimeException e) {
      throw e;
    } else if (failure.get() instanceof Error e) {
      throw e;
    }
  }

  /** A pool thread would wait for ever for a class that this thread is initialising. */
  private static boolean mayUsePool(int count) {
    return count >= LEAST_IN_PARALLEL
        && Settings.CURRENT.mode(Feature.SORT) != Mode.OFF
        && StackWalker.getInstance()
            .walk(frames -> frames.noneMatch(frame -> frame.getMethodName().equals("<clinit>")));
  }
}
