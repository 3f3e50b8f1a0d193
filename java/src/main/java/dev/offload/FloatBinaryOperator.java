package dev.offload;

/** A function from two {@code float}s to a {@code float}, which the JDK lacks. */
@FunctionalInterface
public interface FloatBinaryOperator {
  /** Returns the function's result. */
  float applyAsFloat(float left, float right);
}
