package dev.offload.internal.stream;

import static dev.offload.internal.stream.StreamSteps.as;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import java.util.Arrays;
import java.util.stream.Collector;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call of a terminal operation, which it can make on a stream of any type. Where that may return
 * any object, even null or a throwable, its result is {@linkplain #wrap wrapped}.
 */
final class Terminal {
  /** Stands for the result of {@code forEach}. */
  static final Object NOTHING = new Object();

  private static final Operation[] OPERATIONS = Operation.values();

  final Operation operation;
  private final @Nullable Object[] arguments;

  Terminal(Operation operation, @Nullable Object... arguments) {
    this.operation = operation;
    this.arguments = arguments;
  }

  /** Takes the method's name, which its operation has too, and then its arguments. */
  static Terminal of(@Nullable Object[] call) {
    int index = Operation.FOR_EACH.ordinal();
    while (!OPERATIONS[index].label.equals(call[0])) {
      index++;
    }
    return new Terminal(OPERATIONS[index], Arrays.copyOfRange(call, 1, call.length));
  }

  static Object wrap(@Nullable Object result) {
    return new @Nullable Object[] {result};
  }

  int arity() {
    return arguments.length;
  }

  @Nullable Object argument(int index) {
    return arguments[index];
  }

  boolean hasIdentity() {
    return operation == Operation.REDUCE && arguments.length > 1;
  }

  /** The one that takes the elements, or their collector. */
  @Nullable Object function() {
    if (operation == Operation.TO_ARRAY || arguments.length == 0) {
      return null;
    }
    return arguments[arguments.length == 1 ? 0 : 1];
  }

  /** The JDK will then throw. */
  boolean lacksFunction() {
    for (int index = hasIdentity() ? 1 : 0; index < arguments.length; index++) {
      if (arguments[index] == null) {
        return true;
      }
    }
    return false;
  }

  boolean finds() {
    return operation == Operation.FIND_FIRST || operation == Operation.FIND_ANY;
  }

  boolean matches() {
    return operation == Operation.ANY_MATCH
        || operation == Operation.ALL_MATCH
        || operation == Operation.NONE_MATCH;
  }

  /** For a parallel stream that has had its decision, or needs none. */
  Object runPastHook(Call thread, Object stream) {
    Object outer = thread.decidedStream;
    thread.decidedStream = stream;
    try {
      return run(stream);
    } finally {
      thread.decidedStream = outer;
    }
  }

  Object run(Object stream) {
    if (stream instanceof IntStream ints) {
      return run(ints);
    } else if (stream instanceof LongStream longs) {
      return run(longs);
    } else if (stream instanceof DoubleStream doubles) {
      return run(doubles);
    }
    return run(StreamSteps.<Stream<Object>>as(stream));
  }

  private Object run(IntStream ints) {
    Object function = function();
    return switch (operation) {
      case FOR_EACH -> {
        ints.forEach(as(function));
        yield NOTHING;
      }
      case FOR_EACH_ORDERED -> {
        ints.forEachOrdered(as(function));
        yield NOTHING;
      }
      case TO_ARRAY -> ints.toArray();
      case COUNT -> ints.count();
      case SUM -> ints.sum();
      case AVERAGE -> ints.average();
      case MIN -> ints.min();
      case MAX -> ints.max();
      case REDUCE ->
          arguments[0] instanceof Number identity && hasIdentity()
              ? ints.reduce(identity.intValue(), as(function))
              : ints.reduce(as(function));
      case ANY_MATCH -> ints.anyMatch(as(function));
      case ALL_MATCH -> ints.allMatch(as(function));
      case NONE_MATCH -> ints.noneMatch(as(function));
      case FIND_FIRST -> ints.findFirst();
      case FIND_ANY -> ints.findAny();
      case COLLECT -> wrap(ints.collect(as(arguments[0]), as(function), as(arguments[2])));
      default -> ints.summaryStatistics();
    };
  }

  private Object run(LongStream longs) {
    Object function = function();
    return switch (operation) {
      case FOR_EACH -> {
        longs.forEach(as(function));
        yield NOTHING;
      }
      case FOR_EACH_ORDERED -> {
        longs.forEachOrdered(as(function));
        yield NOTHING;
      }
      case TO_ARRAY -> longs.toArray();
      case COUNT -> longs.count();
      case SUM -> longs.sum();
      case AVERAGE -> longs.average();
      case MIN -> longs.min();
      case MAX -> longs.max();
      case REDUCE ->
          arguments[0] instanceof Number identity && hasIdentity()
              ? longs.reduce(identity.longValue(), as(function))
              : longs.reduce(as(function));
      case ANY_MATCH -> longs.anyMatch(as(function));
      case ALL_MATCH -> longs.allMatch(as(function));
      case NONE_MATCH -> longs.noneMatch(as(function));
      case FIND_FIRST -> longs.findFirst();
      case FIND_ANY -> longs.findAny();
      case COLLECT -> wrap(longs.collect(as(arguments[0]), as(function), as(arguments[2])));
      default -> longs.summaryStatistics();
    };
  }

  private Object run(DoubleStream doubles) {
    Object function = function();
    return switch (operation) {
      case FOR_EACH -> {
        doubles.forEach(as(function));
        yield NOTHING;
      }
      case FOR_EACH_ORDERED -> {
        doubles.forEachOrdered(as(function));
        yield NOTHING;
      }
      case TO_ARRAY -> doubles.toArray();
      case COUNT -> doubles.count();
      case SUM -> doubles.sum();
      case AVERAGE -> doubles.average();
      case MIN -> doubles.min();
      case MAX -> doubles.max();
      case REDUCE ->
          arguments[0] instanceof Number identity && hasIdentity()
              ? doubles.reduce(identity.doubleValue(), as(function))
              : doubles.reduce(as(function));
      case ANY_MATCH -> doubles.anyMatch(as(function));
      case ALL_MATCH -> doubles.allMatch(as(function));
      case NONE_MATCH -> doubles.noneMatch(as(function));
      case FIND_FIRST -> doubles.findFirst();
      case FIND_ANY -> doubles.findAny();
      case COLLECT -> wrap(doubles.collect(as(arguments[0]), as(function), as(arguments[2])));
      default -> doubles.summaryStatistics();
    };
  }

  private Object run(Stream<Object> objects) {
    Object function = function();
    return switch (operation) {
      case FOR_EACH -> {
        objects.forEach(as(function));
        yield NOTHING;
      }
      case FOR_EACH_ORDERED -> {
        objects.forEachOrdered(as(function));
        yield NOTHING;
      }
      case TO_ARRAY -> arity() == 0 ? objects.toArray() : objects.toArray(as(arguments[0]));
      case TO_LIST -> objects.toList();
      case COUNT -> objects.count();
      case MIN -> objects.min(as(function));
      case MAX -> objects.max(as(function));
      case REDUCE ->
          hasIdentity()
              ? wrap(objects.reduce(arguments[0], as(function), as(arguments[arity() - 1])))
              : objects.reduce(as(function));
      case ANY_MATCH -> objects.anyMatch(as(function));
      case ALL_MATCH -> objects.allMatch(as(function));
      case NONE_MATCH -> objects.noneMatch(as(function));
      case FIND_FIRST -> objects.findFirst();
      case FIND_ANY -> objects.findAny();
      default ->
          wrap(
              arity() == 1
                  ? objects.collect(StreamSteps.<Collector<Object, ?, ?>>as(function))
                  : objects.collect(as(arguments[0]), as(function), as(arguments[2])));
    };
  }
}
