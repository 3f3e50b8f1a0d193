package dev.offload.internal.bridge;

import dev.offload.Reason;

/** What keeps the GPU out of use, or from some calls. The detail gives the cause and the cure. */
public record Problem(Reason reason, String detail) {
  /** For a reason about which there is no more to say. */
  public static Problem of(Reason reason) {
    return new Problem(reason, Summaries.of(reason));
  }
}
