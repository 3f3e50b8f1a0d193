package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Copied objects of one shape and length that lead to no others, such as the rows of a matrix. */
record Alike(Shape shape, int length) implements Likeness {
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

  @Override
  public boolean copy(
      @Nullable Object[] array, int first, Elements batch, int from, int to, long origin) {
    return copy(
        array, first + from, first + to, origin + batch.startOf(from), (int) batch.startOf(1));
  }

  private boolean copy(@Nullable Object[] array, int from, int to, long at, int stride) {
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

    for (int index = from; index < to; index++, at += stride) {
      Object row = array[index];
      if (row == null || row.getClass() != shape.type || Array.getLength(row) != length) {
        return false;
      }
      shape.copyElements(row, length, at);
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
