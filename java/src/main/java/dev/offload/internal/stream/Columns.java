package dev.offload.internal.stream;

import static dev.offload.internal.stream.StreamSteps.as;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The functions that one of the JDK's collectors applies to every element, such as the classifier
 * of {@code groupingBy}. A kernel works them out, and gives a {@link Row} for each element. The
 * JDK's own accumulator then takes the rows, with functions that read them.
 */
final class Columns {
  private static final int MOST = 2;

  static {
    // A kernel waits for a class that is not initialised, and the JVM's workers make no rows.
    Object[] unused = {0, 0L};
  }

  /** A field that a kernel never sets takes no room. */
  private static final class Row {
    final @Nullable Object element;
    final @Nullable Object first;
    @Nullable Object second;

    Row(@Nullable Object element, @Nullable Object first) {
      this.element = element;
      this.first = first;
    }
  }

  /**
   * An accumulator with the functions that it captures. Each is itself, a column, or an inner one.
   */
  private record Accumulator(Object lambda, List<Object> captures) {}

  private record Column(int index) {}

  /** An inner accumulator that takes the elements themselves. */
  private record Opaque(BiConsumer<@Nullable Object, @Nullable Object> accumulator) {}

  private final JdkFields jdk;
  private final List<Function<@Nullable Object, ?>> functions = new ArrayList<>();
  private @Nullable Accumulator outermost;

  /** The last of them that the user wrote. */
  @Nullable Object userFunction;

  /** The functions that are left to the accumulator. */
  private final List<Object> others = new ArrayList<>();

  private Columns(JdkFields jdk) {
    this.jdk = jdk;
  }

  /** Null unless it maps its elements to objects, or tests them. */
  static @Nullable Columns of(Object accumulator, JdkFields jdk)
      throws ReflectiveOperationException {
    if (!isFromCollectors(accumulator)
        || !(captures(jdk, accumulator, Function.class)
            || captures(jdk, accumulator, Predicate.class))) {
      return null;
    }
    Columns columns = new Columns(jdk);
    columns.outermost = columns.takeApart(accumulator);
    return columns.outermost == null ? null : columns;
  }

  private static boolean isFromCollectors(Object function) {
    return function.getClass().isHidden() && function.getClass().getNestHost() == Collectors.class;
  }

  private static boolean captures(JdkFields jdk, Object lambda, Class<?> type)
      throws ReflectiveOperationException {
    for (VarHandle field : jdk.capturesOf(lambda)) {
      if (field.varType() == type) {
        return true;
      }
    }
    return false;
  }

  private static boolean takesElement(Class<?> type) {
    return type == Function.class
        || type == Predicate.class
        || type == ToIntFunction.class
        || type == ToLongFunction.class
        || type == ToDoubleFunction.class;
  }

  /** Null if it has no such function, or there is no room for them. */
  private @Nullable Accumulator takeApart(Object accumulator) throws ReflectiveOperationException {
    if (!isFromCollectors(accumulator)) {
      return null;
    }
    List<VarHandle> fields = jdk.capturesOf(accumulator);
    List<Object> captures = new ArrayList<>();
    int wanted = 0;
    for (VarHandle field : fields) {
      Object capture = (Object) field.get(accumulator);
      if (capture == null) {
        return null;
      }
      captures.add(capture);
      wanted += takesElement(field.varType()) ? 1 : 0;
    }
    if (wanted == 0 || functions.size() + wanted > MOST || !jdk.knowsAccumulator(accumulator)) {
      return null;
    }
    for (int index = 0; index < captures.size(); index++) {
      Class<?> type = fields.get(index).varType();
      if (takesElement(type)) {
        captures.set(index, add(type, captures.get(index)));
      } else if (type != BiConsumer.class) {
        others.add(captures.get(index));
      }
    }
    for (int index = 0; index < captures.size(); index++) {
      if (fields.get(index).varType() == BiConsumer.class) {
        captures.set(index, downstream(accumulator, captures.get(index)));
      }
    }
    return new Accumulator(accumulator, captures);
  }

  /** That of a grouping or a partition gets every element, of a filter some, and of a map none. */
  private Object downstream(Object outer, Object inner) throws ReflectiveOperationException {
    boolean tests = captures(jdk, outer, Predicate.class);
    boolean getsAll =
        tests ? outer.getClass() == Partition.TYPE : captures(jdk, outer, Supplier.class);
    Accumulator parts = getsAll ? takeApart(inner) : null;
    if (parts == null) {
      others.add(inner);
    }
    return parts != null ? parts : tests || getsAll ? new Opaque(as(inner)) : inner;
  }

  private static final class Partition {
    static final Class<?> TYPE =
        Collectors.partitioningBy(element -> true).accumulator().getClass();
  }

  private Column add(Class<?> type, Object function) throws ReflectiveOperationException {
    Object own = jdk.userFunctionIn(function);
    userFunction = own == null ? userFunction : own;
    functions.add(boxing(type, function));
    return new Column(functions.size() - 1);
  }

  private static Function<@Nullable Object, ?> boxing(Class<?> type, Object function) {
    if (type == Predicate.class) {
      return StreamSteps.<Predicate<@Nullable Object>>as(function)::test;
    } else if (type == ToIntFunction.class) {
      return StreamSteps.<ToIntFunction<@Nullable Object>>as(function)::applyAsInt;
    } else if (type == ToLongFunction.class) {
      return StreamSteps.<ToLongFunction<@Nullable Object>>as(function)::applyAsLong;
    } else if (type == ToDoubleFunction.class) {
      return StreamSteps.<ToDoubleFunction<@Nullable Object>>as(function)::applyAsDouble;
    }
    return as(function);
  }

  /** Whether the accumulator for rows still may. */
  boolean mayCallProgram() throws ReflectiveOperationException {
    for (Object function : others) {
      if (jdk.mayCallProgram(function)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it may hash or compare the elements, and not just the columns. */
  boolean looksAtElements() {
    return looksAtElements(as(outermost));
  }

  private static boolean looksAtElements(Accumulator accumulator) {
    for (Object capture : accumulator.captures()) {
      if ((capture instanceof Accumulator inner && looksAtElements(inner))
          || (capture instanceof Opaque whole
              && Collecting.mayLookAtElements(whole.accumulator()))) {
        return true;
      }
    }
    return false;
  }

  /** Makes an element's row. */
  Function<@Nullable Object, ?> toRow() {
    return functions.size() == 1
        ? new OneColumn(functions.get(0))
        : new TwoColumns(functions.get(0), functions.get(1));
  }

  private record OneColumn(Function<@Nullable Object, ?> first)
      implements Function<@Nullable Object, Row> {
    @Override
    public Row apply(@Nullable Object element) {
      return new Row(element, Unchanging.mark(first.apply(element)));
    }
  }

  private record TwoColumns(
      Function<@Nullable Object, ?> first, Function<@Nullable Object, ?> second)
      implements Function<@Nullable Object, Row> {
    @Override
    public Row apply(@Nullable Object element) {
      Row row = new Row(element, Unchanging.mark(first.apply(element)));
      row.second = Unchanging.mark(second.apply(element));
      return row;
    }
  }

  /** The accumulator for rows. */
  Object forRows() {
    return forRows(as(outermost));
  }

  private Object forRows(Accumulator accumulator) {
    List<Object> captures = new ArrayList<>();
    for (Object capture : accumulator.captures()) {
      if (capture instanceof Accumulator inner) {
        captures.add(forRows(inner));
      } else if (capture instanceof Opaque inner) {
        BiConsumer<Object, Row> add = (to, row) -> inner.accumulator().accept(to, row.element);
        captures.add(add);
      } else {
        captures.add(capture instanceof Column column ? new Reader(column.index()) : capture);
      }
    }
    return jdk.withCaptures(accumulator.lambda(), captures);
  }

  private record Reader(int column)
      implements Function<Row, @Nullable Object>,
          Predicate<Row>,
          ToIntFunction<Row>,
          ToLongFunction<Row>,
          ToDoubleFunction<Row> {
    @Override
    public @Nullable Object apply(Row row) {
      return column == 0 ? row.first : row.second;
    }

    @Override
    public boolean test(Row row) {
      return StreamSteps.<Boolean>as(apply(row));
    }

    @Override
    public int applyAsInt(Row row) {
      return StreamSteps.<Integer>as(apply(row));
    }

    @Override
    public long applyAsLong(Row row) {
      return StreamSteps.<Long>as(apply(row));
    }

    @Override
    public double applyAsDouble(Row row) {
      return StreamSteps.<Double>as(apply(row));
    }
  }
}
