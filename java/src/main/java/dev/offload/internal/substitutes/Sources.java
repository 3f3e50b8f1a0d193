package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.hasJdkSpliterator;
import static dev.offload.internal.substitutes.Intrinsics.intField;
import static dev.offload.internal.substitutes.Intrinsics.is;
import static dev.offload.internal.substitutes.Intrinsics.isMade;
import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.util.AbstractList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.SortedSet;

/** For the methods of Collection and Optional that make a stream. */
final class Sources {
  private Sources() {}

  public static References stream(Collection<?> collection) {
    if (!hasJdkSpliterator(collection)) {
      unsupported(
          "its collection has a spliterator of its own, or overrides the JDK's methods, so use a for loop");
    }
    int size = collection.size();
    Flow.Feed feed =
        collection instanceof RandomAccess && collection instanceof List<?> list
            ? Flow.Feed.ofIndices(0, size, 0, index -> new Element(list.get(index)))
            : new Flow.Feed(sink -> iterate(collection, sink), flagsOf(collection), size);
    // Nothing can change a collection on the heap meanwhile.
    if (!isMade(collection)) {
      return new References(feed);
    }
    if (is(collection, "java/util/concurrent/CopyOnWriteArrayList")
        || is(collection, "java/util/concurrent/CopyOnWriteArraySet")) {
      unsupported("use an ArrayList");
    }
    int changes = changesOf(collection);
    return new References(
        feed.whileUnchanged(() -> collection.size() == size && changesOf(collection) == changes));
  }

  private static boolean iterate(Collection<?> collection, Flow.Sink sink) {
    for (Object element : collection) {
      if (!sink.accept(new Element(element))) {
        return false;
      }
    }
    return true;
  }

  private static int flagsOf(Collection<?> collection) {
    boolean isSorted = collection instanceof SortedSet<?> set && set.comparator() == null;
    return Flow.SIZED
        | (collection instanceof Set ? Flow.DISTINCT : 0)
        | (isSorted ? Flow.SORTED : 0);
  }

  private static int changesOf(Collection<?> collection) {
    return collection instanceof AbstractList<?> list ? intField(list, "modCount") : 0;
  }

  public static References stream(Optional<?> optional) {
    return References.ofNullable(optional.orElse(null));
  }

  public static References parallelStream(Collection<?> collection) {
    return stream(collection);
  }
}
