package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import org.jspecify.annotations.Nullable;

/**
 * Writes a window of one part into pinned memory. Another thread may have changed the objects since
 * they were measured. It then still writes nothing outside the window, and fails.
 */
final class Filler extends TreeWalk {
  final Survey survey;
  final long from;
  final long to;

  /** Where the part would start in host memory. */
  final long origin;

  private final long partAddress;

  /** On the element that was followed last. */
  long note;

  boolean failed;

  Filler(Survey survey, Part part, long from, long to, long address) {
    this.survey = survey;
    this.from = from;
    this.to = to;
    origin = address - from;
    partAddress = part.address;
  }

  void require(boolean holds) {
    failed |= !holds;
  }

  /** No value straddles the end of a window. */
  private boolean shows(long offset) {
    return offset >= from && offset < to;
  }

  @Override
  void meetBody(Object object, Shape shape, int length, long offset) {
    if (shape.isArray) {
      long start = Math.max(offset, from);
      long bytes = Math.min(offset + (long) length * shape.width, to) - start;
      if (bytes > 0 && !shape.holdsReferences()) {
        RAW.copyMemory(object, shape.arrayBase + start - offset, null, origin + start, bytes);
      }
      return;
    }
    for (Member member : shape.primitives) {
      long at = offset + member.offset();
      if (!shows(at)) {
        continue;
      }
      if (member.heapOffset() == Member.IDENTITY_HASH) {
        RAW.putInt(null, origin + at, System.identityHashCode(object));
      } else {
        RAW.copyValue(object, member.heapOffset(), null, origin + at, member.width());
      }
    }
  }

  @Override
  void meetNull(long slot) {
    link(slot, 0, 0);
  }

  @Override
  void meetCopy(long slot, Shape shape, int length, long offset) {
    link(slot, partAddress + offset, Refs.tail(shape.classId, length));
  }

  @Override
  void meetShared(long slot, Object object, Shape shape, int length) {
    if (shows(slot)) {
      int entry = survey.entryOf(object, shape);
      require(entry != Identities.ABSENT);
      link(slot, failed ? 0 : survey.addressOf(entry), Refs.tail(shape.classId, length));
    }
  }

  private void link(long slot, long address, long tail) {
    if (slot == IN_TABLE) {
      note = tail;
    } else if (shows(slot)) {
      Refs.put(origin + slot, address, tail);
    }
  }

  @Override
  void meetMisfit(Target target, @Nullable Object object) {
    failed = true;
  }
}
