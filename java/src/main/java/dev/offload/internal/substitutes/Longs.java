package dev.offload.internal.substitutes;

import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stand-in for a LongStream. */
final class Longs extends Flow {
  Longs(Feed feed) {
    super(feed);
  }

  @Override
  Longs with(Feed next) {
    return new Longs(next);
  }

  public static Longs range(long from, long to) {
    Source source =
        sink -> {
          for (long value = from; value < to; value++) {
            if (!sink.accept(new Element(value))) {
              return false;
            }
          }
          return true;
        };
    return new Longs(
        new Feed(source, SIZED | DISTINCT | SORTED, from < to ? Math.subtractExact(to, from) : 0));
  }

  public static Longs rangeClosed(long from, long last) {
    return range(from, Math.incrementExact(last));
  }

  public static Longs of(long value) {
    return new Longs(new Feed(sink -> sink.accept(new Element(value)), SIZED, 1));
  }

  public static Longs of(long[] values) {
    return ArrayMethods.stream(values, 0, values.length);
  }

  public static Longs empty() {
    return new Longs(new Feed(sink -> true, SIZED, 0));
  }

  public static Longs iterate(long seed, LongUnaryOperator next) {
    return iterate(seed, value -> true, next);
  }

  public static Longs iterate(long seed, LongPredicate goesOn, LongUnaryOperator next) {
    Objects.requireNonNull(next);
    return new Longs(
        Feed.iterating(
            new Element(seed),
            e -> goesOn.test(e.asLong),
            e -> new Element(next.applyAsLong(e.asLong))));
  }

  public static Longs generate(LongSupplier next) {
    return new Longs(Feed.generating(() -> new Element(next.getAsLong())));
  }

  public static Longs concat(Object one, Object other) {
    return new Longs(Feed.joining(one, other));
  }

  Longs map(LongUnaryOperator function) {
    return with(mapped(function, e -> new Element(function.applyAsLong(e.asLong))));
  }

  Ints mapToInt(LongToIntFunction function) {
    return new Ints(mapped(function, e -> new Element(function.applyAsInt(e.asLong))));
  }

  Doubles mapToDouble(LongToDoubleFunction function) {
    return new Doubles(mapped(function, e -> new Element(function.applyAsDouble(e.asLong))));
  }

  Doubles asDoubleStream() {
    return new Doubles(mapped(this, ~DISTINCT, e -> new Element((double) e.asLong)));
  }

  References mapToObj(LongFunction<?> function) {
    return new References(mapped(function, e -> new Element(function.apply(e.asLong))));
  }

  References boxed() {
    return new References(mapped(this, ~0, e -> new Element((Object) e.asLong)));
  }

  Longs flatMap(LongFunction<?> function) {
    return with(flatMapped(function, e -> function.apply(e.asLong)));
  }

  Flow filter(LongPredicate test) {
    return filtered(test, e -> test.test(e.asLong));
  }

  Flow takeWhile(LongPredicate test) {
    return takenWhile(test, e -> test.test(e.asLong));
  }

  Flow dropWhile(LongPredicate test) {
    return droppedWhile(test, e -> test.test(e.asLong));
  }

  Flow peek(LongConsumer action) {
    return peeked(action, e -> action.accept(e.asLong));
  }

  Flow distinct() {
    return distinctBy(false, e -> e.asLong);
  }

  Flow sorted() {
    return sortedBy(
        true,
        unsorted -> {
          long[] all = ((Longs) unsorted).toArray();
          Arrays.sort(all);
          return ArrayMethods.stream(all, 0, all.length);
        });
  }

  void forEach(LongConsumer action) {
    each(action, e -> action.accept(e.asLong));
  }

  void forEachOrdered(LongConsumer action) {
    forEach(action);
  }

  long[] toArray() {
    return gathered(long[]::new, Arrays::copyOf, (array, index, e) -> array[index] = e.asLong);
  }

  long reduce(long identity, LongBinaryOperator join) {
    return folded(
            join,
            new Element(identity),
            (a, b) -> new Element(join.applyAsLong(a.asLong, b.asLong)))
        .asLong;
  }

  OptionalLong reduce(LongBinaryOperator join) {
    return optional(reduced(join, (a, b) -> new Element(join.applyAsLong(a.asLong, b.asLong))));
  }

  <R> R collect(Supplier<R> start, ObjLongConsumer<R> add, BiConsumer<R, R> join) {
    R all = start.get();
    each(join, e -> add.accept(all, e.asLong));
    return all;
  }

  LongSummaryStatistics summaryStatistics() {
    LongSummaryStatistics all = new LongSummaryStatistics();
    forEach(all);
    return all;
  }

  long sum() {
    return reduce(0, Long::sum);
  }

  OptionalLong min() {
    LongSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalLong.empty() : OptionalLong.of(all.getMin());
  }

  OptionalLong max() {
    LongSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalLong.empty() : OptionalLong.of(all.getMax());
  }

  OptionalDouble average() {
    LongSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
  }

  boolean allMatch(LongPredicate test) {
    return all(test, e -> test.test(e.asLong));
  }

  boolean noneMatch(LongPredicate test) {
    return all(test, e -> !test.test(e.asLong));
  }

  boolean anyMatch(LongPredicate test) {
    return !noneMatch(test);
  }

  OptionalLong findFirst() {
    return optional(first());
  }

  OptionalLong findAny() {
    return findFirst();
  }

  private static OptionalLong optional(@Nullable Element e) {
    return e == null ? OptionalLong.empty() : OptionalLong.of(e.asLong);
  }
}
