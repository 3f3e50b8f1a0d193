package dev.offload;

import dev.offload.internal.bridge.Verdict;

/** Where one call ran, and why. */
public final class Decision {
  private final Verdict verdict;

  Decision(Verdict verdict) {
    this.verdict = verdict;
  }

  /** Returns the kind of call, such as {@code sort}. */
  public String operation() {
    return verdict.operation();
  }

  /**
   * Returns the number of elements that the call covered, or {@code Integer.MAX_VALUE} if there
   * were more.
   */
  public int elements() {
    return (int) Math.min(verdict.elements(), Integer.MAX_VALUE);
  }

  /** Returns the number of elements that the call covered, which for a stream may pass 2^31. */
  public long elementCount() {
    return verdict.elements();
  }

  /** Returns how many of those elements a GPU ran. The JVM ran the others. */
  public long gpuElementCount() {
    return verdict.elementsOnGpu();
  }

  /** Returns true if the GPU did some or all of the work, and false if the JVM did it all. */
  public boolean ranOnGpu() {
    return verdict.ranOnGpu();
  }

  /** Returns the reason, for programs. */
  public Reason reason() {
    return verdict.reason();
  }

  /** Returns the reason, for people: the estimates, or a problem's cause and cure. */
  public String detail() {
    return verdict.detail();
  }

  @Override
  public String toString() {
    return verdict.toString();
  }
}
