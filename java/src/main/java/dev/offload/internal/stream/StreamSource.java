package dev.offload.internal.stream;

import java.lang.invoke.VarHandle;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Where a stream's elements come from: numbers, a part of an array, or a collection. */
final class StreamSource implements Consumer<@Nullable Object> {
  enum Form {
    RANGE,
    ARRAY,
    /** A list's own array. The list may change. */
    LIST,
    /** The indices of a list that has no array, for a first step that calls its {@code get}. */
    INDICES,
    /** It must be copied into an array. */
    COLLECTION,
    UNKNOWN;

    /** Reading it runs none of the program's code. */
    boolean isPlain() {
      return this == RANGE || this == ARRAY || this == LIST;
    }
  }

  /** The JDK's calling thread splits two batches off an iterator before it runs one. */
  static final int FIRST_BATCHES = 1024 + 2048;

  final Form form;
  final Spliterator<?> spliterator;
  final char type;
  final long first;

  /** An estimate, unless it {@link #isSized}. */
  final long count;

  final boolean isSized;
  final int characteristics;

  /** For a collection: null until it is copied. */
  @Nullable Object array;

  /** For {@link Form#INDICES}. */
  @Nullable List<?> list;

  /** For a {@link Form#LIST} whose class is the JDK's. */
  @Nullable ListRanges ranges;

  /** Where a spliterator that has only an iterator keeps that. */
  @Nullable VarHandle iteratorField;

  /** For a list whose iterator is AbstractList's. */
  @Nullable ModCount modCount;

  /** What has made the array of a collection. */
  @Nullable SourceCopy copy;

  StreamSource(
      Form form,
      Spliterator<?> spliterator,
      char type,
      long first,
      long count,
      int characteristics) {
    this.form = form;
    this.spliterator = spliterator;
    this.type = type;
    this.first = first;
    this.count = count;
    this.characteristics = characteristics & ~Spliterator.SIZED;
    isSized = (characteristics & Spliterator.SIZED) != 0;
  }

  boolean isRange() {
    return form == Form.RANGE || form == Form.INDICES;
  }

  /** The spliterator, or if that has only an iterator, the iterator. */
  Object cursor() {
    return iteratorField == null ? spliterator : (Object) iteratorField.get(spliterator);
  }

  /** Whether the JDK would have all its elements before any function could change it. */
  boolean isTakenAtOnce() {
    return iteratorField != null && count <= FIRST_BATCHES;
  }

  /** For {@link Form#INDICES}. */
  Stage getter() {
    List<?> elements = Objects.requireNonNull(list);
    IntFunction<?> get =
        index -> {
          try {
            return elements.get(index);
          } catch (IndexOutOfBoundsException e) {
            throw new ConcurrentModificationException(e); // As its spliterator does.
          }
        };
    return new Stage(Stage.Kind.MAP, 'L', get, null, 0, 0, characteristics);
  }

  boolean needsCopy() {
    return form == Form.COLLECTION && array == null;
  }

  /**
   * Throws the JDK's own exception if the collection has changed since the call began. Its own
   * spliterator must be at its end.
   */
  void checkUnchanged() {
    if (form == Form.LIST || form == Form.INDICES) {
      spliterator.forEachRemaining(this);
    } else if (modCount != null) {
      modCount.check();
    } else if (copy != null) {
      copy.checkUnchanged();
    }
  }

  @Override
  public void accept(@Nullable Object ignored) {}
}
