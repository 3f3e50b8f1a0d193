package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Outcome;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A tail that keeps no elements, and ends in {@code forEach} or {@code collect}. The JVM's workers
 * run it with the other steps, as the JDK would. Only a kernel's results go through it later.
 */
final class Finishing extends Reducer {
  private final Tail tail;
  private final Reducer terminal;
  private final @Nullable Columns columns;

  Finishing(Tail tail, Reducer terminal, @Nullable Columns columns) {
    this.tail = tail;
    this.terminal = terminal;
    this.columns = columns;
  }

  @Override
  @Nullable Object add(@Nullable Object container, Object stream) {
    return terminal.addOnJvm(container, tail.addTo(stream));
  }

  @Override
  @Nullable Object containerOf(Outcome outcome) {
    Object stream = tail.addTo(tail.open(Objects.requireNonNull(outcome.array), true));
    if (terminal instanceof Collecting collecting) {
      return (columns == null ? collecting : collecting.with(columns.forRows()))
          .collectInParallel(stream);
    }
    tail.terminal().runPastHook(Call.ofThisThread(), stream);
    return null;
  }

  @Override
  @Nullable Object merge(Object left, Object right) {
    return terminal.merge(left, right);
  }

  @Override
  boolean mergesSlowly() {
    return terminal.mergesSlowly();
  }

  @Override
  Object finish(@Nullable Object container) {
    return terminal.finish(container);
  }

  @Override
  boolean dependsOnCuts() {
    return terminal.dependsOnCuts();
  }
}
