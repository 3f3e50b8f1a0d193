package dev.offload.internal.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the distinct arrays of one call on the card, until it is closed. */
public final class Holds implements AutoCloseable {
  private static final class Hold {
    final ArrayCopies array;
    final boolean writes;
    long address;

    Hold(ArrayCopies array, boolean writes) {
      this.array = array;
      this.writes = writes;
    }
  }

  private static final Comparator<Hold> WAITING_ORDER =
      Comparator.comparing(hold -> hold.array, ArrayCopies.waitingOrder());

  /** Whether the call has run to its end, so that its writes count. */
  public boolean succeeded;

  private final List<Hold> holds = new ArrayList<>();

  public void add(ArrayCopies array, boolean writes) {
    holds.add(new Hold(array, writes));
  }

  /** Returns false if one cannot be used on the GPU now. */
  public boolean acquire() {
    holds.sort(WAITING_ORDER);
    for (Hold hold : holds) {
      hold.address = hold.array.acquire(hold.writes);
      if (hold.address == 0) {
        return false;
      }
    }
    return true;
  }

  /** Of the native ResidentArray; 0 for null. */
  public long addressOf(@Nullable ArrayCopies array) {
    for (Hold hold : holds) {
      if (hold.array == array) {
        return hold.address;
      }
    }
    return 0;
  }

  @Override
  public void close() {
    // By index, since a full heap must not leave an array locked.
    for (int i = 0; i < holds.size(); i++) {
      Hold hold = holds.get(i);
      if (hold.address != 0) {
        hold.array.release(hold.writes, succeeded);
      }
    }
  }
}
