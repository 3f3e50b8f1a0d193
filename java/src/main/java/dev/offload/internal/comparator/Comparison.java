package dev.offload.internal.comparator;

import org.jspecify.annotations.Nullable;

/**
 * A number of which only the sign is known: that of the first object's key against the second's.
 *
 * @param delegate the comparator that compares the keys, if they do not have their natural order
 * @param negated whether the sign is the opposite
 * @param limits what the keys must keep to, for the sign to be right
 */
record Comparison(Expression key, @Nullable Expression delegate, boolean negated, Limits limits)
    implements Value {
  /**
   * @param spread the greatest difference between two keys, unsigned, that does not overflow
   * @param byOperators whether floating keys meet {@code <} or {@code ==}, to which NaNs have no
   *     order and zeros no sign
   */
  record Limits(long spread, boolean byOperators) {
    static final Limits NONE = new Limits(-1, false);
    static final Limits INT_DIFFERENCE = new Limits(Integer.MAX_VALUE, false);
    static final Limits LONG_DIFFERENCE = new Limits(Long.MAX_VALUE, false);
    static final Limits FLOATING_OPERATORS = new Limits(-1, true);

    Limits and(Limits other) {
      return new Limits(
          Long.compareUnsigned(spread, other.spread) < 0 ? spread : other.spread,
          byOperators || other.byOperators);
    }
  }

  static Comparison of(
      Expression left, Expression right, @Nullable Expression delegate, Limits limits) {
    boolean oneOfEach = left.sides != 0 && right.sides != 0 && left.sides != right.sides;
    if (!oneOfEach || !left.isLike(right)) {
      throw new NotByKeys("compares something other than the same key of both objects");
    }
    return new Comparison(left, delegate, left.sides == Expression.SECOND, limits);
  }

  Comparison negate() {
    return new Comparison(key, delegate, !negated, limits);
  }

  Comparison within(Limits more) {
    return new Comparison(key, delegate, negated, limits.and(more));
  }

  boolean hasKeyOf(Comparison other) {
    boolean sameOrder =
        delegate == null
            ? other.delegate == null
            : other.delegate != null && delegate.isLike(other.delegate);
    return sameOrder && key.isLike(other.key);
  }
}
