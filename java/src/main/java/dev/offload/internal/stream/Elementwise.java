package dev.offload.internal.stream;

import dev.offload.GpuArrays;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.config.Feature;
import dev.offload.internal.heap.Difference;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@link GpuArrays} that take a lambda. Each {@code body} does the work for one index,
 * by calling the user's function {@code f}.
 */
public final class Elementwise {
  private Elementwise() {}

  public static void map(int srcLength, int dstLength, Object f, IntConsumer body) {
    checkLength("src", srcLength, dstLength);
    loop(Operation.MAP, 0, dstLength, f, body);
  }

  public static void zip(int aLength, int bLength, int dstLength, Object f, IntConsumer body) {
    checkLength("a", aLength, dstLength);
    checkLength("b", bLength, dstLength);
    loop(Operation.ZIP, 0, dstLength, f, body);
  }

  public static void setAll(int length, Object f, IntConsumer body) {
    loop(Operation.SET_ALL, 0, length, f, body);
  }

  public static void forEach(int from, int to, IntConsumer action) {
    if (from > to) {
      throw new IllegalArgumentException("from(" + from + ") > to(" + to + ")");
    }
    loop(Operation.FOR_EACH, from, to, action, action);
  }

  /** The GPU reads {@code source}, and the JVM the same elements through {@code fold}. */
  public static Number reduce(Object source, Fold fold, Number start) {
    Pipeline elements = new Pipeline(source, fold.type, 0, fold.length, start, false);
    return reduce(Operation.REDUCE, elements, fold.operator, fold, start);
  }

  /** {@code terms} has the identity, and every step but the terminal. */
  static Number reduce(Operation operation, Pipeline terms, Object f, Fold fold, Number start) {
    var job =
        new FoldJob(operation, terms, Step.REDUCE, f, fold) {
          Number total = start;

          @Override
          void runOnJvm() {
            if (fold.length > 0) {
              total = fold.combine(start, runningTotals()[chunks.count - 1]);
            }
          }

          @Override
          @Nullable String differenceOfResults(Difference search, Outcome ofGpu, Outcome ofJvm) {
            return search.between("the result", ofGpu.valueAs(fold.type), total);
          }

          @Override
          Parts inParts() {
            return new ChunkParts(pipeline) {
              @Override
              @Nullable Object runLeaf(Segment leaf) {
                Number value = null;
                while (leaf.claim()) {
                  int from = (int) leaf.claimStart;
                  int to = (int) leaf.claimEnd;
                  value =
                      value == null
                          ? fold.run(fold.get(from), from + 1, to, false)
                          : fold.run(value, from, to, false);
                }
                return value;
              }

              @Override
              Object resultOfShard(Outcome outcome, long from, long to) {
                return outcome.valueAs(fold.type);
              }

              @Override
              Object merge(Object left, Object right) {
                return fold.combine((Number) left, (Number) right);
              }

              @Override
              void finish(@Nullable Object all) {
                total = all == null ? start : fold.combine(start, (Number) all);
              }
            };
          }
        };
    Outcome outcome = LambdaRouter.run(job);
    return outcome.ranOnGpu ? outcome.valueAs(fold.type) : job.total;
  }

  /** As for {@link #reduce}. */
  public static void prefixSum(Object source, Fold fold) {
    Pipeline elements = new Pipeline(source, fold.type, 0, fold.length, null, false);
    LambdaRouter.run(
        new FoldJob(Operation.PREFIX_SUM, elements, Step.PREFIX, fold.operator, fold) {
          @Override
          void runOnJvm() {
            Number[] totals = runningTotals();
            chunks.forEach(
                chunk -> {
                  Number carry = chunk == 0 ? fold.get(0) : totals[chunk - 1];
                  fold.run(carry, Math.max(1, chunks.start(chunk)), chunks.start(chunk + 1), true);
                });
          }

          @Override
          Parts inParts() {
            throw new IllegalStateException("each part of a scan needs all those before it");
          }
        });
  }

  private static void checkLength(String name, int length, int dstLength) {
    if (length != dstLength) {
      throw new IllegalArgumentException(
          name + ".length(" + length + ") != dst.length(" + dstLength + ")");
    }
  }

  static void checkNotNegative(String name, int value) {
    if (value < 0) {
      throw new IllegalArgumentException(name + "(" + value + ") < 0");
    }
  }

  /** Returns the indices of a call, to which its steps are to be added. */
  static Pipeline indices(int count, @Nullable Number identity) {
    checkNotNegative("count", count);
    return new Pipeline(null, 'I', 0, count, identity, false);
  }

  static void loop(Operation operation, int from, int to, Object f, IntConsumer body) {
    loop(operation, from, to, f, body, Blocks.each(body));
  }

  /** The JVM runs {@code range}, which has the effect of {@code body} for each of its indices. */
  static void loop(
      Operation operation, int from, int to, Object f, IntConsumer body, Blocks.Range range) {
    Objects.requireNonNull(f, "the function is null");
    Pipeline pipeline =
        new Pipeline(null, 'I', from, (long) to - from, null, false).then(Step.FOR_EACH, 'I', body);
    LambdaJob job =
        new LambdaJob(Feature.ELEMENTWISE, operation, pipeline, f, null) {
          @Override
          void runOnJvm() {
            runInChunks(range);
          }

          /** The range may leave the body's effects in other places. */
          @Override
          void runForComparison(Outcome outcome) {
            runInChunks(Blocks.each(body));
          }

          private void runInChunks(Blocks.Range work) {
            Chunks chunks = new Chunks(pipeline.first, pipeline.count);
            chunks.forEach(chunk -> work.run(chunks.start(chunk), chunks.start(chunk + 1)));
          }

          @Override
          Parts inParts() {
            return new ChunkParts(pipeline) {
              @Override
              @Nullable Object runLeaf(Segment leaf) {
                while (leaf.claim()) {
                  range.run((int) (from + leaf.claimStart), (int) (from + leaf.claimEnd));
                }
                return null;
              }
            };
          }
        };
    LambdaRouter.run(job);
  }

  private abstract static class FoldJob extends LambdaJob {
    final Fold fold;
    final Chunks chunks;

    FoldJob(Operation operation, Pipeline terms, Step terminal, Object f, Fold fold) {
      super(
          Feature.ELEMENTWISE, operation, terms.then(terminal, fold.type, fold.operator), f, null);
      this.fold = fold;
      this.chunks = new Chunks(0, fold.length);
    }

    /** For each chunk, all the elements up to its end, combined. */
    final Number[] runningTotals() {
      Number[] totals = new Number[chunks.count];
      chunks.forEach(
          chunk -> {
            int from = chunks.start(chunk);
            totals[chunk] = fold.run(fold.get(from), from + 1, chunks.start(chunk + 1), false);
          });
      for (int chunk = 1; chunk < totals.length; chunk++) {
        totals[chunk] = fold.combine(totals[chunk - 1], totals[chunk]);
      }
      return totals;
    }
  }
}
