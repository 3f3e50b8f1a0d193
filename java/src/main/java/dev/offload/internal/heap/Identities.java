package dev.offload.internal.heap;

/**
 * The entries of shared objects, by their identity hashes. Threads that add to one of its stripes
 * hold that one's lock, and none adds while an image is filled.
 */
final class Identities {
  /** No entry is 0. */
  static final int ABSENT = 0;

  private static final int STRIPE_BITS = 8;
  private static final long[] EMPTY = new long[1];

  private final Stripe[] stripes = new Stripe[1 << STRIPE_BITS];

  interface Judge {
    /** Whether the entry serves for the object, when that is wanted in this shape. */
    boolean serves(int entry, Object object, Shape shape);
  }

  Identities() {
    for (int index = 0; index < stripes.length; index++) {
      stripes[index] = new Stripe();
    }
  }

  /** The product spreads hashes that are not random, such as addresses. */
  static int hashOf(Object object) {
    return (int) ((System.identityHashCode(object) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
  }

  Stripe stripeOf(int hash) {
    return stripes[hash >>> (Integer.SIZE - STRIPE_BITS)];
  }

  static final class Stripe {
    /** Each is a hash and an entry. There is a power of two of them, at most half in use. */
    private long[] slots = EMPTY;

    private int size;

    int find(int hash, Object object, Shape shape, Judge judge) {
      long[] all = slots;
      for (int at = hash & (all.length - 1); all[at] != ABSENT; at = (at + 1) & (all.length - 1)) {
        if ((int) (all[at] >>> Integer.SIZE) == hash
            && judge.serves((int) all[at], object, shape)) {
          return (int) all[at];
        }
      }
      return ABSENT;
    }

    void add(int hash, int entry) {
      if (2 * (size + 1) > slots.length) {
        long[] larger = new long[Math.max(4 * slots.length, 16)];
        for (long slot : slots) {
          if (slot != ABSENT) {
            place(larger, slot);
          }
        }
        slots = larger;
      }
      place(slots, (long) hash << Integer.SIZE | Integer.toUnsignedLong(entry));
      size++;
    }

    private static void place(long[] all, long slot) {
      int at = (int) (slot >>> Integer.SIZE) & (all.length - 1);
      while (all[at] != ABSENT) {
        at = (at + 1) & (all.length - 1);
      }
      all[at] = slot;
    }
  }
}
