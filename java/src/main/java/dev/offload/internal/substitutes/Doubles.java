package dev.offload.internal.substitutes;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stand-in for a DoubleStream. */
final class Doubles extends Flow {
  Doubles(Feed feed) {
    super(feed);
  }

  @Override
  Doubles with(Feed next) {
    return new Doubles(next);
  }

  public static Doubles of(double value) {
    return new Doubles(new Feed(sink -> sink.accept(new Element(value)), SIZED, 1));
  }

  public static Doubles of(double[] values) {
    return ArrayMethods.stream(values, 0, values.length);
  }

  public static Doubles empty() {
    return new Doubles(new Feed(sink -> true, SIZED, 0));
  }

  public static Doubles iterate(double seed, DoubleUnaryOperator next) {
    return iterate(seed, value -> true, next);
  }

  public static Doubles iterate(double seed, DoublePredicate goesOn, DoubleUnaryOperator next) {
    Objects.requireNonNull(next);
    return new Doubles(
        Feed.iterating(
            new Element(seed),
            e -> goesOn.test(e.asDouble),
            e -> new Element(next.applyAsDouble(e.asDouble))));
  }

  public static Doubles generate(DoubleSupplier next) {
    return new Doubles(Feed.generating(() -> new Element(next.getAsDouble())));
  }

  public static Doubles concat(Object one, Object other) {
    return new Doubles(Feed.joining(one, other));
  }

  Doubles map(DoubleUnaryOperator function) {
    return with(mapped(function, e -> new Element(function.applyAsDouble(e.asDouble))));
  }

  Ints mapToInt(DoubleToIntFunction function) {
    return new Ints(mapped(function, e -> new Element(function.applyAsInt(e.asDouble))));
  }

  Longs mapToLong(DoubleToLongFunction function) {
    return new Longs(mapped(function, e -> new Element(function.applyAsLong(e.asDouble))));
  }

  References mapToObj(DoubleFunction<?> function) {
    return new References(mapped(function, e -> new Element(function.apply(e.asDouble))));
  }

  References boxed() {
    return new References(mapped(this, ~0, e -> new Element((Object) e.asDouble)));
  }

  Doubles flatMap(DoubleFunction<?> function) {
    return with(flatMapped(function, e -> function.apply(e.asDouble)));
  }

  Flow filter(DoublePredicate test) {
    return filtered(test, e -> test.test(e.asDouble));
  }

  Flow takeWhile(DoublePredicate test) {
    return takenWhile(test, e -> test.test(e.asDouble));
  }

  Flow dropWhile(DoublePredicate test) {
    return droppedWhile(test, e -> test.test(e.asDouble));
  }

  Flow peek(DoubleConsumer action) {
    return peeked(action, e -> action.accept(e.asDouble));
  }

  Flow distinct() {
    return distinctBy(false, e -> e.asDouble);
  }

  Flow sorted() {
    return sortedBy(
        true,
        unsorted -> {
          double[] all = ((Doubles) unsorted).toArray();
          Arrays.sort(all);
          return ArrayMethods.stream(all, 0, all.length);
        });
  }

  void forEach(DoubleConsumer action) {
    each(action, e -> action.accept(e.asDouble));
  }

  void forEachOrdered(DoubleConsumer action) {
    forEach(action);
  }

  double[] toArray() {
    return gathered(double[]::new, Arrays::copyOf, (array, index, e) -> array[index] = e.asDouble);
  }

  double reduce(double identity, DoubleBinaryOperator join) {
    return folded(
            join,
            new Element(identity),
            (a, b) -> new Element(join.applyAsDouble(a.asDouble, b.asDouble)))
        .asDouble;
  }

  OptionalDouble reduce(DoubleBinaryOperator join) {
    return optional(
        reduced(join, (a, b) -> new Element(join.applyAsDouble(a.asDouble, b.asDouble))));
  }

  <R> R collect(Supplier<R> start, ObjDoubleConsumer<R> add, BiConsumer<R, R> join) {
    R all = start.get();
    each(join, e -> add.accept(all, e.asDouble));
    return all;
  }

  DoubleSummaryStatistics summaryStatistics() {
    DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    forEach(all);
    return all;
  }

  /** Compensated, just as the JDK does it. */
  double sum() {
    return summaryStatistics().getSum();
  }

  OptionalDouble min() {
    DoubleSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getMin());
  }

  OptionalDouble max() {
    DoubleSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getMax());
  }

  OptionalDouble average() {
    DoubleSummaryStatistics all = summaryStatistics();
    return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
  }

  boolean allMatch(DoublePredicate test) {
    return all(test, e -> test.test(e.asDouble));
  }

  boolean noneMatch(DoublePredicate test) {
    return all(test, e -> !test.test(e.asDouble));
  }

  boolean anyMatch(DoublePredicate test) {
    return !noneMatch(test);
  }

  OptionalDouble findFirst() {
    return optional(first());
  }

  OptionalDouble findAny() {
    return findFirst();
  }

  private static OptionalDouble optional(@Nullable Element e) {
    return e == null ? OptionalDouble.empty() : OptionalDouble.of(e.asDouble);
  }
}
