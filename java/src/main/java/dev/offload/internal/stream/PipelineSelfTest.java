package dev.offload.internal.stream;

import static java.util.Spliterator.DISTINCT;
import static java.util.Spliterator.ORDERED;
import static java.util.Spliterator.SIZED;
import static java.util.Spliterator.SORTED;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** Shows that the fields which all stages have mean what {@link StreamReader} takes them to. */
final class PipelineSelfTest extends SelfTest {
  private static final String PIPELINE = "java.util.stream.AbstractPipeline";

  private final StreamReader reader;

  private PipelineSelfTest(StreamReader reader) {
    super("every parallel stream");
    this.reader = reader;
  }

  static boolean passes(StreamReader reader) {
    return new PipelineSelfTest(reader).passes();
  }

  @Override
  protected void run() throws ReflectiveOperationException, UnknownJdkException {
    requireNoFieldsBut(
        Class.forName(PIPELINE, false, null),
        "sourceStage previousStage nextStage depth sourceOrOpFlags combinedFlags sourceSpliterator"
            + " sourceSupplier sourceAnyStateful sourceCloseAction linkedOrConsumed parallel");
    for (int traits : new int[] {0, ORDERED, DISTINCT, ORDERED | SORTED}) {
      check(Spliterators.spliterator(new int[] {1, 2, 3}, traits));
    }
    require(
        ForkJoinPool.commonPool().toString().contains(StreamPool.PARALLELISM),
        "the common pool does not tell its size");
  }

  @SuppressWarnings("ReferenceEquality")
  private void check(Spliterator.OfInt source) throws UnknownJdkException {
    IntStream head = StreamSupport.intStream(source, false);
    int flags = source.characteristics() & (DISTINCT | SORTED | ORDERED | SIZED);
    require(reader.characteristicsOf(head) == flags, "a source's flags are others");
    IntStream first = head.map(new Samples.Successor());
    IntStream last = first.map(new Samples.Successor());
    require(
        reader.characteristicsOf(last) == (flags & ~(DISTINCT | SORTED)),
        "a stage's flags are others");
    require(
        reader.before(last) == first
            && reader.before(first) == head
            && reader.spliteratorOf(last) == source,
        "its stages are linked in another way");
    require(reader.isUsed(first) && !reader.isUsed(last), "a used stream looks otherwise");
    reader.consume(last);
    requireUsed(last);
  }

  /** For the classes between this one's and the one that all stages share. */
  static void requireNoInheritedFields(Object stream) throws UnknownJdkException {
    Class<?> type = stream.getClass().getSuperclass();
    for (; !type.getName().equals(PIPELINE); type = type.getSuperclass()) {
      requireNoFieldsBut(type, "");
    }
  }

  static void requireUsed(BaseStream<?, ?> stream) throws UnknownJdkException {
    try {
      Spliterator<?> unused = stream.spliterator();
    } catch (IllegalStateException expected) {
      return;
    }
    throw new UnknownJdkException("a stream can be used twice");
  }
}
