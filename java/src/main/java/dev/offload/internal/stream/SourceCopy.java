package dev.offload.internal.stream;

import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.JavaHeap;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Spliterator;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Copies a collection or a string into an array, such that the JDK can still run the call. The
 * JDK's own cursors are left as they are, and any other iterator gives way to a {@link Replay}.
 */
final class SourceCopy {
  /** A reference, in the array and in the parts from which that is made. */
  private static final int BYTES_FOR_EACH = 16;

  private final StreamSource source;

  private final Object cursor;

  /** It makes the copy. */
  private final @Nullable Object twin;

  /** Another twin, which stays at the start. */
  private final @Nullable Object witness;

  private @Nullable Replay replay;

  SourceCopy(StreamSource source) {
    this.source = source;
    cursor = source.cursor();
    twin = Cursors.twinOf(cursor);
    witness = source.isTakenAtOnce() ? null : Cursors.twinOf(cursor);
  }

  /** Whether going through it may run the program's code. */
  boolean hasOwnIterator() {
    return twin == null && source.iteratorField != null;
  }

  boolean lacksRoom() {
    long each = hasOwnIterator() ? Tuning.HEAP_BYTES_PER_RESULT : BYTES_FOR_EACH;
    return replay != null
        ? replay.lacksRoom
        : source.count >= Math.min(JavaHeap.freeBytes() / 4 / each, Gathering.TOO_LONG_FOR_ARRAY);
  }

  /** Returns null if it cannot be done. */
  @Nullable Object take() {
    if (source.iteratorField != null) {
      // Not toArray, which may give other objects, as an EnumMap's entries do.
      Iterator<?> iterator = (Iterator<?>) (twin == null ? cursor : twin);
      replay = new Replay(iterator, (int) source.count, source.modCount);
      if (twin == null) {
        source.iteratorField.set(source.spliterator, (Iterator<?>) replay);
      }
      return replay.takeAll(twin == null);
    }
    try {
      if (twin instanceof Spliterator.OfInt chars && source.type == 'I') {
        return StreamSupport.intStream(chars, true).toArray();
      }
      return twin == null ? null : StreamSupport.stream((Spliterator<?>) twin, true).toArray();
    } catch (RuntimeException e) {
      return null; // The JDK will meet it too.
    }
  }

  @SuppressWarnings("ReferenceEquality")
  static boolean areAlike(Object copy, Object other) {
    if (!(copy instanceof Object[] these && other instanceof Object[] those)) {
      return copy instanceof int[] chars
          && other instanceof int[] more
          && Arrays.equals(chars, more);
    }
    return Arrays.equals(these, those, (one, another) -> one == another ? 0 : 1);
  }

  /** Follows a whole copy, and leaves the source's spliterator at its end. */
  void exhaustSource() {
    if (twin != null) {
      Cursors.copyPosition(twin, cursor);
    } else if (source.iteratorField != null) {
      source.iteratorField.set(source.spliterator, Collections.emptyIterator());
    }
  }

  /** Lets a cursor of the JDK's make its own check. */
  void checkUnchanged() {
    if (witness instanceof Spliterator<?> && !fromStart().tryAdvance(source)) {
      fromStart().forEachRemaining(source); // A map's checks only for an element, or here.
    } else if (witness instanceof Iterator<?>) {
      try {
        ((Iterator<?>) Objects.requireNonNull(Cursors.twinOf(witness))).next();
      } catch (NoSuchElementException e) {
        // It has changed, but is not one that fails fast.
      }
    }
  }

  private Spliterator<?> fromStart() {
    return StreamSteps.as(Cursors.twinOf(Objects.requireNonNull(witness)));
  }
}
