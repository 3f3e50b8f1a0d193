package dev.offload.internal.heap;

import dev.offload.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/** The trees of some objects, back to back. One thread at a time surveys it. */
abstract class Batch extends Part {
  static final int MOST = Tuning.OBJECTS_IN_BATCH;

  /** The trees that have been measured. */
  int count;

  /** The objects in those. */
  long objects;

  /** Measures the rest. */
  abstract void survey(Surveyor surveyor);

  /** With {@link #count} it gives the end of the last. */
  abstract long startOf(int position);

  /** Returns the end of that tree, as the heap now has it. */
  abstract long walk(int position, TreeWalk walk);

  @Override
  final long bytes() {
    return startOf(count);
  }

  /** The first tree that ends after the offset. */
  int positionAt(long offset) {
    int low = 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      if (startOf(middle + 1) > offset) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  @Override
  @Nullable Object objectAt(long offset, int classId) {
    int position = positionAt(offset);
    Search search = new Search(offset, classId);
    if (position < count) {
      walk(position, search);
    }
    return search.found;
  }

  private static final class Search extends TreeWalk {
    private final long wanted;
    private final int classId;
    private @Nullable Object found;

    Search(long wanted, int classId) {
      this.wanted = wanted;
      this.classId = classId;
    }

    @Override
    void meetBody(Object object, Shape shape, int length, long offset) {
      if (offset == wanted && shape.classId == classId && shape.bytes(length) > 0) {
        found = object;
      }
    }
  }
}
