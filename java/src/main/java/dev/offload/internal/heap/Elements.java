package dev.offload.internal.heap;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The trees of a stretch of a {@link Table}'s elements, and a <i>note</i> on each, from which the
 * table's references are made without a look at the objects. A note is the reference's tail, or for
 * a shared object its entry and length, with the sign bit set.
 */
final class Elements extends Batch {
  private static final int LENGTH_BITS = Integer.SIZE - 1;

  private final Table table;
  private final int first;
  private final int length;
  private final Target target;

  // Where all elements are alike, as most are, they cost no memory.
  private int @Nullable [] ends;
  private long @Nullable [] notes;
  private int stride;
  private long commonNote;
  private @Nullable Likeness likeness;

  Elements(Table table, int first, int length, Target target) {
    this.table = table;
    this.first = first;
    this.length = length;
    this.target = target;
  }

  static long noteOfShared(int entry, int length) {
    return Long.MIN_VALUE | Integer.toUnsignedLong(entry) << LENGTH_BITS | length;
  }

  @Override
  void survey(Surveyor surveyor) {
    Object[] array = Objects.requireNonNull(table.array());
    Alike alike = Alike.of(array, first, first + length, target);
    Wrappers wrappers = Wrappers.of(target);
    if (alike != null) {
      likeness = alike;
      stride = (int) TreeWalk.align(alike.shape().bytes(alike.length()), target.alignment);
      commonNote = Refs.tail(alike.shape().classId, alike.length());
      objects = length;
    } else if (wrappers != null && wrappers.measure(array, first, length, surveyor.ends)) {
      likeness = wrappers;
      keepEnds(surveyor.ends);
      commonNote = Refs.tail(wrappers.outer().classId, 0);
      objects = 2L * length;
    } else {
      measureEach(array, surveyor);
    }
    count = length;
  }

  private void measureEach(Object[] array, Surveyor surveyor) {
    long[] newNotes = surveyor.notes;
    long end = 0;
    boolean evenNotes = true;
    Shape rows = target.rows;
    for (int position = 0; position < length; position++) {
      int rowLength = target.lengthOfRow(array[first + position]);
      if (rows != null && rowLength >= 0) {
        end += TreeWalk.align(rows.bytes(rowLength), target.alignment);
        newNotes[position] = Refs.tail(rows.classId, rowLength);
        objects++;
      } else {
        end = walk(array[first + position], end, surveyor);
        newNotes[position] = surveyor.note;
      }
      surveyor.ends[position] = (int) end;
      evenNotes &= newNotes[position] == newNotes[0];
    }
    keepEnds(surveyor.ends);
    commonNote = newNotes[0];
    notes = evenNotes ? null : Arrays.copyOf(newNotes, length);
  }

  private void keepEnds(int[] measured) {
    stride = measured[0];
    int even = 1;
    while (even < length && measured[even] == (even + 1L) * stride) {
      even++;
    }
    ends = even == length ? null : Arrays.copyOf(measured, length);
  }

  private long walk(@Nullable Object element, long start, TreeWalk walk) {
    long end = walk.follow(element, target, TreeWalk.IN_TABLE, start);
    return TreeWalk.align(end, target.alignment);
  }

  @Override
  long walk(int position, TreeWalk walk) {
    Object[] array = table.array();
    return array == null ? -1 : walk(array[first + position], startOf(position), walk);
  }

  @Override
  long startOf(int position) {
    return ends == null || position == 0 ? (long) position * stride : ends[position - 1];
  }

  @Override
  int positionAt(long offset) {
    return ends == null && stride > 0 ? (int) offset / stride : super.positionAt(offset);
  }

  private long noteOn(int position) {
    return notes == null ? commonNote : notes[position];
  }

  @Override
  void fill(Filler filler) {
    int position = positionAt(filler.from);
    Object[] array = table.array();
    if (array == null) {
      filler.require(false);
      return;
    } else if (likeness == null || stride == 0) {
      fillEach(array, position, count, filler);
      return;
    }
    // The window may cut an element at each end.
    int firstWhole = startOf(position) < filler.from ? position + 1 : position;
    int end = Math.max(firstWhole, Math.min(count, positionAt(filler.to)));
    fillEach(array, position, firstWhole, filler);
    filler.require(likeness.copy(array, first, this, firstWhole, end, filler.origin));
    fillEach(array, end, count, filler);
  }

  private void fillEach(Object[] array, int position, int to, Filler filler) {
    for (long start = startOf(position); position < to && start < filler.to; position++) {
      long end = startOf(position + 1);
      if (end > start
          && !(start >= filler.from
              && end <= filler.to
              && copyRow(array[first + position], position, filler.origin + start))) {
        long walked = walk(array[first + position], start, filler);
        filler.require(walked == end && filler.note == noteOn(position));
      }
      start = end;
    }
  }

  /** Spares a walk. Returns false unless the element is a row of the length that it had. */
  private boolean copyRow(@Nullable Object row, int position, long at) {
    int rowLength = target.lengthOfRow(row);
    Shape rows = target.rows;
    if (row == null
        || rows == null
        || rowLength < 0
        || noteOn(position) != Refs.tail(rows.classId, rowLength)) {
      return false;
    }
    rows.copyElements(row, rowLength, at);
    return true;
  }

  @Override
  void trace(Tracer tracer) {
    Object[] array = table.array();
    tracer.require(array != null);
    int start = positionAt(tracer.from);
    int end = Math.min(count, positionAt(tracer.to - 1) + 1);
    if (array == null || start >= end) {
      return;
    }
    tracer.noteSlots(array, first + start, end - start);
    for (int position = start; position < end; position++) {
      tracer.follow(array[first + position], target);
    }
  }

  /**
   * For the elements that have no bytes here, and so no window that would check their notes. One
   * shared object may take the place of another.
   */
  void traceReferences(Object[] array, int from, int to, Tracer tracer) {
    for (int position = from; position < to; position++) {
      if (startOf(position + 1) == startOf(position)) {
        long note = noteNow(array[first + position], tracer);
        if (note != 0 && !table.hasUnwatchedElements) {
          table.hasUnwatchedElements = true;
        }
        if (notes != null && note < 0 && notes[position] < 0) {
          notes[position] = note;
        }
        tracer.require(note == noteOn(position));
      }
    }
  }

  private long noteNow(@Nullable Object element, Tracer tracer) {
    Shape shape = element == null ? null : target.shapeOf(element);
    if (element == null || shape == null) {
      tracer.require(element == null);
      return 0;
    }
    int elements = shape.lengthOf(element);
    return elements > shape.longestCopied
        ? noteOfShared(tracer.entryInPlace(element, shape), elements)
        : Refs.tail(shape.classId, elements);
  }

  @Override
  @Nullable Object objectAt(long offset, int classId) {
    int position = positionAt(offset);
    Object[] array = table.array();
    if (array != null && position < count && startOf(position) == offset) {
      Object element = array[first + position];
      Shape shape = element == null ? null : target.shapeOf(element);
      if (shape != null && shape.classId == classId && shape.leastBytes > 0) {
        return element;
      }
    }
    return super.objectAt(offset, classId);
  }

  /** Writes the references to some of the elements, from the address {@code at} on. */
  void fillReferences(int from, int to, long at, Survey survey) {
    for (int position = from; position < to; position++, at += Refs.BYTES) {
      long note = noteOn(position);
      if (note >= 0) {
        Refs.put(at, note == 0 ? 0 : address + startOf(position), note);
      } else {
        int entry = (int) (note >>> LENGTH_BITS);
        int arrayLength = (int) note & Integer.MAX_VALUE;
        Refs.put(at, survey.addressOf(entry), Refs.tail(survey.classIdOf(entry), arrayLength));
      }
    }
  }

  @Override
  long overhead() {
    return (long) count * ((ends == null ? 0 : Integer.BYTES) + (notes == null ? 0 : Long.BYTES));
  }
}
