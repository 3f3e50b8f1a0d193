package dev.offload.internal.stream;

import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Spliterator;

/** Makes a JDK list's own spliterators for parts of it, by setting those two fields of theirs. */
record ListRanges(List<?> list, VarHandle position, VarHandle end) {
  Spliterator<?> of(int from, int to) {
    Spliterator<?> part = list.spliterator();
    long unused = part.estimateSize(); // Binds it to the list.
    position.set(part, from);
    end.set(part, to);
    return part;
  }
}
