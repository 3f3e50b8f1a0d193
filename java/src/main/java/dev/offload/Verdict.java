package dev.offload;

/** Where one call ran, and why: what {@link Decision} shows to programs. */
record Verdict(String operation, long elements, Reason reason, String detail) {
  boolean ranOnGpu() {
    return Call.isOnGpu(reason);
  }

  String side() {
    return ranOnGpu() ? "gpu" : "cpu";
  }

  @Override
  public String toString() {
    return "%s of %s elements ran on the %s (%s): %s"
        .formatted(operation, elements, side(), reason.code(), detail);
  }
}
