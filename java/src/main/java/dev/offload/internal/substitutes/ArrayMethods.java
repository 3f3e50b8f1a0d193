package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.newArray;
import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** For Arrays, and for what the JDK does to arrays through Unsafe. */
final class ArrayMethods {
  private ArrayMethods() {}

  public static Ints stream(int[] array, int from, int to) {
    return new Ints(Flow.Feed.ofPart(from, to, array.length, index -> new Element(array[index])));
  }

  public static Longs stream(long[] array, int from, int to) {
    return new Longs(Flow.Feed.ofPart(from, to, array.length, index -> new Element(array[index])));
  }

  public static Doubles stream(double[] array, int from, int to) {
    return new Doubles(
        Flow.Feed.ofPart(from, to, array.length, index -> new Element(array[index])));
  }

  public static References stream(@Nullable Object[] array, int from, int to) {
    return new References(
        Flow.Feed.ofPart(from, to, array.length, index -> new Element(array[index])));
  }

  public static @Nullable Object[] copyOf(@Nullable Object[] array, int length, Class<?> type) {
    return copyOfRange(array, 0, length, type);
  }

  public static @Nullable Object[] copyOfRange(
      @Nullable Object[] array, int from, int to, Class<?> type) {
    @Nullable Object[] copy = newArray(type, Math.subtractExact(to, from));
    System.arraycopy(array, from, copy, 0, Math.min(array.length - from, copy.length));
    return copy;
  }

  public static void sort(@Nullable Object[] array) {
    sort(array, null);
  }

  public static void sort(@Nullable Object[] array, int from, int to) {
    sort(array, from, to, null);
  }

  public static void sort(@Nullable Object[] array, @Nullable Comparator<@Nullable Object> order) {
    sort(array, 0, array.length, order);
  }

  public static void sort(
      @Nullable Object[] array, int from, int to, @Nullable Comparator<@Nullable Object> order) {
    new StableSort(array, order).sort(Objects.checkFromToIndex(from, to, array.length), to);
  }

  public static int vectorizedMismatch(
      Object one, long oneOffset, Object other, long otherOffset, int length, int log2Scale) {
    return Memory.vectorizedMismatch(
        one, one, other, one, oneOffset, other, otherOffset, length, log2Scale);
  }

  public static Object allocateUninitializedArray(Object unsafe, Class<?> element, int length) {
    if (element != byte.class) {
      unsupported("make that call outside the stream");
    }
    return new byte[length];
  }
}
