package dev.offload.internal.heap;

import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * The entries of shared objects, by their identity hashes. It takes no lock and moves no entry: an
 * object has a few slots in each of a chain of tables, and takes the first of those that is free.
 */
final class Identities {
  /** No entry is 0. */
  static final int ABSENT = 0;

  static final int SLOTS_TO_TRY = 16;

  private static final int SMALLEST = 1 << 10;
  private static final int LARGEST = 1 << 28;
  private static final int GROWTH = 8;

  interface Judge {
    /** Whether the entry serves for the object, when that is wanted in this shape or is known. */
    boolean serves(int entry, Object object, @Nullable Shape shape);
  }

  /** Each slot is a hash and an entry. */
  private final AtomicLongArray slots;

  private final int sizeOfNext;
  private volatile @Nullable Identities next;

  /** For about so many objects. The few that do not fit then need only a small second table. */
  Identities(long expected) {
    this((int) Math.min(Math.max(2 * expected, SMALLEST), LARGEST), GROWTH * SMALLEST);
  }

  private Identities(int size, int sizeOfNext) {
    slots = new AtomicLongArray(size + SLOTS_TO_TRY);
    this.sizeOfNext = sizeOfNext;
  }

  /** The product spreads hashes that are not random, such as addresses. */
  static int hashOf(Object object) {
    return (int) ((System.identityHashCode(object) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
  }

  /** Returns the object's entry. If it has none, it gets {@code offered}, which may be absent. */
  int enter(int hash, Object object, @Nullable Shape shape, Judge judge, int offered) {
    long filled = (long) hash << Integer.SIZE | Integer.toUnsignedLong(offered);
    for (Identities table = this; table != null; table = table.next(offered != ABSENT)) {
      AtomicLongArray all = table.slots;
      long size = (long) all.length() - SLOTS_TO_TRY;
      int first = (int) ((Integer.toUnsignedLong(hash) * size) >>> Integer.SIZE);
      for (int at = first; at < first + SLOTS_TO_TRY; at++) {
        long slot = all.get(at);
        if (slot == 0 && offered != ABSENT) {
          slot = all.compareAndExchange(at, 0, filled);
        }
        // A lost race has no branch of its own, which the JIT would leave out until it happens.
        if (slot == 0) {
          return offered;
        } else if ((int) (slot >>> Integer.SIZE) == hash
            && judge.serves((int) slot, object, shape)) {
          return (int) slot;
        }
      }
    }
    return ABSENT;
  }

  private @Nullable Identities next(boolean adds) {
    if (adds && next == null) {
      synchronized (this) {
        if (next == null) {
          next = new Identities(sizeOfNext, (int) Math.min((long) GROWTH * sizeOfNext, LARGEST));
        }
      }
    }
    return next;
  }
}
