package dev.offload;

import dev.offload.internal.bridge.Problem;

/**
 * The GPU could not do something that the JVM cannot do for it, or that {@code gpu.require} asks of
 * it. The message gives the cure.
 */
public final class GpuException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reason reason;

  GpuException(String failure, Problem cause) {
    this(failure, cause.reason(), cause.detail());
  }

  /**
   * Makes one whose message has all three parts.
   *
   * @param failure what could not be done
   * @param reason the cause, for programs
   * @param detail the cause and its cure, in words
   */
  public GpuException(String failure, Reason reason, String detail) {
    super(failure + " (" + reason.code() + "): " + detail);
    this.reason = reason;
  }

  /** Returns the cause, for programs. */
  public Reason reason() {
    return reason;
  }
}
