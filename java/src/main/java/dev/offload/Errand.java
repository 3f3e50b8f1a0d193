package dev.offload;

import org.jspecify.annotations.Nullable;

/**
 * A launch or a transfer. Only the GPU can do it, so it is no decision; but its bytes are counted,
 * and a profile shows it.
 */
final class Errand {
  final Call call = new Call();
  private final @Nullable Profile profile =
      Settings.CURRENT.profile == null ? null : Profile.CURRENT;
  private final @Nullable Span span = profile == null ? null : new Span(call, profile, null);

  /** The trouble is null on success. */
  void end(String operation, long count, @Nullable Problem trouble) {
    CallCounts.addBytes(call);
    if (profile != null && span != null) {
      span.end();
      profile.write(
          span, operation, count, trouble == null, "", trouble == null ? "" : trouble.detail());
    }
  }
}
