package dev.offload.internal.stream;

import dev.offload.internal.bridge.Outcome;
import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stream in parts, each of which gives a container of a {@link Reducer}'s. */
final class ReducedParts extends StreamParts {
  private final Split split;
  private final TailTimes tails;
  private final Reducer reducer;
  private final long mostResultsOfShards;

  ReducedParts(Split split, LeafStreams leaves, TailTimes tails) {
    super(leaves, Objects.requireNonNull(split.reducer()).dependsOnCuts());
    this.split = split;
    this.tails = tails;
    reducer = split.reducer();
    mostResultsOfShards = reducer instanceof Finishing ? resultsThatFit() : Long.MAX_VALUE;
  }

  @Override
  @Nullable Object runLeaf(Segment leaf) {
    long wanted = reducer.wanted();
    Object container = null;
    while (leaf.claim()) {
      Object claimed = leaves.ofClaim(leaf);
      container =
          reducer.addOnJvm(container, StreamSteps.addAll(claimed, pipeline, split.leafSteps()));
      if (wanted > 0 && container != null && reducer.resultsIn(container) >= wanted) {
        leaf.abandon();
      }
    }
    return container;
  }

  @Override
  @Nullable Object resultOfShard(Outcome outcome, long from, long to) {
    return split.containerOf(outcome, from, to);
  }

  @Override
  @Nullable Object merge(Object left, Object right) {
    return reducer.mergesSlowly() ? new Merging(reducer, left, right) : reducer.merge(left, right);
  }

  @Override
  @Nullable Object resultFrom(@Nullable Object total) {
    return Merging.containerOf(total);
  }

  @Override
  long wanted() {
    return reducer.wanted();
  }

  @Override
  boolean wantsFirst() {
    return reducer.wantsFirst();
  }

  @Override
  long resultsIn(Object result) {
    if (!(result instanceof Outcome shard)) {
      return reducer.resultsIn(result);
    } else if (pipeline.function(pipeline.intermediateSteps()) instanceof Reducer ofKernel) {
      long all = 0;
      for (Object container : (Object[]) Objects.requireNonNull(shard.array)) {
        all += container == null ? 0 : ofKernel.resultsIn(container);
      }
      return all;
    }
    return shard.array == null ? 0 : Array.getLength(shard.array);
  }

  @Override
  long mostResultsOfShards() {
    return mostResultsOfShards;
  }

  @Override
  double kernelShare(double nanosEach) {
    return reducer instanceof Finishing ? tails.kernelShare(nanosEach) : 1;
  }
}
