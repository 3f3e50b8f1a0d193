package dev.offload.internal.stream;

import static dev.offload.internal.stream.StreamSteps.as;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Shows that {@link Columns} takes one class of the JDK's accumulators apart rightly. A new one may
 * apply its function to something other than each element.
 */
final class CollectorSelfTest extends SelfTest {
  private static final int COUNT = 23;

  private final JdkFields jdk;
  private final Class<?> type;
  private final Samples.Successor next = new Samples.Successor();

  CollectorSelfTest(JdkFields jdk, Class<?> type) {
    super("the functions of a collector");
    this.jdk = jdk;
    this.type = type;
  }

  /** Each takes a while to link, so the usual ones come first. Null follows the last. */
  private @Nullable Collector<Object, ?, ?> sample(int index) {
    Function<Object, Long> key = element -> (Long) element % 3;
    Predicate<Object> test = as(Samples.keeping('L'));
    BinaryOperator<Object> mix = (left, right) -> Samples.mix((Long) left, (Long) right);
    Collector<Object, ?, Long> sum = Collectors.summingLong(next);
    return switch (index) {
      case 0 -> sum;
      case 1 -> Collectors.groupingBy(key, sum);
      case 2 -> Collectors.partitioningBy(test, sum);
      case 3 -> Collectors.toMap(next, key);
      case 4 -> Collectors.toMap(key, next, mix);
      case 5 -> Collectors.mapping(next, sum);
      case 6 -> Collectors.summingInt(next);
      case 7 -> Collectors.summingDouble(next);
      case 8 -> Collectors.averagingDouble(next);
      case 9 -> Collectors.averagingInt(next);
      case 10 -> Collectors.averagingLong(next);
      case 11 -> Collectors.groupingByConcurrent(key, sum);
      case 12 -> Collectors.groupingByConcurrent(key, Collectors.toConcurrentMap(next, key));
      case 13 -> Collectors.toConcurrentMap(key, next, mix);
      case 14 -> Collectors.filtering(test, sum);
      case 15 -> Collectors.flatMapping(as(Samples.mirroring('L', 'L')), sum);
      case 16 -> Collectors.summarizingInt(next);
      case 17 -> Collectors.summarizingLong(next);
      case 18 -> Collectors.summarizingDouble(next);
      case 19 -> Collectors.reducing(5L, next, mix);
      default -> null;
    };
  }

  @Override
  protected void run() throws ReflectiveOperationException, UnknownJdkException {
    Collector<Object, ?, ?> sample = sample(0);
    for (int index = 1; sample != null && sample.accumulator().getClass() != type; index++) {
      sample = sample(index);
    }
    if (sample == null) {
      throw new UnknownJdkException("no known method makes " + type.getName());
    }
    compare(as(sample));
    compare(as(Collectors.groupingBy(element -> (Long) element % 2, sample)));
  }

  private void compare(Collector<Object, Object, ?> collector)
      throws ReflectiveOperationException, UnknownJdkException {
    Columns columns = Columns.of(collector.accumulator(), jdk);
    if (columns == null) {
      return;
    }
    BiConsumer<Object, Object> addRow = as(columns.forRows());
    Object ofElements = collector.supplier().get();
    Object ofRows = collector.supplier().get();
    for (Object element : (Object[]) Samples.array('L', Samples.numbers(COUNT))) {
      collector.accumulator().accept(ofElements, element);
      addRow.accept(ofRows, columns.toRow().apply(element));
    }
    String expected = collector.finisher().apply(ofElements).toString();
    require(
        expected.equals(collector.finisher().apply(ofRows).toString()), "it gives another result");
  }
}
