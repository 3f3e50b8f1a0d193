package dev.offload;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call's work. A subclass checks the arguments, fills the fields that its operation uses, and
 * knows how the JVM does it. The native library reads the fields.
 */
abstract class Job {
  final Operation operation;
  final int operationCode;
  final boolean descending;
  ElementType type;
  char keyDescriptor;

  /** An array, an array of rows, or a {@link #direct} buffer. */
  Object keys;

  int from;
  int count;
  boolean direct;
  boolean bigEndian;

  @Nullable Object values;
  char valueDescriptor;

  /** Offsets or ranks. */
  int @Nullable [] positions;

  /** The array that is filled, by a job that leaves the keys alone. */
  @Nullable Object result;

  /** How many segments there are, or how many keys are selected. */
  int parts;

  int longestSegment;

  /** The pool threads that the JVM would use, as for {@code parallelSort}. */
  int parallelism;

  /** A {@code Shape}'s ordinal, once the keys have been sampled. */
  int shape;

  boolean done;

  Job(Operation operation, ElementType type, Object keys, int from, int count, Order order) {
    this.operation = operation;
    this.operationCode = operation.nativeCode();
    this.descending = Objects.requireNonNull(order, "order") == Order.DESCENDING;
    setKeys(type, keys, from, count);
  }

  final void setKeys(ElementType type, Object keys, int from, int count) {
    this.type = type;
    this.keyDescriptor = type.descriptor;
    this.keys = keys;
    this.from = from;
    this.count = count;
  }

  /** Also finishes what the GPU has begun, since that leaves the same result to be reached. */
  abstract void runOnJvm();
}
