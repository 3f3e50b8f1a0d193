package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import dev.offload.internal.stream.SourceReader.SourceFailure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Collector;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Shows that one terminal of a parallel stream gives the same when the JDK runs it as when Offload
 * reads it, cuts it into leaves, and merges those.
 */
final class TerminalSelfTest extends SelfTest {
  private final StreamReader reader;
  private final Operation operation;
  private final int arity;
  private final char type;

  TerminalSelfTest(StreamReader reader, Terminal seen, char type) {
    super(String.join(".", StreamSelfTests.nameOf(type), seen.operation.label));
    this.reader = reader;
    this.type = type;
    operation = seen.operation;
    arity = seen.arity();
  }

  @Override
  protected void run() throws ReflectiveOperationException, SourceFailure, UnknownJdkException {
    double[] numbers = Samples.numbers(13 * StreamPool.parallelism() + 30);
    for (int i = 1; type == 'D' && i < numbers.length; i += 2) {
      numbers[i] = Math.scalb(numbers[i] / 7, i % 11 * 9 - 20); // So that sums must round.
    }
    if (operation != Operation.COUNT) {
      compare(numbers, false);
    }
    if (operation == Operation.COUNT || operation == Operation.REDUCE) {
      compare(numbers, true);
    }
    for (int i = 0; type == 'D' && i < 2; i++) {
      numbers[7] = i == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
      compare(numbers, operation == Operation.COUNT);
    }
  }

  private void compare(double[] numbers, boolean filters)
      throws ReflectiveOperationException, SourceFailure, UnknownJdkException {
    BaseStream<?, ?> ours = stream(numbers, filters);
    PipelineSelfTest.requireNoInheritedFields(ours);
    Terminal ofOurs = terminal();
    StreamJob job = reader.read(ours, ofOurs, null);
    if (job == null || job.refusal != null) {
      throw new UnknownJdkException("its sample cannot be read");
    }
    Object actual = describe(ofOurs, runInLeaves(job));
    BaseStream<?, ?> jdks = stream(numbers, filters);
    Terminal ofJdk = terminal();
    require(describe(ofJdk, ofJdk.run(jdks)).equals(actual), "it gives another result");
    PipelineSelfTest.requireUsed(jdks);
  }

  private BaseStream<?, ?> stream(double[] numbers, boolean filters) {
    Object parallel = Samples.stream(type, numbers).parallel();
    Object mapped = StreamSteps.add(parallel, Step.MAP, type, new Samples.Successor());
    return StreamSteps.as(
        filters ? StreamSteps.add(mapped, Step.FILTER, type, Samples.keeping(type)) : mapped);
  }

  private static @Nullable Object runInLeaves(StreamJob job) throws UnknownJdkException {
    Parts parts = job.inParts();
    if (((StreamCuts) parts.cuts).isExact) {
      requireKnownCuts();
    }
    Segment first = new Segment(0, parts.cuts.endOfLeaf(0));
    for (Segment leaf = first; leaf != null; leaf = leaf.following) {
      long end = leaf.end();
      leaf.result = parts.runLeaf(leaf);
      if (end < job.pipeline.count) {
        leaf.following = new Segment(end, parts.cuts.endOfLeaf(end));
      }
    }
    parts.finish(parts.cuts.merge(first, parts));
    return job.result(new Outcome());
  }

  /** The samples are short arrays, and other sources are cut by code of their own. */
  private static void requireKnownCuts() throws UnknownJdkException {
    int uneven = (int) StreamCuts.UNEVEN_RANGE;
    for (int count : new int[] {101, uneven - 1, uneven}) {
      requireFirstLeaf(IntStream.range(0, count).spliterator(), true);
      requireFirstLeaf(LongStream.range(0, count).spliterator(), true);
    }
    List<Object> list = List.of((Object[]) Samples.array('L', Samples.numbers(101)));
    requireFirstLeaf(list.spliterator(), false);
    requireFirstLeaf(new ArrayList<>(list).spliterator(), false);
  }

  private static void requireFirstLeaf(Spliterator<?> source, boolean isRange)
      throws UnknownJdkException {
    long count = source.estimateSize();
    Spliterator<?> leaf = source;
    while (leaf.estimateSize() > count / StreamCuts.LEAVES_FOR_EACH_WORKER) {
      leaf = leaf.trySplit();
    }
    long expected = new StreamCuts(count, isRange, 1, true).endOfLeaf(0);
    require(leaf.estimateSize() == expected, "its source is cut at other places");
  }

  private Terminal terminal() {
    Object identity = type == 'I' ? (Object) 5 : type == 'D' ? (Object) 5.0 : (Object) 5L;
    Object[] arguments =
        switch (operation) {
          case FOR_EACH, FOR_EACH_ORDERED -> new Object[] {new Samples.Tally()};
          case ANY_MATCH, ALL_MATCH, NONE_MATCH -> new Object[] {Samples.keeping(type)};
          case REDUCE ->
              arity == 1
                  ? new Object[] {operator()}
                  : new Object[] {identity, operator(), operator()};
          case COLLECT -> collecting();
          case TO_ARRAY -> new Object[] {arity == 0 ? this : (IntFunction<Long[]>) Long[]::new};
          default -> new Object[] {arity == 0 ? this : withTies()};
        };
    return new Terminal(operation, Arrays.copyOf(arguments, arity));
  }

  private static Comparator<Long> withTies() {
    return (one, other) -> Long.compare(one % 4, other % 4);
  }

  private Object operator() {
    return switch (type) {
      case 'I' -> (IntBinaryOperator) (left, right) -> (int) Samples.mix(left, right);
      case 'J' -> (LongBinaryOperator) Samples::mix;
      case 'D' -> (DoubleBinaryOperator) (left, right) -> left / 3 - right;
      default -> (BinaryOperator<Long>) Samples::mix;
    };
  }

  private Object[] collecting() {
    Supplier<long[]> supplier = () -> new long[1];
    if (type == 'L' && arity == 1) {
      return new Object[] {
        Collector.<Long, long[], Long>of(
            supplier, TerminalSelfTest::add, (left, right) -> add(left, right[0]), all -> all[0])
      };
    }
    Object accumulator =
        switch (type) {
          case 'I' -> (ObjIntConsumer<long[]>) TerminalSelfTest::add;
          case 'J' -> (ObjLongConsumer<long[]>) TerminalSelfTest::add;
          case 'D' -> (ObjDoubleConsumer<long[]>) (all, element) -> add(all, (long) element);
          default -> (BiConsumer<long[], Long>) TerminalSelfTest::add;
        };
    BiConsumer<long[], long[]> combiner = (left, right) -> add(left, right[0]);
    return new Object[] {supplier, accumulator, combiner};
  }

  private static long[] add(long[] container, long number) {
    container[0] = Samples.mix(container[0], number);
    return container;
  }

  /** All of a call's result and effects that the JDK does not leave open. */
  private Object describe(Terminal terminal, @Nullable Object result) {
    if (result instanceof VirtualMachineError error) {
      throw error;
    } else if (terminal.function() instanceof Samples.Tally seen) {
      if (operation == Operation.FOR_EACH) {
        seen.numbers.sort(null);
      }
      return seen.numbers;
    } else if (result instanceof DoubleSummaryStatistics all) {
      return List.of(all.getCount(), all.getMin(), all.getMax(), all.getSum());
    } else if (result instanceof IntSummaryStatistics all) {
      return List.of(all.getCount(), all.getMin(), all.getMax(), all.getSum());
    } else if (result instanceof LongSummaryStatistics all) {
      return List.of(all.getCount(), all.getMin(), all.getMax(), all.getSum());
    }
    Class<?> kind = Objects.requireNonNull(result).getClass();
    return operation == Operation.FIND_ANY
        ? kind
        : List.of(kind, Arrays.deepToString(new Object[] {result}));
  }
}
