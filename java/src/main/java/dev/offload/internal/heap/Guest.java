package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/** All of a survey that stays on the card, as one part of a call's own. Results may refer to it. */
final class Guest extends Part {
  private final Survey kept;

  Guest(Survey kept) {
    this.kept = kept;
  }

  @Override
  long bytes() {
    return 0;
  }

  @Override
  void fill(Filler filler) {
    filler.require(false); // It is on the card already.
  }

  @Override
  void trace(Tracer tracer) {
    tracer.require(false);
  }

  /** A kept survey's parts lie in the order of their ids. */
  @Override
  @Nullable Object objectAt(long offset, int classId) {
    int low = 0;
    for (int high = kept.partCount(); high - low > 1; ) {
      int middle = (low + high) >>> 1;
      if (kept.part(middle).address <= address + offset) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return kept.part(low).objectAt(address + offset - kept.part(low).address, classId);
  }

  @Override
  long overhead() {
    return 0;
  }
}
