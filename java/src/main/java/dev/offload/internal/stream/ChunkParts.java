package dev.offload.internal.stream;

import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import org.jspecify.annotations.Nullable;

/** A call of {@link Elementwise} in parts. Unless a subclass says otherwise, it has no result. */
abstract class ChunkParts extends Parts {
  private final Pipeline whole;

  ChunkParts(Pipeline whole) {
    super(new Chunks(whole.first, whole.count));
    this.whole = whole;
  }

  @Override
  final void runWorkers(Crew crew) {
    ((Chunks) cuts).runWorkers(crew);
  }

  @Override
  final Pipeline shard(long from, long to) {
    return whole.shard(from, to, false, null);
  }

  @Override
  @Nullable Object resultOfShard(Outcome outcome, long from, long to) {
    return null;
  }

  @Override
  Object merge(Object left, Object right) {
    return left;
  }

  @Override
  void finish(@Nullable Object total) {}
}
