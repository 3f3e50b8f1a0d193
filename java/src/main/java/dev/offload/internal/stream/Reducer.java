package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A terminal as a mutable reduction: each part of a stream goes into a <i>container</i>, and those
 * are merged in their order. A kernel may run {@link #add} too, so there each subclass's code
 * should depend on no field but its functions. Null stands for no container.
 */
abstract class Reducer {
  /** With fewer, the pool would take longer to wake. */
  private static final int LEAST_MERGED_IN_PARALLEL = 1024;

  /** Takes all of a sequential stream. Returns the container, which it makes if there is none. */
  abstract @Nullable Object add(@Nullable Object container, Object stream);

  /** As {@link #add}, where it can through the JDK's own sink, which the JIT then compiles once. */
  @Nullable Object addOnJvm(@Nullable Object container, Object stream) {
    return add(container, stream);
  }

  abstract @Nullable Object merge(Object left, Object right);

  abstract Object finish(@Nullable Object container);

  /** For a kernel that has no containers of its own. */
  @Nullable Object containerOf(Outcome outcome) {
    throw new UnsupportedOperationException();
  }

  /** Whether the result may depend on where the stream is cut. */
  boolean dependsOnCuts() {
    return true;
  }

  /** Whether a merge may take as long as filling a container. */
  boolean mergesSlowly() {
    return false;
  }

  /** The call may end once it has so many results, unless that is 0. */
  long wanted() {
    return 0;
  }

  /** Whether those must be the first. */
  boolean wantsFirst() {
    return true;
  }

  long resultsIn(Object container) {
    return 0;
  }

  final @Nullable Object merged(@Nullable Object left, @Nullable Object right) {
    return left == null ? right : right == null ? left : merge(left, right);
  }

  /** Makes one container of a kernel's, which has run these positions of the call. */
  @Nullable Object ofStretches(@Nullable Object[] containers, long from, long to) {
    Stream<@Nullable Object> all = Arrays.stream(containers);
    BinaryOperator<@Nullable Object> merge = this::merged;
    Object wrapped =
        new Terminal(Operation.REDUCE, null, merge)
            .runPastHook(
                Call.ofThisThread(),
                containers.length < LEAST_MERGED_IN_PARALLEL ? all : all.parallel());
    return ((Object[]) wrapped)[0];
  }
}
