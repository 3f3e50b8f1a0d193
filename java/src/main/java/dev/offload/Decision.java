package dev.offload;

/** Where one call ran, and why. */
public final class Decision {
  private final String operation;
  private final long elements;
  private final Reason reason;
  private final String detail;

  Decision(String operation, long elements, Reason reason, String detail) {
    this.operation = operation;
    this.elements = elements;
    this.reason = reason;
    this.detail = detail;
  }

  /** Returns the kind of call, such as {@code sort}. */
  public String operation() {
    return operation;
  }

  /**
   * Returns the number of elements that the call covered, or {@code Integer.MAX_VALUE} if there
   * were more.
   */
  public int elements() {
    return (int) Math.min(elements, Integer.MAX_VALUE);
  }

  /** Returns the number of elements that the call covered, which for a stream may pass 2^31. */
  public long elementCount() {
    return elements;
  }

  /** Returns true if the GPU did the work, and false if the JVM did. */
  public boolean ranOnGpu() {
    return reason.onGpu();
  }

  /** Returns the reason, for programs. */
  public Reason reason() {
    return reason;
  }

  /** Returns the reason, for people: the estimates, or a problem's cause and cure. */
  public String detail() {
    return detail;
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
