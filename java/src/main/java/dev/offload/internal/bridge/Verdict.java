package dev.offload.internal.bridge;

import dev.offload.Decision;
import dev.offload.Reason;

/** Where one call ran, and why: what {@link Decision} shows to programs. */
public record Verdict(
    String operation, long elements, long elementsOnGpu, Reason reason, String detail) {
  public boolean ranOnGpu() {
    return Call.isOnGpu(reason);
  }

  public String side() {
    return ranOnGpu() ? "gpu" : "cpu";
  }

  @Override
  public String toString() {
    return "%s of %s elements ran on the %s (%s): %s"
        .formatted(operation, elements, side(), reason.code(), detail);
  }
}
