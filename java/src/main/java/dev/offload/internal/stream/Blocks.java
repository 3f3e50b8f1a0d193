package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a loop over objects in blocks. Such a loop misses the cache once for each, and takes far
 * longer than a GPU's sort, so beside a GPU a long one runs in the common pool.
 */
public final class Blocks {
  private static final int BLOCK = 1 << 13;
  private static final int LEAST_IN_PARALLEL = 1 << 16;

  public interface Range {
    void run(int from, int to);
  }

  private Blocks() {}

  public static void forEachIndex(int count, IntConsumer action) {
    forEach(count, each(action));
  }

  static Range each(IntConsumer action) {
    return (from, to) -> {
      for (int i = from; i < to; i++) {
        action.accept(i);
      }
    };
  }

  public static void forEach(int count, Range range) {
    forEach(count, 0, range);
  }

  /** This thread has at least the first {@code alone} indices to itself. */
  public static void forEach(int count, int alone, Range range) {
    if (count <= BLOCK) {
      range.run(0, count);
      return;
    }
    IntConsumer action =
        block -> range.run(block * BLOCK, (int) Math.min((block + 1L) * BLOCK, count));
    int blocks = (count - 1) / BLOCK + 1;
    int first = (alone + BLOCK - 1) / BLOCK;
    for (int block = 0; block < first; block++) {
      action.accept(block);
    }
    boolean parallel =
        count - alone >= LEAST_IN_PARALLEL && Settings.CURRENT.mode(Feature.SORT) != Mode.OFF;
    run(first, blocks, parallel, action);
  }

  /** Runs numbered blocks. Throws the first exception itself, once none is running any more. */
  static void run(int from, int to, boolean parallel, IntConsumer action) {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    IntConsumer guarded =
        block -> {
          try {
            if (failure.get() == null) {
              action.accept(block);
            }
          } catch (Throwable e) {
            failure.compareAndSet(null, e);
          }
        };
    IntStream blocks = IntStream.range(from, to);
    new Terminal(Operation.FOR_EACH, guarded)
        .runPastHook(Call.ofThisThread(), parallel && mayUsePool() ? blocks.parallel() : blocks);
    Throwable first = failure.get();
    if (first != null) {
      throw Failures.rethrow(first);
    }
  }

  /** A pool thread would wait for ever for a class that this thread is initialising. */
  private static boolean mayUsePool() {
    return StackWalker.getInstance()
        .walk(frames -> frames.noneMatch(frame -> frame.getMethodName().equals("<clinit>")));
  }
}
