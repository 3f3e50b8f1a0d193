package dev.offload.internal.stream;

import static dev.offload.internal.stream.StreamSteps.as;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collector;
import java.util.stream.Collector.Characteristics;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Either form of {@code collect}. Its containers are the user's. */
final class Collecting extends Reducer {
  private final Supplier<@Nullable Object> supplier;
  final Object accumulator;

  /** A collector, or else the combiner that {@code collect} was given. */
  private final Object ending;

  /** The JDK gives all threads one container of a concurrent collector's. */
  final boolean isConcurrent;

  private Collecting(
      Supplier<@Nullable Object> supplier,
      Object accumulator,
      Object ending,
      boolean isConcurrent) {
    this.supplier = supplier;
    this.accumulator = accumulator;
    this.ending = ending;
    this.isConcurrent = isConcurrent;
  }

  static Collecting of(Terminal collect, boolean isOrdered) {
    if (collect.arity() > 1) {
      Object combiner = new Combiner(as(collect.argument(2)));
      return new Collecting(as(collect.argument(0)), as(collect.argument(1)), combiner, false);
    }
    Collector<?, ?, ?> collector = as(collect.function());
    Set<Characteristics> traits = collector.characteristics();
    boolean isConcurrent =
        traits.contains(Characteristics.CONCURRENT)
            && (!isOrdered || traits.contains(Characteristics.UNORDERED));
    Supplier<@Nullable Object> supplier = as(collector.supplier());
    return new Collecting(
        isConcurrent ? new Once(supplier) : supplier,
        collector.accumulator(),
        collector,
        isConcurrent);
  }

  /** False if an accumulator only lists or counts them. */
  static boolean mayLookAtElements(Object accumulator) {
    return !Blind.ACCUMULATORS.contains(accumulator.getClass());
  }

  private static final class Blind {
    static final List<Class<?>> ACCUMULATORS =
        List.of(
            Collectors.toList().accumulator().getClass(),
            Collectors.toUnmodifiableList().accumulator().getClass(),
            Collectors.counting().accumulator().getClass());
  }

  /** The same, with the same containers, for elements in another form. */
  Collecting with(Object otherAccumulator) {
    return new Collecting(supplier, otherAccumulator, ending, isConcurrent);
  }

  @Override
  @Nullable Object add(@Nullable Object earlier, Object stream) {
    Object container = earlier == null ? supplier.get() : earlier;
    if (stream instanceof IntStream ints) {
      ObjIntConsumer<@Nullable Object> add = as(accumulator);
      ints.forEach(value -> add.accept(container, value));
    } else if (stream instanceof LongStream longs) {
      ObjLongConsumer<@Nullable Object> add = as(accumulator);
      longs.forEach(value -> add.accept(container, value));
    } else if (stream instanceof DoubleStream doubles) {
      ObjDoubleConsumer<@Nullable Object> add = as(accumulator);
      doubles.forEach(value -> add.accept(container, value));
    } else {
      ((Stream<?>) stream).forEach(into(container));
    }
    return container;
  }

  @Override
  @Nullable Object addOnJvm(@Nullable Object earlier, Object stream) {
    if (isConcurrent) {
      return add(earlier, stream);
    }
    return ((Object[]) collect(earlier == null ? supplier : new Given(earlier)).run(stream))[0];
  }

  private Terminal collect(Supplier<@Nullable Object> containers) {
    return ending instanceof Combiner combiner
        ? new Terminal(Operation.COLLECT, containers, accumulator, combiner.action())
        : new Terminal(Operation.COLLECT, Collector.of(containers, as(accumulator), combiner()));
  }

  private Consumer<@Nullable Object> into(@Nullable Object container) {
    BiConsumer<@Nullable Object, @Nullable Object> add = as(accumulator);
    return element -> add.accept(container, element);
  }

  /** Has the JDK put all of a parallel stream into one container. */
  @Nullable Object collectInParallel(Object stream) {
    Call thread = Call.ofThisThread();
    if (isConcurrent) {
      Object container = supplier.get();
      new Terminal(Operation.FOR_EACH, into(container)).runPastHook(thread, stream);
      return container;
    }
    return ((Object[]) collect(supplier).runPastHook(thread, stream))[0];
  }

  private BinaryOperator<@Nullable Object> combiner() {
    return as(((Collector<?, ?, ?>) ending).combiner());
  }

  @Override
  @Nullable Object merge(Object left, Object right) {
    if (ending instanceof Combiner combiner) {
      combiner.action().accept(left, right);
      return left;
    }
    return isConcurrent ? left : combiner().apply(left, right);
  }

  @Override
  boolean mergesSlowly() {
    return !isConcurrent;
  }

  @Override
  Object finish(@Nullable Object container) {
    if (ending instanceof Collector<?, ?, ?> collector
        && !collector.characteristics().contains(Characteristics.IDENTITY_FINISH)) {
      Function<@Nullable Object, ?> finisher = as(collector.finisher());
      return Terminal.wrap(finisher.apply(container));
    }
    return Terminal.wrap(container);
  }

  private record Combiner(BiConsumer<Object, Object> action) {}

  private record Given(Object get) implements Supplier<@Nullable Object> {}

  private static final class Once implements Supplier<@Nullable Object> {
    private final Supplier<@Nullable Object> supplier;
    private @Nullable Object container;

    Once(Supplier<@Nullable Object> supplier) {
      this.supplier = supplier;
    }

    @Override
    public synchronized @Nullable Object get() {
      if (container == null) {
        container = supplier.get();
      }
      return container;
    }
  }
}
