package dev.offload.internal.stream;

import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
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
    UNKNOWN
  }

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

  /** For one whose spliterator has only an iterator, or only indices. */
  @Nullable Collection<?> collection;

  /** For a {@link Form#LIST} whose class is the JDK's. */
  @Nullable ListRanges ranges;

  /** The iterator or spliterator that has made the copy, and is at its end. */
  @Nullable Object spentCursor;

  /** The twin of that cursor from before it began, if it is the JDK's. */
  @Nullable Object witness;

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

  /** Whether going through it may run the program's code. */
  boolean hasOwnIterator() {
    if (form != Form.COLLECTION || collection == null) {
      return false;
    }
    Class<?> host = collection.getClass().getNestHost();
    // These two make views of their subclasses.
    return !JdkFields.isOfJdk(collection)
        || host == AbstractMap.class
        || host == AbstractList.class;
  }

  /** For {@link Form#INDICES}. */
  Stage getter() {
    List<?> list = (List<?>) Objects.requireNonNull(collection);
    IntFunction<?> get =
        index -> {
          try {
            return list.get(index);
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
    } else if (witness instanceof Spliterator<?> twin) {
      twin.tryAdvance(this);
    } else if (witness instanceof Iterator<?> twin) {
      try {
        twin.next();
      } catch (NoSuchElementException e) {
        // It had only one. After a change, hasNext may be false too.
      }
    }
  }

  @Override
  public void accept(@Nullable Object ignored) {}
}
