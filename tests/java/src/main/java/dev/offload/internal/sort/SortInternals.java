package dev.offload.internal.sort;

/** Opens parts of this package to tests in others. */
public final class SortInternals {
  private SortInternals() {}

  public static void reverse(Object elements, int from, int to) {
    Elements.reverse(elements, from, to);
  }

  public static void gather(Object[] source, int[] indices, Object[] target) {
    ObjectSorts.gather(source, indices, target);
  }
}
