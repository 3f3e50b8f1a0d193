package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pages of the heap on which a window of a kept part depends: those of its values, and of
 * every reference that leads to them. It is no {@link TreeWalk}, whose calls the JIT inlines only
 * while there are two kinds.
 */
final class Tracer {
  private static final int PAGE_BITS = 12;
  private static final int REMEMBERED = 64;

  final Survey survey;
  final long from;
  final long to;

  private final Addresses addresses = new Addresses();

  /**
   * Pairs. Most are the first and the last page of a run. For an object that has moved, they are
   * the complement of its start on the card, and its end.
   */
  private long[] runs = new long[32];

  private int used;

  /** Pages that are among the runs, by their lowest bits. */
  private final long[] noted = new long[REMEMBERED];

  private boolean failed;

  Tracer(Survey survey, long from, long to) {
    this.survey = survey;
    this.from = from;
    this.to = to;
  }

  /** Null if the objects are no longer as they were found. */
  long @Nullable [] runs() {
    return failed ? null : Arrays.copyOf(runs, used);
  }

  void require(boolean holds) {
    failed |= !holds;
  }

  long addressOf(Object object) {
    return addresses.of(object);
  }

  void note(long address, long bytes) {
    long first = address >>> PAGE_BITS;
    long last = (address + Math.max(bytes, 1) - 1) >>> PAGE_BITS;
    if (noted[(int) first & (REMEMBERED - 1)] != first || last != first) {
      add(first, last);
    }
  }

  private void add(long first, long last) {
    noted[(int) last & (REMEMBERED - 1)] = last;
    if (used > 0 && runs[used - 2] >= 0 && first >= runs[used - 2] && first <= runs[used - 1] + 1) {
      runs[used - 1] = Math.max(runs[used - 1], last);
    } else {
      append(first, last);
    }
  }

  /** Its own windows depend on other pages now. */
  void noteMoved(long start, long end) {
    append(~start, end);
  }

  private void append(long first, long last) {
    if (used == runs.length) {
      runs = Arrays.copyOf(runs, 2 * used);
    }
    runs[used++] = first;
    runs[used++] = last;
  }

  void noteSlots(Object[] array, int first, int count) {
    long start = Addresses.FIRST_ELEMENT + (long) first * Refs.HEAP_BYTES;
    note(addressOf(array) + start, (long) count * Refs.HEAP_BYTES);
  }

  void follow(@Nullable Object object, Target target) {
    Shape shape = object == null ? null : target.shapeOf(object);
    if (object == null || shape == null) {
      require(object == null && target.allowsNull);
    } else if (shape.lengthOf(object) > shape.longestCopied) {
      entryInPlace(object, shape);
    } else {
      trace(object, shape);
    }
  }

  /** A shared object's own window cannot tell that it has moved. Only a reference to it can. */
  int entryInPlace(Object object, Shape shape) {
    int entry = survey.entryOf(object, shape);
    require(entry > 0);
    if (entry > 0) {
      survey.checkPlace(entry, object, this);
    }
    return entry;
  }

  /** From its header on, which any object that took its address would write. */
  void trace(Object object, Shape shape) {
    if (shape.holdsReferences()) {
      traceElements((Object[]) object, shape.elements);
    } else if (shape.isArray) {
      note(addressOf(object), shape.arrayBase + (long) shape.lengthOf(object) * shape.width);
    } else {
      note(addressOf(object), shape.endOnHeap);
      for (Member member : shape.references) {
        Target target = member.target();
        if (target != null) {
          follow(RAW.getReference(object, member.heapOffset()), target);
        }
      }
    }
  }

  private void traceElements(Object[] array, @Nullable Target target) {
    if (target != null) {
      noteSlots(array, 0, array.length);
      for (Object element : array) {
        follow(element, target);
      }
    }
  }
}
