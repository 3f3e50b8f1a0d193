package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import org.jspecify.annotations.Nullable;

/**
 * Goes through an object's <i>tree</i>: the object, and behind it a copy of each small object that
 * it leads to and whose identity the kernel cannot tell. Any other is <i>shared</i>: it lies
 * elsewhere, once. All that measures, fills or searches an image goes this one way.
 *
 * <p>Offsets are in one {@link Part}. A <i>slot</i> is that of a reference, or negative.
 */
abstract class TreeWalk {
  /** The slot of an element of a {@link Table}, which lies in another part. */
  static final long IN_TABLE = -2;

  abstract void meetBody(Object object, Shape shape, int length, long offset);

  void meetNull(long slot) {}

  void meetCopy(long slot, Shape shape, int length, long offset) {}

  void meetShared(long slot, Object object, Shape shape, int length) {}

  /** The kernel was not compiled for this. */
  void meetMisfit(Target target, @Nullable Object object) {}

  static long align(long offset, int alignment) {
    return (offset + alignment - 1) & -alignment;
  }

  /** Returns the end of the tree that starts at {@code offset}. */
  final long walk(Object object, Shape shape, int length, long offset) {
    meetBody(object, shape, length, offset);
    long end = offset + shape.bytes(length);
    for (Member member : shape.references) {
      Target target = member.target();
      if (target != null) {
        long slot = member.offset() == Member.NOWHERE ? Member.NOWHERE : offset + member.offset();
        end = follow(RAW.getReference(object, member.heapOffset()), target, slot, end);
      }
    }
    Target elements = shape.elements;
    for (int index = 0; elements != null && index < length; index++) {
      end = follow(((Object[]) object)[index], elements, offset + (long) index * Refs.BYTES, end);
    }
    return end;
  }

  /** Returns the new end of the tree. */
  final long follow(@Nullable Object object, Target target, long slot, long end) {
    Shape shape = object == null ? null : target.shapeOf(object);
    if (object == null || shape == null) {
      if (object != null || !target.allowsNull) {
        meetMisfit(target, object);
      }
      meetNull(slot);
      return end;
    }
    int length = shape.lengthOf(object);
    if (length > shape.longestCopied) {
      meetShared(slot, object, shape, length);
      return end;
    }
    long offset = align(end, shape.alignment);
    meetCopy(slot, shape, length, offset);
    return walk(object, shape, length, offset);
  }
}
