package dev.offload.internal.bridge;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One call with lambdas: a source, steps, and a terminal. Immutable. */
public final class Pipeline {
  /** The native library has the same values in the same order. */
  public enum Step {
    /** Has a function with {@code applyAsInt}, {@code applyAsLong} and so on. */
    MAP,
    /** Has a function with {@code test}. */
    FILTER,
    /** Has a function with {@code accept}. */
    PEEK,
    /** A widening conversion. */
    WIDEN,
    /** Has a function with {@code apply}. Only a pipeline with {@link #COLLECT} has it. */
    FLAT_MAP,
    /** Has a function with {@code accept}. This and all later values are terminals. */
    FOR_EACH,
    /** Gives {@link Outcome#array}. */
    TO_ARRAY,
    /** Gives {@link Outcome#passed}, as all down to {@link #REDUCE} do. */
    COUNT,
    /** Gives the sum in {@link Outcome#value}: as a long for int and long, else as a double. */
    SUM,
    /** Gives {@link Outcome#least} and {@link Outcome#greatest}. */
    EXTREMES,
    /** Both {@link #SUM} and {@link #EXTREMES}. */
    STATISTICS,
    /** Has a binary operator, and perhaps an {@link #identity}. Gives {@link Outcome#value}. */
    REDUCE,
    /** Has a binary operator. Overwrites the source with its inclusive scan; no other step. */
    PREFIX,
    /** Gives an {@link Outcome#array} with the first element, or with none. */
    FIND,
    /** Has a function with {@code test}, and ends at the first element that passes it. */
    ANY_MATCH,
    /** The same, for one that fails it. */
    ANY_MISMATCH,
    /** Has a {@code Reducer}. Gives an array with its container for each stretch of elements. */
    COLLECT,
    /** Has a comparator, which is only translated. */
    COMPARE
  }

  private static final Step[] STEPS = Step.values();
  private static final int[] NO_STEPS = {};
  private static final char[] NO_TYPES = {};
  private static final @Nullable Object[] NO_FUNCTIONS = {};

  /** An array or a DeviceArray. Null for a range of numbers, and for what is yet to be copied. */
  public final @Nullable Object source;

  public final boolean fromArray;

  /** The descriptor of the source's elements: I, J, F, D or L. */
  public final char sourceType;

  /** The first number of a range, or the first index of an array. */
  public final long first;

  public final long count;
  public final @Nullable Number identity;

  /** The identity for the native library, in the form of {@link Outcome#value}. */
  final long encodedIdentity;

  /** The JVM would run all elements on one thread, so they may share what they write. */
  public final boolean onOneThread;

  /** The ordinals of the steps, of which the last is the terminal. */
  final int[] steps;

  /** For each step, the descriptor of the elements after it; a terminal repeats its input's. */
  final char[] types;

  /** For each step, its function or null. */
  final @Nullable Object[] functions;

  /** For a shard of {@link Step#TO_ARRAY}: the array, if any, into which its elements go. */
  final @Nullable Object target;

  final int targetOffset;

  /**
   * A filtered {@link Step#TO_ARRAY} gives {@link Outcome#resident}. It must read a DeviceArray.
   */
  public final boolean resultStays;

  /** Makes one with no steps yet. */
  public Pipeline(
      @Nullable Object source,
      char sourceType,
      long first,
      long count,
      @Nullable Number identity,
      boolean onOneThread) {
    this(source, source == null, sourceType, first, count, identity, onOneThread);
  }

  public Pipeline(
      @Nullable Object source,
      boolean isRange,
      char sourceType,
      long first,
      long count,
      @Nullable Number identity,
      boolean onOneThread) {
    this.source = source;
    this.sourceType = sourceType;
    this.first = first;
    this.count = count;
    this.identity = identity;
    this.onOneThread = onOneThread;
    fromArray = !isRange;
    encodedIdentity = identity == null ? 0 : encode(identity);
    steps = NO_STEPS;
    types = NO_TYPES;
    functions = NO_FUNCTIONS;
    resultStays = false;
    target = null;
    targetOffset = 0;
  }

  private Pipeline(
      Pipeline like,
      @Nullable Object source,
      long count,
      int[] steps,
      char[] types,
      @Nullable Object[] functions,
      boolean resultStays) {
    this.resultStays = resultStays;
    this.source = source;
    this.steps = steps;
    this.types = types;
    this.functions = functions;
    fromArray = like.fromArray;
    sourceType = like.sourceType;
    first = like.first;
    this.count = count;
    identity = like.identity;
    encodedIdentity = like.encodedIdentity;
    onOneThread = like.onOneThread;
    target = null;
    targetOffset = 0;
  }

  private Pipeline(
      Pipeline whole, long from, long to, @Nullable Number identity, @Nullable Object target) {
    this.identity = identity;
    this.target = target;
    first = whole.first + from;
    count = to - from;
    targetOffset = target == null ? 0 : (int) from;
    source = whole.source;
    steps = whole.steps;
    types = whole.types;
    functions = whole.functions;
    fromArray = whole.fromArray;
    sourceType = whole.sourceType;
    encodedIdentity = whole.encodedIdentity;
    onOneThread = whole.onOneThread;
    resultStays = whole.resultStays;
  }

  /** Returns the call for the elements at some positions. */
  public Pipeline shard(long from, long to, boolean withIdentity, @Nullable Object target) {
    return new Pipeline(this, from, to, withIdentity ? identity : null, target);
  }

  /** Returns this pipeline with one more step. */
  public Pipeline then(Step step, char type, @Nullable Object function) {
    int index = steps.length;
    int[] moreSteps = Arrays.copyOf(steps, index + 1);
    char[] moreTypes = Arrays.copyOf(types, index + 1);
    @Nullable Object[] moreFunctions = Arrays.copyOf(functions, index + 1);
    moreSteps[index] = step.ordinal();
    moreTypes[index] = type;
    moreFunctions[index] = function;
    return new Pipeline(this, source, count, moreSteps, moreTypes, moreFunctions, resultStays);
  }

  /** Returns this pipeline with {@link #resultStays}. */
  public Pipeline withResultOnDevice() {
    return new Pipeline(this, source, count, steps, types, functions, true);
  }

  /** Returns this pipeline over another array. */
  public Pipeline over(Object array, long elements) {
    return new Pipeline(this, array, elements, steps, types, functions, resultStays);
  }

  /** Returns a copy that keeps neither the source nor the functions alive. */
  Pipeline withoutObjects() {
    return new Pipeline(this, null, count, steps, types, new Object[steps.length], resultStays);
  }

  private static long encode(Number number) {
    return number instanceof Double || number instanceof Float
        ? Double.doubleToRawLongBits(number.doubleValue())
        : number.longValue();
  }

  public boolean hasStepsOf(Pipeline other) {
    return fromArray == other.fromArray
        && sourceType == other.sourceType
        && Arrays.equals(steps, other.steps)
        && Arrays.equals(types, other.types);
  }

  public boolean has(Step step) {
    for (int ordinal : steps) {
      if (ordinal == step.ordinal()) {
        return true;
      }
    }
    return false;
  }

  /** How many steps precede the terminal. */
  public int intermediateSteps() {
    return steps.length - 1;
  }

  public Step step(int index) {
    return STEPS[steps[index]];
  }

  public char typeAfter(int index) {
    return types[index];
  }

  public @Nullable Object function(int index) {
    return functions[index];
  }

  /** The descriptor of the elements after the last step. */
  public char lastType() {
    return types.length == 0 ? sourceType : types[types.length - 1];
  }

  /** Null if no step has one. */
  public @Nullable Object lastFunction() {
    for (int step = functions.length - 1; step >= 0; step--) {
      if (functions[step] != null) {
        return functions[step];
      }
    }
    return null;
  }
}
