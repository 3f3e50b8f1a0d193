package dev.offload;

import org.jspecify.annotations.Nullable;

/**
 * A launch or a transfer. Only the GPU can do it, so it is no decision; but its bytes are counted,
 * and a profile shows it.
 */
final class Errand implements AutoCloseable {
  final Call call = new Call();
  private final @Nullable Span span;

  Errand(String operation, long count) {
    Profile profile = Settings.CURRENT.profile == null ? null : Profile.CURRENT;
    span = profile == null ? null : new Span(call, operation, count, profile, null);
  }

  /** The trouble is null on success. */
  void end(@Nullable Problem trouble) {
    if (span != null) {
      span.endUndecided(trouble);
    }
  }

  @Override
  public void close() {
    CallCounts.addBytes(call);
    if (span != null) {
      span.close();
    }
  }
}
