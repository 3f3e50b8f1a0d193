package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Copied objects of one shape, each with one short array of primitives, as a string has. */
record Wrappers(Shape outer, Member link, Shape inner, int alignment) implements Likeness {
  /** Null unless the target's objects may be such. */
  static @Nullable Wrappers of(Target target) {
    Shape outer = target.shapes.length == 1 ? target.shapes[0] : null;
    if (outer == null || outer.longestCopied < 0 || outer.references.length != 1) {
      return null;
    }
    Member link = outer.references[0];
    Target linked = link.target();
    Shape inner = linked != null && linked.shapes.length == 1 ? linked.shapes[0] : null;
    boolean fits = !outer.hasIdentityHash() && link.offset() != Member.NOWHERE;
    return fits && inner != null && inner.isArray && inner.isLeaf()
        ? new Wrappers(outer, link, inner, target.alignment)
        : null;
  }

  /** Null if the element is not as the others. */
  private @Nullable Object arrayOf(@Nullable Object element) {
    if (element == null || element.getClass() != outer.type) {
      return null;
    }
    Object array = RAW.getReference(element, link.heapOffset());
    return array != null && array.getClass() == inner.type ? array : null;
  }

  /** The array follows the record. */
  private long arrayOffset() {
    return TreeWalk.align(outer.bytes(0), inner.alignment);
  }

  /** Notes where each tree ends. Returns false if some element is not such an object. */
  boolean measure(@Nullable Object[] elements, int first, int count, int[] ends) {
    long end = 0;
    long arrayOffset = arrayOffset();
    for (int position = 0; position < count; position++) {
      Object array = arrayOf(elements[first + position]);
      if (array == null || Array.getLength(array) > inner.longestCopied) {
        return false;
      }
      end += TreeWalk.align(arrayOffset + inner.bytes(Array.getLength(array)), alignment);
      ends[position] = (int) end;
    }
    return true;
  }

  @Override
  public boolean copy(
      @Nullable Object[] elements, int first, Elements batch, int from, int to, long origin) {
    long arrayOffset = arrayOffset();
    long start = batch.startOf(from);
    for (int position = from; position < to; position++) {
      Object element = elements[first + position];
      Object array = arrayOf(element);
      int length = array == null ? 0 : Array.getLength(array);
      long end = batch.startOf(position + 1);
      if (array == null
          || end != start + TreeWalk.align(arrayOffset + inner.bytes(length), alignment)) {
        return false;
      }
      long body = origin + start;
      for (Member member : outer.primitives) {
        RAW.copyValue(element, member.heapOffset(), null, body + member.offset(), member.width());
      }
      long onCard = batch.address + start + arrayOffset;
      Refs.put(body + link.offset(), onCard, Refs.tail(inner.classId, length));
      inner.copyElements(array, length, body + arrayOffset);
      start = end;
    }
    return true;
  }
}
