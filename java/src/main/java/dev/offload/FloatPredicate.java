package dev.offload;

/** A test of a {@code float}, which the JDK lacks. */
@FunctionalInterface
public interface FloatPredicate {
  /** Returns whether the value passes. */
  boolean test(float value);
}
