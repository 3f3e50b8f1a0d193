package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Copied objects of one shape and length that lead to no others, such as plain records or the rows
 * of a matrix. Loops this short let the processor wait for many of them at once, which a {@link
 * TreeWalk} does not.
 */
record Alike(Shape shape, int length) {
  /** Null unless all those elements are alike. */
  static @Nullable Alike of(@Nullable Object[] array, int from, int to, Target target) {
    Object first = array[from];
    Shape shape = first == null ? null : target.shapeOf(first);
    if (first == null || shape == null || !shape.isLeaf()) {
      return null;
    }
    Alike alike = new Alike(shape, shape.lengthOf(first));
    return alike.length <= shape.longestCopied && alike.describes(array, from, to) ? alike : null;
  }

  private boolean describes(@Nullable Object[] array, int from, int to) {
    Class<?> type = shape.type;
    for (int index = from; index < to; index++) {
      Object element = array[index];
      if (element == null
          || element.getClass() != type
          || (shape.isArray && Array.getLength(element) != length)) {
        return false;
      }
    }
    return true;
  }

  /** Writes the elements from the address {@code at} on. Returns false if they have changed. */
  boolean copy(@Nullable Object[] array, int from, int to, long at, int stride) {
    if (shape.isArray) {
      return describes(array, from, to) && copyRows(array, from, to, at, stride);
    }
    boolean same = shape.primitives.length > 0 || describes(array, from, to);
    for (Member member : shape.primitives) {
      same &= copyField(member, array, from, to, at + member.offset(), stride);
    }
    return same;
  }

  private boolean copyRows(@Nullable Object[] array, int from, int to, long at, int stride) {
    long bytes = (long) length * shape.width;
    for (int index = from; index < to; index++, at += stride) {
      Object row = array[index];
      if (row == null || row.getClass() != shape.type || Array.getLength(row) != length) {
        return false;
      }
      RAW.copyMemory(row, shape.arrayBase, null, at, bytes);
    }
    return true;
  }

  private boolean copyField(
      Member member, @Nullable Object[] array, int from, int to, long at, int stride) {
    Class<?> type = shape.type;
    long heapOffset = member.heapOffset();
    int width = member.width();
    for (int index = from; index < to; index++, at += stride) {
      Object element = array[index];
      if (element == null || element.getClass() != type) {
        return false;
      }
      RAW.copyValue(element, heapOffset, null, at, width);
    }
    return true;
  }
}
