package dev.offload;

/** A function from a {@code float} to a {@code float}, which the JDK lacks. */
@FunctionalInterface
public interface FloatUnaryOperator {
  /** Returns the function's result. */
  float applyAsFloat(float operand);
}
