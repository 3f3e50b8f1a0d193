package dev.offload.internal.comparator;

import dev.offload.internal.comparator.Comparison.Limits;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One key of one sort. It gives each object a code, and the lesser code comes first. */
public final class Key {
  private static final long NEGATIVE_ZERO = Double.doubleToRawLongBits(-0.0);

  /**
   * A term of one comparator.
   *
   * @param outer the term whose key this comparator is given, unless that is the element itself
   */
  record Step(Form.Term term, Object comparator, @Nullable Step outer) {
    @Nullable Object subject(@Nullable Object element) {
      return outer == null ? element : outer.reference(element);
    }

    @Nullable Object reference(@Nullable Object element) {
      return term.function().reference(comparator, subject(element));
    }
  }

  /** Null if the elements are their own keys. */
  private final @Nullable Step step;

  private final Class<?> type;
  private final Limits limits;
  private final long flip;
  private final AtomicReference<@Nullable Class<?>> boxClass = new AtomicReference<>();

  Key(@Nullable Step step, boolean descending) {
    this.step = step;
    type = step == null ? Object.class : step.term.comparison.key().type;
    limits = step == null ? Limits.NONE : step.term.comparison.limits();
    flip = descending ? -1 : 0;
  }

  /** Runs the program's code, and throws what that throws, or {@link NotByKeys}. */
  public long codeOf(@Nullable Object element) {
    return ascendingCodeOf(element) ^ flip;
  }

  /** Throws {@link NotByKeys} if the comparator is wrong about two codes so far apart, unsigned. */
  public void checkSpread(long spread) {
    if (Long.compareUnsigned(spread, limits.spread()) > 0) {
      throw new NotByKeys(
          "the comparator subtracts keys whose difference overflows; use Integer.compare or"
              + " Long.compare");
    }
  }

  /** Runs the program's code. A {@code compareTo} of the program's own may be no order at all. */
  boolean isOrderedOn(@Nullable Object element) {
    Object key = step == null || type.isPrimitive() ? 0 : step.reference(element);
    return key instanceof Enum || (key != null && key.getClass().getClassLoader() == null);
  }

  /** The elements' own order is not read, and may be anything. */
  boolean isAlwaysOrdered() {
    return step != null && limits.equals(Limits.NONE);
  }

  private long ascendingCodeOf(@Nullable Object element) {
    if (step == null) {
      return codeOfBox(element);
    } else if (!type.isPrimitive()) {
      return codeOfBox(step.reference(element));
    } else if (type != double.class && type != float.class) {
      return step.term.function().integral(step.comparator, step.subject(element));
    }
    double key = step.term.function().floating(step.comparator, step.subject(element));
    if (limits.byOperators()
        && (Double.isNaN(key) || Double.doubleToRawLongBits(key) == NEGATIVE_ZERO)) {
      throw new NotByKeys("the comparator uses an operator on NaN or -0.0; use Double.compare");
    }
    return Boxes.codeOf(key);
  }

  private long codeOfBox(@Nullable Object box) {
    if (box == null || box.getClass() != boxClass.get()) {
      admitClassOf(box);
    }
    return Boxes.codeOf(Objects.requireNonNull(box));
  }

  private void admitClassOf(@Nullable Object box) {
    String obstacle = Boxes.obstacle(box);
    if (obstacle != null) {
      throw new NotByKeys(obstacle);
    }
    Class<?> found = Objects.requireNonNull(box).getClass();
    Class<?> before = boxClass.compareAndExchange(null, found);
    if (before != null && before != found) {
      throw new NotByKeys(
          "one key is a " + before.getName() + ", and another a " + found.getName());
    }
  }
}
