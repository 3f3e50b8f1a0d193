package dev.offload;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One call with lambdas: a source of primitives, steps, and a terminal. The native library reads
 * the fields, and writes the outcome.
 */
abstract class Pipeline {
  /** The native library has the same values in the same order. */
  enum Step {
    /** Has a function with {@code applyAsInt}, {@code applyAsLong} and so on. */
    MAP,
    /** Has a function with {@code test}. */
    FILTER,
    /** Has a function with {@code accept}. */
    PEEK,
    /** A widening conversion. */
    WIDEN,
    /** Has a function with {@code accept}. This and all later values are terminals. */
    FOR_EACH,
    /** Gives {@link #array}. */
    TO_ARRAY,
    /** Gives {@link #passed}, as all down to {@link #REDUCE} do. */
    COUNT,
    /** Gives the sum in {@link #value}: as a long for int and long, else as a double. */
    SUM,
    /** Gives {@link #least} and {@link #greatest}. */
    EXTREMES,
    /** Both {@link #SUM} and {@link #EXTREMES}. */
    STATISTICS,
    /** Has a binary operator, and perhaps an {@link #identity}. Gives {@link #value}. */
    REDUCE,
    /** Has a binary operator. Overwrites the source with its inclusive scan; no other step. */
    PREFIX
  }

  /** The {@link #variant} of a call that the native library left to the JVM without a look. */
  static final int UNSEEN = -1;

  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** A primitive array or a DeviceArray, or null for a range of numbers. */
  @Nullable Object source;

  /** The descriptor of the source's elements: I, J, F or D. */
  char sourceType;

  /** The first number of a range, or the first index of an array. */
  long first;

  long count;

  /** The ordinals of the steps, of which the last is the terminal. */
  int[] steps = {};

  /** For each step, the descriptor of the elements after it; a terminal repeats its input's. */
  char[] types = {};

  /** For each step, its function or null. */
  @Nullable Object[] functions = {};

  boolean hasIdentity;

  // These hold an int or a long as a long, and a float or a double as the bits of a double.
  long identity;
  long value;
  long least;
  long greatest;

  /** How many elements reached the terminal. */
  long passed;

  @Nullable Object array;

  /** From {@link NativeLambdas#newSite}. */
  long site;

  /** How long the JVM should take. No time is spent on a call that this shows to be in vain. */
  double expectedNanos = Double.POSITIVE_INFINITY;

  /** The JVM's count, which respects a container's CPU quota. */
  final int processors = PROCESSORS;

  /** Which of the site's kernels fits the call, once the native library has looked; else 0. */
  volatile int variant;

  boolean translated;

  /** The generated CUDA C++, under {@code gpu.explain}. */
  @Nullable String kernelSource;

  /** The JVM would run all elements on one thread, so they may share what they write. */
  boolean onOneThread;

  /** Set if nothing was done or decided, since another thread has this array. */
  @Nullable DeviceArray busyArray;

  /** The caller keeps other threads from some array, so no class's initialiser may be run. */
  boolean holdsArrays;

  // See LentPipeline.
  boolean lent;
  volatile boolean recalled;

  void append(Step step, char type, @Nullable Object function) {
    int index = steps.length;
    steps = Arrays.copyOf(steps, index + 1);
    types = Arrays.copyOf(types, index + 1);
    functions = Arrays.copyOf(functions, index + 1);
    steps[index] = step.ordinal();
    types[index] = type;
    functions[index] = function;
  }
}
