package dev.offload.internal.bridge;

import dev.offload.Order;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call's work. A subclass checks the arguments, fills the fields that its operation uses, and
 * knows how the JVM does it. The native library reads the fields.
 */
public abstract class Job {
  public final Operation operation;
  final int operationCode;
  public final boolean descending;
  public ElementType type;
  char keyDescriptor;

  /** An array, an array of rows, a {@link #direct} buffer, or a device array's copies. */
  public Object keys;

  public int from;
  public int count;
  public boolean direct;
  public boolean bigEndian;

  /** Those that move with the keys, or the indices that a top-k fills. */
  public @Nullable Object values;

  public char valueDescriptor;

  /** Offsets or ranks. */
  public int @Nullable [] positions;

  /** The array that is filled, by a job that leaves the keys alone. */
  public @Nullable Object result;

  /** How many segments there are, or how many keys are selected. */
  public int parts;

  public int longestSegment;

  /** The pool threads that the JVM would use, as for {@code parallelSort}. */
  public int parallelism;

  /** A {@code Shape}'s ordinal, once the keys have been sampled. */
  public int shape;

  public boolean done;

  protected Job(
      Operation operation, ElementType type, Object keys, int from, int count, Order order) {
    this.operation = operation;
    this.operationCode = operation.nativeCode();
    this.descending = Objects.requireNonNull(order, "order") == Order.DESCENDING;
    setKeys(type, keys, from, count);
  }

  public final void setKeys(ElementType type, Object keys, int from, int count) {
    this.type = type;
    this.keyDescriptor = type.descriptor;
    this.keys = keys;
    this.from = from;
    this.count = count;
  }

  /** Also finishes what the GPU has begun, since that leaves the same result to be reached. */
  public abstract void runOnJvm();
}
