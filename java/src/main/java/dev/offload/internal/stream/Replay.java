package dev.offload.internal.stream;

import dev.offload.internal.memory.JavaHeap;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Takes an iterator's elements ahead of time, and then stands in for it: it gives those, and then
 * throws what that threw, or goes on with the rest.
 */
final class Replay implements Iterator<@Nullable Object> {
  private static final int BETWEEN_LOOKS_AT_HEAP = 64;

  private final Iterator<?> rest;
  private final @Nullable ModCount modCount;
  private final @Nullable Object[] taken;
  private int count;
  private int next;
  private boolean hasTakenAll;

  /** An iterator may advance in its hasNext, which is then not to be asked twice. */
  private boolean restHasOne;

  private @Nullable Throwable failure;

  /** Whether taking stopped because the iterator makes its elements, and they fill the heap. */
  boolean lacksRoom;

  Replay(Iterator<?> iterator, int most, @Nullable ModCount modCount) {
    rest = iterator;
    this.modCount = modCount;
    taken = new Object[most];
  }

  /** Returns null unless it has got them all. */
  @Nullable Object @Nullable [] takeAll(boolean mayMakeThem) {
    long leastFree = JavaHeap.freeBytes() / 4 * 3;
    try {
      while (rest.hasNext()) {
        lacksRoom =
            mayMakeThem && count % BETWEEN_LOOKS_AT_HEAP == 0 && JavaHeap.freeBytes() < leastFree;
        if (lacksRoom || count == taken.length) {
          restHasOne = true;
          return null;
        }
        taken[count] = rest.next();
        count++;
      }
    } catch (Throwable e) {
      failure = e;
      return null;
    }
    hasTakenAll = true;
    return count == taken.length ? taken : Arrays.copyOf(taken, count);
  }

  @Override
  public boolean hasNext() {
    return next < count || failure != null || restHasOne || (!hasTakenAll && rest.hasNext());
  }

  @Override
  public @Nullable Object next() {
    if (next < count) {
      if (modCount != null) {
        modCount.check();
      }
      Object element = taken[next];
      taken[next++] = null;
      return element;
    } else if (failure != null) {
      throw Failures.rethrow(failure);
    }
    restHasOne = false;
    return rest.next();
  }
}
