package dev.offload;

/** A function from an {@code int} to a {@code float}, which the JDK lacks. */
@FunctionalInterface
public interface IntToFloatFunction {
  /** Returns the function's result. */
  float applyAsFloat(int value);
}
