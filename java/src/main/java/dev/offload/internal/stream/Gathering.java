package dev.offload.internal.stream;

import dev.offload.internal.bridge.Outcome;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gathers the elements in an array. A container is an array, or two containers. */
class Gathering extends Reducer {
  /** The JDK refuses to make an array this long of a stream. */
  static final long TOO_LONG_FOR_ARRAY = Integer.MAX_VALUE - 8;

  private record Joined(Object left, Object right, long length) {}

  @Override
  Object add(@Nullable Object container, Object stream) {
    Object more = StreamSteps.toArray(stream);
    return container == null ? more : merge(container, more);
  }

  @Override
  final Object merge(Object left, Object right) {
    long more = resultsIn(right);
    return more == 0 ? left : new Joined(left, right, resultsIn(left) + more);
  }

  @Override
  final long resultsIn(Object container) {
    return container instanceof Joined joined ? joined.length() : Array.getLength(container);
  }

  @Override
  final Object finish(@Nullable Object container) {
    if (!(container instanceof Joined whole)) {
      return Objects.requireNonNull(container);
    } else if (whole.length() >= TOO_LONG_FOR_ARRAY) {
      throw new IllegalArgumentException("Stream size exceeds max array size");
    }
    Object all = null;
    int next = 0;
    Deque<Object> rest = new ArrayDeque<>();
    for (Object part = whole; part != null; part = rest.poll()) {
      for (; part instanceof Joined joined; part = joined.left()) {
        rest.push(joined.right());
      }
      if (all == null) {
        all = Array.newInstance(part.getClass().getComponentType(), (int) whole.length());
      }
      System.arraycopy(part, 0, all, next, Array.getLength(part));
      next += Array.getLength(part);
    }
    return Objects.requireNonNull(all);
  }

  @Override
  final @Nullable Object containerOf(Outcome outcome) {
    return outcome.array;
  }

  @Override
  final boolean dependsOnCuts() {
    return false;
  }

  /** Stops once it has enough. The array may have more. */
  static final class Some extends Gathering {
    private final long wanted;
    private final boolean wantsFirst;

    Some(long wanted, boolean wantsFirst) {
      this.wanted = wanted;
      this.wantsFirst = wantsFirst;
    }

    @Override
    Object add(@Nullable Object container, Object stream) {
      long lacking = container == null ? wanted : wanted - resultsIn(container);
      return super.add(container, StreamSteps.limit(stream, lacking));
    }

    @Override
    long wanted() {
      return wanted;
    }

    @Override
    boolean wantsFirst() {
      return wantsFirst;
    }
  }
}
