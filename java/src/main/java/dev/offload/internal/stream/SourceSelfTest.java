package dev.offload.internal.stream;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import dev.offload.internal.stream.SourceReader.SourceFailure;
import dev.offload.internal.stream.StreamSource.Form;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Shows that what {@link SourceReader} finds in one class of spliterators is what those give. */
final class SourceSelfTest extends SelfTest {
  private static final int COUNT = 20;

  private final SourceReader sources;
  private final Class<?> type;

  SourceSelfTest(SourceReader sources, Class<?> type) {
    super("a stream over a ".concat(type.getName()));
    this.sources = sources;
    this.type = type;
  }

  private static List<Spliterator<?>> samples() {
    double[] numbers = Samples.numbers(COUNT);
    Object[] objects = (Object[]) Samples.array('L', numbers);
    return List.of(
        IntStream.range(-2, COUNT).spliterator(),
        IntStream.rangeClosed(3, COUNT).spliterator(),
        LongStream.range(-2, COUNT).spliterator(),
        LongStream.rangeClosed(3, COUNT).spliterator(),
        Arrays.spliterator((int[]) Samples.array('I', numbers), 2, COUNT - 1),
        Arrays.spliterator((long[]) Samples.array('J', numbers), 2, COUNT - 1),
        Arrays.spliterator(numbers, 2, COUNT - 1),
        Arrays.spliterator(objects, 2, COUNT - 1),
        new ArrayList<>(List.of(objects)).spliterator(),
        List.of(objects).spliterator(),
        List.of(objects).subList(2, COUNT - 1).spliterator(),
        Spliterators.spliterator(List.of(objects), Spliterator.ORDERED));
  }

  @Override
  protected void run() throws ReflectiveOperationException, SourceFailure, UnknownJdkException {
    if (!sources.readsFieldsOf(type)) {
      return;
    }
    requireNoFieldsBut(
        type,
        "from upTo last array index fence characteristics estimatedSize expectedModCount this$0"
            + " list alist collection it est batch");
    if (List.class.isAssignableFrom(type.getNestHost())) {
      requireNoFieldsBut(ArrayList.class, "elementData size");
      requireNoFieldsBut(List.of(1, 2, 3).getClass(), "elements allowNulls");
    }
    boolean hasSample = false;
    for (boolean begun : new boolean[] {false, true}) {
      Iterator<Spliterator<?>> twins = samples().iterator();
      for (Spliterator<?> sample : samples()) {
        Spliterator<?> twin = twins.next();
        if (sample.getClass() == type) {
          hasSample = true;
          check(begun ? begin(sample) : sample, drain(begun ? begin(twin) : twin), begun);
        }
      }
    }
    require(hasSample, "no known method makes one");
  }

  private static Spliterator<?> begin(Spliterator<?> spliterator) {
    spliterator.tryAdvance(new Samples.Tally());
    Spliterator<?> unused = spliterator.trySplit();
    return spliterator;
  }

  private static List<Double> drain(Spliterator<?> spliterator) {
    Samples.Tally tally = new Samples.Tally();
    spliterator.forEachRemaining(tally);
    return tally.numbers;
  }

  private void check(Spliterator<?> sample, List<Double> expected, boolean begun)
      throws ReflectiveOperationException, SourceFailure, UnknownJdkException {
    // Any primitive type will do.
    char elements = sample instanceof Spliterator.OfPrimitive ? 'I' : 'L';
    StreamSource source = sources.read(sample, elements, sample.characteristics());
    if (source.iteratorField != null) {
      require(begun == (source.form == Form.UNKNOWN), "one that has begun looks otherwise");
      if (!begun) {
        checkIterator(source, expected);
      }
      return;
    }
    require(elementsOf(source).equals(expected), "its fields give other elements");
    if (source.ranges != null) {
      int first = (int) source.first;
      require(
          drain(source.ranges.of(first + 1, first + 4)).equals(expected.subList(1, 4)),
          "a part of it has other elements");
    }
    sources.exhaust(source);
    require(drain(sample).isEmpty(), "it cannot be left at its end");
  }

  private static List<Double> elementsOf(StreamSource source) {
    List<Double> all = new ArrayList<>();
    for (int index = (int) source.first; index < source.first + source.count; index++) {
      Object element =
          switch (source.form) {
            case RANGE -> index;
            case INDICES -> Objects.requireNonNull(source.list).get(index);
            default -> Array.get(source.array, index);
          };
      all.add(Samples.numberOf(element));
    }
    return all;
  }

  private static void checkIterator(StreamSource source, List<Double> expected)
      throws UnknownJdkException {
    require(
        Objects.equals(((Iterator<?>) source.cursor()).next(), expected.get(0).longValue()),
        "its iterator is another");
    Objects.requireNonNull(source.iteratorField)
        .set(source.spliterator, (Iterator<?>) List.of(5L).iterator());
    require(drain(source.spliterator).equals(List.of(5.0)), "it does not go by its iterator");

    Spliterator<?> batches =
        Spliterators.spliterator(Collections.nCopies(2 * StreamSource.FIRST_BATCHES, 0), 0);
    long taken = batches.trySplit().estimateSize() + batches.trySplit().estimateSize();
    require(taken >= StreamSource.FIRST_BATCHES, "its batches are shorter");
  }
}
