package dev.offload.internal.substitutes;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/** The stand-in for a Stream. */
final class References extends Flow {
  References(Feed feed) {
    super(feed);
  }

  @Override
  References with(Feed next) {
    return new References(next);
  }

  public static References of(@Nullable Object value) {
    return new References(new Feed(sink -> sink.accept(new Element(value)), SIZED, 1));
  }

  public static References of(@Nullable Object[] values) {
    return ArrayMethods.stream(values, 0, values.length);
  }

  public static References ofNullable(@Nullable Object value) {
    return new References(
        new Feed(
            sink -> value == null || sink.accept(new Element(value)),
            SIZED,
            value == null ? 0 : 1));
  }

  public static References empty() {
    return ofNullable(null);
  }

  public static References iterate(@Nullable Object seed, UnaryOperator<@Nullable Object> next) {
    return iterate(seed, value -> true, next);
  }

  public static References iterate(
      @Nullable Object seed,
      Predicate<@Nullable Object> goesOn,
      UnaryOperator<@Nullable Object> next) {
    Objects.requireNonNull(next);
    return new References(
        Feed.iterating(
            new Element(seed),
            e -> goesOn.test(e.asObject),
            e -> new Element(next.apply(e.asObject))));
  }

  public static References generate(Supplier<?> next) {
    return new References(Feed.generating(() -> new Element(next.get())));
  }

  public static References concat(Object one, Object other) {
    return new References(Feed.joining(one, other));
  }

  References map(Function<@Nullable Object, ?> function) {
    return with(mapped(function, e -> new Element(function.apply(e.asObject))));
  }

  Ints mapToInt(ToIntFunction<@Nullable Object> function) {
    return new Ints(mapped(function, e -> new Element(function.applyAsInt(e.asObject))));
  }

  Longs mapToLong(ToLongFunction<@Nullable Object> function) {
    return new Longs(mapped(function, e -> new Element(function.applyAsLong(e.asObject))));
  }

  Doubles mapToDouble(ToDoubleFunction<@Nullable Object> function) {
    return new Doubles(mapped(function, e -> new Element(function.applyAsDouble(e.asObject))));
  }

  References flatMap(Function<@Nullable Object, ?> function) {
    return with(flatMapped(function, e -> function.apply(e.asObject)));
  }

  Ints flatMapToInt(Function<@Nullable Object, ?> function) {
    return new Ints(flatMap(function).take());
  }

  Longs flatMapToLong(Function<@Nullable Object, ?> function) {
    return new Longs(flatMap(function).take());
  }

  Doubles flatMapToDouble(Function<@Nullable Object, ?> function) {
    return new Doubles(flatMap(function).take());
  }

  Flow filter(Predicate<@Nullable Object> test) {
    return filtered(test, e -> test.test(e.asObject));
  }

  Flow takeWhile(Predicate<@Nullable Object> test) {
    return takenWhile(test, e -> test.test(e.asObject));
  }

  Flow dropWhile(Predicate<@Nullable Object> test) {
    return droppedWhile(test, e -> test.test(e.asObject));
  }

  Flow peek(Consumer<@Nullable Object> action) {
    return peeked(action, e -> action.accept(e.asObject));
  }

  Flow distinct() {
    return distinctBy(true, e -> e.asObject);
  }

  Flow sorted() {
    return sortedBy(true, unsorted -> ((References) unsorted).inOrder(null));
  }

  Flow sorted(Comparator<@Nullable Object> order) {
    Objects.requireNonNull(order);
    return sortedBy(false, unsorted -> ((References) unsorted).inOrder(order));
  }

  private References inOrder(@Nullable Comparator<@Nullable Object> order) {
    @Nullable Object[] all = toArray();
    ArrayMethods.sort(all, order);
    return of(all);
  }

  void forEach(Consumer<@Nullable Object> action) {
    each(action, e -> action.accept(e.asObject));
  }

  void forEachOrdered(Consumer<@Nullable Object> action) {
    forEach(action);
  }

  @Nullable Object[] toArray() {
    return this.<@Nullable Object[]>gathered(
        Object[]::new, Arrays::copyOf, (array, index, e) -> array[index] = e.asObject);
  }

  @Nullable Object[] toArray(IntFunction<@Nullable Object[]> make) {
    @Nullable Object[] all = toArray();
    @Nullable Object[] typed = make.apply(all.length);
    if (typed.length != all.length) {
      throw new IllegalStateException();
    }
    System.arraycopy(all, 0, typed, 0, all.length);
    return typed;
  }

  List<@Nullable Object> toList() {
    @SuppressWarnings("unchecked")
    var list =
        (List<@Nullable Object>) Intrinsics.allocateNamed("java/util/ImmutableCollections$ListN");
    Intrinsics.setField(list, "elements", toArray());
    Intrinsics.setField(list, "allowNulls", 1);
    return list;
  }

  @Nullable Object reduce(@Nullable Object identity, BinaryOperator<@Nullable Object> join) {
    return reduce(identity, join, join);
  }

  @Nullable Object reduce(
      @Nullable Object identity,
      BiFunction<@Nullable Object, @Nullable Object, ?> add,
      BinaryOperator<@Nullable Object> join) {
    return folded(
            join, new Element(identity), (a, b) -> new Element(add.apply(a.asObject, b.asObject)))
        .asObject;
  }

  Optional<Object> reduce(BinaryOperator<@Nullable Object> join) {
    return optional(reduced(join, (a, b) -> new Element(join.apply(a.asObject, b.asObject))));
  }

  <R> R collect(Supplier<R> start, BiConsumer<R, @Nullable Object> add, BiConsumer<R, R> join) {
    R all = start.get();
    each(join, e -> add.accept(all, e.asObject));
    return all;
  }

  <A> Object collect(Collector<@Nullable Object, A, Object> collector) {
    return collector
        .finisher()
        .apply(collect(collector.supplier(), collector.accumulator(), (one, other) -> {}));
  }

  Optional<Object> min(Comparator<@Nullable Object> order) {
    return reduce(BinaryOperator.minBy(order));
  }

  Optional<Object> max(Comparator<@Nullable Object> order) {
    return reduce(BinaryOperator.maxBy(order));
  }

  boolean allMatch(Predicate<@Nullable Object> test) {
    return all(test, e -> test.test(e.asObject));
  }

  boolean noneMatch(Predicate<@Nullable Object> test) {
    return all(test, e -> !test.test(e.asObject));
  }

  boolean anyMatch(Predicate<@Nullable Object> test) {
    return !noneMatch(test);
  }

  Optional<Object> findFirst() {
    return optional(first());
  }

  Optional<Object> findAny() {
    return findFirst();
  }

  private static Optional<Object> optional(@Nullable Element e) {
    return e == null ? Optional.empty() : Optional.of(Objects.requireNonNull(e.asObject));
  }
}
