package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares a parallel stream, in a child JVM whose calls are enforced, with a sequential one. */
final class Piped {
  private Piped() {}

  static <T, R> R same(Collection<T> source, Function<Stream<T>, R> rest) {
    return check(Reason.ENFORCED, source::stream, rest);
  }

  static <R> R same(int count, Function<IntStream, R> rest) {
    return check(Reason.ENFORCED, () -> IntStream.range(0, count), rest);
  }

  /** The result has the same class, and the same elements in the same order. */
  static <S extends BaseStream<?, S>, R> R check(
      Reason reason, Supplier<S> source, Function<S, R> rest) {
    R expected = rest.apply(source.get());
    R actual = Decided.get(reason, () -> rest.apply(source.get().parallel()));
    assertArrayEquals(new Object[] {inOrder(expected)}, new Object[] {inOrder(actual)});
    assertEquals(classOf(expected), classOf(actual));
    return actual;
  }

  private static Object inOrder(Object result) {
    if (result instanceof Map<?, ?> map) {
      return List.copyOf(map.entrySet());
    }
    return result instanceof Collection<?> all ? all.toArray() : result;
  }

  private static Class<?> classOf(Object result) {
    return result == null ? null : result.getClass();
  }
}
