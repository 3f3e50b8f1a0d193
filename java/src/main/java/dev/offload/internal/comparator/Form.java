package dev.offload.internal.comparator;

import dev.offload.internal.bridge.NativeBytecode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How all comparators of one class compare: by one term after another, until one differs. */
final class Form {
  private static final ClassValue<Form> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected Form computeValue(Class<?> type) {
          return FormReader.read(type);
        }
      };

  /** One key. Its comparison is negated if the order is descending. */
  static final class Term {
    final Comparison comparison;
    private volatile @Nullable KeyFunction function;

    Term(Comparison comparison) {
      this.comparison = comparison;
    }

    KeyFunction function() {
      KeyFunction made = function;
      if (made == null) {
        made = KeyFunctionWriter.define(comparison.key());
        function = made;
      }
      return made;
    }
  }

  /**
   * An object whose method was followed. It must not be null.
   *
   * @param exactClass the class that it must have, if another could override the method
   */
  record Receiver(Expression object, @Nullable Class<?> exactClass) {}

  final List<Term> terms;
  final List<Receiver> receivers;
  final List<Expression> heldObjects;

  /** Whether it runs none of the program's code, but for that of its delegates. */
  final boolean isJdksOwn;

  /** Why these comparators have no keys, if so. */
  final @Nullable String obstacle;

  /** The classes whose code was read, and how often each had been redefined. */
  private final Map<Class<?>, Integer> redefinitions;

  Form(
      List<Term> terms,
      List<Receiver> receivers,
      List<Expression> heldObjects,
      boolean isJdksOwn,
      Map<Class<?>, Integer> redefinitions) {
    this(terms, receivers, heldObjects, isJdksOwn, null, redefinitions);
  }

  private Form(
      List<Term> terms,
      List<Receiver> receivers,
      List<Expression> heldObjects,
      boolean isJdksOwn,
      @Nullable String obstacle,
      Map<Class<?>, Integer> redefinitions) {
    this.terms = terms;
    this.receivers = receivers;
    this.heldObjects = heldObjects;
    this.isJdksOwn = isJdksOwn;
    this.obstacle = obstacle;
    this.redefinitions = redefinitions;
  }

  static Form refused(String obstacle, Map<Class<?>, Integer> redefinitions) {
    return new Form(List.of(), List.of(), List.of(), false, obstacle, redefinitions);
  }

  static Form of(Class<?> type) {
    Form form = OF_CLASS.get(type);
    if (form.isStale()) {
      OF_CLASS.remove(type);
      return OF_CLASS.get(type);
    }
    return form;
  }

  private boolean isStale() {
    for (Map.Entry<Class<?>, Integer> read : redefinitions.entrySet()) {
      if (NativeBytecode.redefinitions(read.getKey()) != read.getValue()) {
        return true;
      }
    }
    return false;
  }
}
