package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.hasJdkSpliterator;
import static dev.offload.internal.substitutes.Intrinsics.isMade;
import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;

/** For the methods of Collection and Optional that make a stream. */
final class Sources {
  private Sources() {}

  public static References stream(Collection<?> collection) {
    if (!hasJdkSpliterator(collection)) {
      unsupported("its collection has a spliterator of its own, so use a for loop");
    }
    // Nothing can change a list on the heap meanwhile, and a counted loop can be spread.
    if (collection instanceof RandomAccess && collection instanceof List<?> list && !isMade(list)) {
      return new References(
          Flow.Feed.ofIndices(0, list.size(), 0, index -> new Element(list.get(index))));
    }
    int size = collection.size();
    Flow.Source source =
        sink -> {
          for (Object element : collection) {
            if (!sink.accept(new Element(element))) {
              return false;
            }
          }
          if (collection.size() != size) {
            throw new IllegalStateException();
          }
          return true;
        };
    return new References(
        new Flow.Feed(
            source, collection instanceof Set ? Flow.SIZED | Flow.DISTINCT : Flow.SIZED, size));
  }

  public static References stream(Optional<?> optional) {
    return References.ofNullable(optional.orElse(null));
  }

  public static References parallelStream(Collection<?> collection) {
    return stream(collection);
  }
}
