package dev.offload;

import java.util.Arrays;

/**
 * Array operations that run on a GPU when that is faster, and on the JVM when it is not.
 *
 * <p>Each {@code sort} has the results and the exceptions of its namesake in {@link Arrays}. For
 * {@code float} and {@code double} that means {@code -0.0} before {@code 0.0}, and NaNs last, in no
 * stated order, each with its bits kept. Elements outside the range are never written.
 *
 * <p>The GPU is used only under {@code -Dgpu.enable=sort}. GPU trouble is never an exception: the
 * JVM sorts the original elements, and {@link Gpu#lastDecision()} says why. Any number of threads
 * may sort at once, as long as their ranges do not overlap.
 */
public final class GpuArrays {
  private GpuArrays() {}

  /** Sorts the array into ascending order, as {@link Arrays#sort(int[])} does. */
  public static void sort(int[] a) {
    if (!Router.trySort(ElementType.INT, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(int[], int, int)} does. */
  public static void sort(int[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.INT, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(long[])} does. */
  public static void sort(long[] a) {
    if (!Router.trySort(ElementType.LONG, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(long[], int, int)} does. */
  public static void sort(long[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.LONG, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(float[])} does. */
  public static void sort(float[] a) {
    if (!Router.trySort(ElementType.FLOAT, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(float[], int, int)} does. */
  public static void sort(float[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.FLOAT, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(double[])} does. */
  public static void sort(double[] a) {
    if (!Router.trySort(ElementType.DOUBLE, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(double[], int, int)} does. */
  public static void sort(double[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.DOUBLE, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(short[])} does. */
  public static void sort(short[] a) {
    if (!Router.trySort(ElementType.SHORT, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(short[], int, int)} does. */
  public static void sort(short[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.SHORT, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(char[])} does. */
  public static void sort(char[] a) {
    if (!Router.trySort(ElementType.CHAR, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(char[], int, int)} does. */
  public static void sort(char[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.CHAR, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }

  /** Sorts the array into ascending order, as {@link Arrays#sort(byte[])} does. */
  public static void sort(byte[] a) {
    if (!Router.trySort(ElementType.BYTE, a, a.length, 0, a.length)) {
      Arrays.sort(a);
    }
  }

  /** Sorts a range into ascending order, as {@link Arrays#sort(byte[], int, int)} does. */
  public static void sort(byte[] a, int fromIndex, int toIndex) {
    if (!Router.trySort(ElementType.BYTE, a, a.length, fromIndex, toIndex)) {
      Arrays.sort(a, fromIndex, toIndex);
    }
  }
}
