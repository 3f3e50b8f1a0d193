package dev.offload.internal.comparator;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A comparator that has been taken apart for one sort. None of the program's code has run for that.
 */
public final class Ordering {
  /**
   * So many elements can lead the order, ties included, and the JDK's {@code parallelSort} is
   * stable among them: that is half of the shortest run that it cuts.
   */
  public static final int ALWAYS_STABLE = 1 << 12;

  /** A comparator may hold itself. */
  private static final int MOST_COMPARATORS = 64;

  private final List<Key> keys = new ArrayList<>();
  private @Nullable String obstacle;
  private @Nullable Class<?> programsClass;
  private boolean runsProgramsCode;
  private int comparators;

  private Ordering() {}

  /** Null stands for the natural order. Any other needs the native library. */
  public static Ordering of(@Nullable Comparator<?> comparator) {
    Ordering ordering = new Ordering();
    if (comparator == null) {
      ordering.keys.add(new Key(null, false));
    } else {
      ordering.obstacle = ordering.add(comparator, null, false);
    }
    return ordering;
  }

  /** Returns why the order is not known to be that of {@link #keys}, or null. */
  public @Nullable String obstacle() {
    return obstacle;
  }

  /** Whether it is a total order on elements whose keys are {@link #isConsistentOn} them. */
  public boolean isConsistent() {
    return obstacle == null && keys.stream().allMatch(Key::isAlwaysOrdered);
  }

  /** Whether the element's keys have an order of the JDK's. It runs the program's code. */
  public boolean isConsistentOn(@Nullable Object element) {
    try {
      return keys.stream().allMatch(key -> key.isOrderedOn(element));
    } catch (RuntimeException e) {
      return false; // The JDK may never need that key.
    }
  }

  /** The first decides, and each further one breaks the ties that are left. */
  public List<Key> keys() {
    return keys;
  }

  /** Whether comparing, or taking the keys, could have side effects. */
  public boolean runsProgramsCode() {
    return runsProgramsCode;
  }

  /**
   * Returns the first class outside the JDK among the comparators and their functions, or null. For
   * a lambda, it stands for one place in the source.
   */
  public @Nullable Class<?> programsClass() {
    return programsClass;
  }

  /** Returns any obstacle. */
  private @Nullable String add(Object comparator, Key.@Nullable Step outer, boolean reversed) {
    Form form = Form.of(comparator.getClass());
    noteClassOf(comparator);
    for (int i = 0; programsClass == null && i < form.heldObjects.size(); i++) {
      noteClassOf(form.heldObjects.get(i).heldBy(comparator));
    }
    runsProgramsCode |= !form.isJdksOwn;
    if (++comparators > MOST_COMPARATORS) {
      return "the comparator is made of over " + MOST_COMPARATORS + " others";
    }
    String found = form.obstacle != null ? form.obstacle : checkReceivers(form, comparator);
    for (int i = 0; found == null && i < form.terms.size(); i++) {
      found = add(new Key.Step(form.terms.get(i), comparator, outer), reversed);
    }
    return found;
  }

  private @Nullable String add(Key.Step step, boolean reversed) {
    Comparison comparison = step.term().comparison;
    Key.Step toKey = comparison.key().isElement() ? step.outer() : step;
    boolean descending = reversed != comparison.negated();
    Expression delegate = comparison.delegate();
    if (delegate == null) {
      keys.add(new Key(toKey, descending));
      return null;
    }
    Object held = delegate.heldBy(step.comparator());
    return held instanceof Comparator
        ? add(held, toKey, descending)
        : "the comparator lacks the one that it calls";
  }

  private static @Nullable String checkReceivers(Form form, Object comparator) {
    for (Form.Receiver receiver : form.receivers) {
      Object held = receiver.object().heldBy(comparator);
      if (held == null) {
        return "the comparator lacks an object that it calls";
      } else if (receiver.exactClass() != null && held.getClass() != receiver.exactClass()) {
        return "the comparator calls a method that " + held.getClass().getName() + " may override";
      }
    }
    return null;
  }

  private void noteClassOf(@Nullable Object part) {
    if (programsClass == null && part != null && part.getClass().getClassLoader() != null) {
      programsClass = part.getClass();
    }
  }
}
