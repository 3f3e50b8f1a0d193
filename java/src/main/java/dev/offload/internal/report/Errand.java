package dev.offload.internal.report;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.config.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A launch or a transfer. Only the GPU can do it, so it is no decision; but its bytes are counted,
 * and a profile shows it.
 */
public final class Errand implements AutoCloseable {
  public final Call call = new Call();
  private final @Nullable Span span;

  public Errand(String operation, long count) {
    Profile profile = Settings.CURRENT.profile == null ? null : Profile.CURRENT;
    span = profile == null ? null : new Span(call, operation, count, profile, null, null);
  }

  /** The trouble is null on success. */
  public void end(@Nullable Problem trouble) {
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
