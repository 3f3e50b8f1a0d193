package dev.offload.internal.stream;

import java.util.Collection;
import java.util.Spliterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where a stream's elements come from: numbers, a part of an array, or a collection. */
final class StreamSource implements Consumer<@Nullable Object> {
  enum Form {
    RANGE,
    ARRAY,
    /** A list's own array. The list may change. */
    LIST,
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

  /** For one whose spliterator has only an iterator. */
  @Nullable Collection<?> collection;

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
    return form == Form.RANGE;
  }

  boolean needsCopy() {
    return form == Form.COLLECTION && array == null;
  }

  /** Throws the JDK's own exception if the collection has changed since the call began. */
  void checkUnchanged() {
    if (form == Form.LIST || form == Form.COLLECTION) {
      spliterator.tryAdvance(this);
    }
  }

  @Override
  public void accept(@Nullable Object ignored) {}
}
