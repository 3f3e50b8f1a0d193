package dev.offload.internal.substitutes;

import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stand-in for an IntStream. */
final class Ints extends Flow {
  Ints(Feed feed) {
    super(feed);
  }

  @Override
  Ints with(Feed next) {
    return new Ints(next);
  }

  public static Ints range(int from, int to) {
    return new Ints(Feed.ofIndices(from, to, DISTINCT | SORTED, Element::new));
  }

  /** The loop's bound cannot lie past the greatest int, so that one is left to the JVM. */
  public static Ints rangeClosed(int from, int last) {
    Feed most =
        Feed.ofIndices(
            from, last == Integer.MAX_VALUE ? last : last + 1, DISTINCT | SORTED, Element::new);
    Source source =
        sink -> {
          boolean wantsMore = most.source().drive(sink);
          if (wantsMore && last == Integer.MAX_VALUE) {
            throw new ArithmeticException();
          }
          return wantsMore;
        };
    return new Ints(new Feed(source, most.flags(), Math.max(last + 1L - from, 0)));
  }

  public static Ints of(int value) {
    return new Ints(new Feed(sink -> sink.accept(new Element(value)), SIZED, 1));
  }

  public static Ints of(int[] values) {
    return ArrayMethods.stream(values, 0, values.length);
  }

  public static Ints empty() {
    return new Ints(new Feed(sink -> true, SIZED, 0));
  }

  public static Ints iterate(int seed, IntUnaryOperator next) {
    return iterate(seed, value -> true, next);
  }

  public static Ints iterate(int seed, IntPredicate goesOn, IntUnaryOperator next) {
    Objects.requireNonNull(next);
    return new Ints(
        Feed.iterating(
            new Element(seed),
            e -> goesOn.test(e.asInt),
            e -> new Element(next.applyAsInt(e.asInt))));
  }

  public static Ints generate(IntSupplier next) {
    return new Ints(Feed.generating(() -> new Element(next.getAsInt())));
  }

  public static Ints concat(Object one, Object other) {
    return new Ints(Feed.joining(one, other));
  }

  Ints map(IntUnaryOperator function) {
    return with(mapped(function, e -> new Element(function.applyAsInt(e.asInt))));
  }

  Longs mapToLong(IntToLongFunction function) {
    return new Longs(mapped(function, e -> new Element(function.applyAsLong(e.asInt))));
  }

  Doubles mapToDouble(IntToDoubleFunction function) {
    return new Doubles(mapped(function, e -> new Element(function.applyAsDouble(e.asInt))));
  }

  Longs asLongStream() {
    return new Longs(mapped(this, ~0, e -> new Element((long) e.asInt)));
  }

  Doubles asDoubleStream() {
    return new Doubles(mapped(this, ~0, e -> new Element((double) e.asInt)));
  }

  References mapToObj(IntFunction<?> function) {
    return new References(mapped(function, e -> new Element(function.apply(e.asInt))));
  }

  References boxed() {
    return new References(mapped(this, ~0, e -> new Element((Object) e.asInt)));
  }

  Ints flatMap(IntFunction<?> function) {
    return with(flatMapped(function, e -> function.apply(e.asInt)));
  }

  Flow filter(IntPredicate test) {
    return filtered(test, e -> test.test(e.asInt));
  }

  Flow takeWhile(IntPredicate test) {
    return takenWhile(test, e -> test.test(e.asInt));
  }

  Flow dropWhile(IntPredicate test) {
    return droppedWhile(test, e -> test.test(e.asInt));
  }

  Flow peek(IntConsumer action) {
    return peeked(action, e -> action.accept(e.asInt));
  }

  Flow distinct() {
    return distinctBy(false, e -> e.asInt);
  }

  Flow sorted() {
    return sortedBy(
        true,
        unsorted -> {
          int[] all = ((Ints) unsorted).toArray();
          Arrays.sort(all);
          return ArrayMethods.stream(all, 0, all.length);
        });
  }

  void forEach(IntConsumer action) {
    each(action, e -> action.accept(e.asInt));
  }

  void forEachOrdered(IntConsumer action) {
    forEach(action);
  }

  int[] toArray() {
    return gathered(int[]::new, Arrays::copyOf, (array, index, e) -> array[index] = e.asInt);
  }

  int reduce(int identity, IntBinaryOperator join) {
    return folded(
            join, new Element(identity), (a, b) -> new Element(join.applyAsInt(a.asInt, b.asInt)))
        .asInt;
  }

  OptionalInt reduce(IntBinaryOperator join) {
    return optional(reduced(join, (a, b) -> new Element(join.applyAsInt(a.asInt, b.asInt))));
  }

  <R> R collect(Supplier<R> start, ObjIntConsumer<R> add, BiConsumer<R, R> join) {
    R all = start.get();
    each(join, e -> add.accept(all, e.asInt));
    return all;
  }

  IntSummaryStatistics summaryStatistics() {
    IntSummaryStatistics all = new IntSummaryStatistics();
    forEach(all);
    return all;
  }

  int sum() {
    return reduce(0, Integer::sum);
  }

  OptionalInt min() {
    IntSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalInt.empty() : OptionalInt.of(all.getMin());
  }

  OptionalInt max() {
    IntSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalInt.empty() : OptionalInt.of(all.getMax());
  }

  OptionalDouble average() {
    IntSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
  }

  boolean allMatch(IntPredicate test) {
    return all(test, e -> test.test(e.asInt));
  }

  boolean noneMatch(IntPredicate test) {
    return all(test, e -> !test.test(e.asInt));
  }

  boolean anyMatch(IntPredicate test) {
    return !noneMatch(test);
  }

  OptionalInt findFirst() {
    return optional(first());
  }

  OptionalInt findAny() {
    return findFirst();
  }

  private static OptionalInt optional(@Nullable Element e) {
    return e == null ? OptionalInt.empty() : OptionalInt.of(e.asInt);
  }
}
