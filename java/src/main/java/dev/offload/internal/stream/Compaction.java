package dev.offload.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.offload.IntToFloatFunction;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.config.Feature;
import dev.offload.internal.heap.Difference;
import dev.offload.internal.memory.ArrayCopies;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes an array of the indices that pass a test, or of a column's elements at them. The result is
 * a heap array; or the {@link ArrayCopies} of a device array, if the test reads one.
 */
public final class Compaction extends LambdaJob {
  /** Some of the result. Its writer takes the result, and the index at which it starts there. */
  private record Piece(int length, ObjIntConsumer<Object> writer) {}

  private final IntPredicate test;
  private final @Nullable Column source;
  private final ElementType type;

  /** What the JVM or the shards have found, in order. */
  private List<Piece> pieces = List.of();

  private Compaction(
      Operation operation,
      Pipeline pipeline,
      Object f,
      IntPredicate test,
      @Nullable Column source) {
    super(Feature.ELEMENTWISE, operation, pipeline, requireNonNull(f, "predicate"), null);
    this.test = test;
    this.source = source;
    type = source == null ? ElementType.INT : source.type;
  }

  /**
   * The GPU gives the array's elements to {@code predicate}, and the JVM its indices to {@code
   * test}.
   */
  public static Object filter(Object array, Object predicate, IntPredicate test) {
    Column source = Column.of(array);
    char type = source.type.descriptor;
    Pipeline steps =
        new Pipeline(array, type, 0, source.length, null, false).then(Step.FILTER, type, predicate);
    return run(Operation.FILTER, steps, predicate, test, source, source.isDeviceArray);
  }

  public static int[] filterIndices(int count, IntPredicate test) {
    return (int[]) run(Operation.FILTER, passing(count, test), test, test, null, false);
  }

  public static Object unique(Column keys) {
    IntPredicate test = startsRun(keys);
    Pipeline steps = passing(keys.length, test).then(Step.MAP, keys.type.descriptor, reader(keys));
    return run(Operation.UNIQUE, steps, keys, test, keys, keys.isDeviceArray);
  }

  static Object startsOfRuns(Operation operation, Column keys) {
    IntPredicate test = startsRun(keys);
    return run(operation, passing(keys.length, test), keys, test, null, keys.isDeviceArray);
  }

  private static IntPredicate startsRun(Column keys) {
    return i -> i == 0 || keys.rank(i) != keys.rank(i - 1);
  }

  private static Pipeline passing(int count, IntPredicate test) {
    return Elementwise.indices(count, null).then(Step.FILTER, 'I', test);
  }

  private static Object run(
      Operation operation,
      Pipeline steps,
      Object f,
      IntPredicate test,
      @Nullable Column source,
      boolean onDevice) {
    Pipeline whole = steps.then(Step.TO_ARRAY, steps.lastType(), null);
    Compaction job =
        new Compaction(operation, onDevice ? whole.withResultOnDevice() : whole, f, test, source);
    Outcome outcome = LambdaRouter.run(job);
    if (outcome.resident != 0) {
      return ArrayCopies.adopt(job.type, (int) outcome.passed, outcome.resident);
    }
    Object array = outcome.ranOnGpu ? requireNonNull(outcome.array) : job.joinedPieces();
    return onDevice ? ArrayCopies.copyOf(array) : array;
  }

  private static Object reader(Column source) {
    return switch (source.type) {
      case INT -> (IntUnaryOperator) i -> (int) source.get(i);
      case FLOAT -> (IntToFloatFunction) i -> Float.intBitsToFloat((int) source.get(i));
      case DOUBLE -> (IntToDoubleFunction) i -> Double.longBitsToDouble(source.get(i));
      default -> (IntToLongFunction) source::get;
    };
  }

  @Override
  boolean isDivisible() {
    return !pipeline.resultStays;
  }

  @Override
  void runOnJvm() {
    Chunks chunks = new Chunks(0, pipeline.count);
    Piece[] ofChunks = new Piece[chunks.count];
    chunks.forEach(chunk -> ofChunks[chunk] = mark(chunks.start(chunk), chunks.start(chunk + 1)));
    pieces = Arrays.asList(ofChunks);
  }

  @Override
  @Nullable String differenceOfResults(Difference search, Outcome ofGpu, Outcome ofJvm) {
    return search.between("the result", ofGpu.array, joinedPieces());
  }

  private record Found(List<Piece> pieces) {}

  @Override
  Parts inParts() {
    return new ChunkParts(pipeline) {
      @Override
      Object runLeaf(Segment leaf) {
        List<Piece> ofClaims = new ArrayList<>();
        while (leaf.claim()) {
          ofClaims.add(mark((int) leaf.claimStart, (int) leaf.claimEnd));
        }
        return new Found(ofClaims);
      }

      @Override
      Object resultOfShard(Outcome outcome, long from, long to) {
        Object array = requireNonNull(outcome.array);
        int length = Array.getLength(array);
        Piece piece =
            new Piece(length, (result, at) -> System.arraycopy(array, 0, result, at, length));
        return new Found(new ArrayList<>(List.of(piece)));
      }

      @Override
      Object merge(Object left, Object right) {
        ((Found) left).pieces.addAll(((Found) right).pieces);
        return left;
      }

      @Override
      void finish(@Nullable Object all) {
        if (all instanceof Found found) {
          pieces = found.pieces;
        }
      }
    };
  }

  /** Keeps a bit for each index, so that the result is the only large array that is made. */
  private Piece mark(int from, int to) {
    long[] marks = new long[(to - from - 1) / Long.SIZE + 1];
    int length = 0;
    for (int word = 0; word < marks.length; word++) {
      int first = from + word * Long.SIZE;
      long bits = 0;
      for (int bit = 0, end = Math.min(Long.SIZE, to - first); bit < end; bit++) {
        bits |= (test.test(first + bit) ? 1L : 0L) << bit;
      }
      marks[word] = bits;
      length += Long.bitCount(bits);
    }
    return new Piece(length, (result, at) -> gather(marks, from, Column.of(result), at));
  }

  private void gather(long[] marks, int from, Column result, int at) {
    int next = at;
    for (int word = 0; word < marks.length; word++) {
      for (long bits = marks[word]; bits != 0; bits &= bits - 1) {
        int index = from + word * Long.SIZE + Long.numberOfTrailingZeros(bits);
        result.set(next++, source == null ? index : source.get(index));
      }
    }
  }

  private Object joinedPieces() {
    int[] starts = new int[pieces.size() + 1];
    for (int piece = 0; piece < pieces.size(); piece++) {
      starts[piece + 1] = starts[piece] + pieces.get(piece).length;
    }
    Object result = type.newArray(starts[pieces.size()]);
    Chunks chunks = new Chunks(0, pieces.size());
    chunks.forEach(
        chunk -> {
          for (int piece = chunks.start(chunk); piece < chunks.start(chunk + 1); piece++) {
            pieces.get(piece).writer.accept(result, starts[piece]);
          }
        });
    return result;
  }
}
