package dev.offload;

import dev.offload.internal.bridge.Problem;

/** The GPU could not do something that the JVM cannot do for it. The message gives the cure. */
public final class GpuException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reason reason;

  GpuException(String failure, Problem cause) {
    super(failure + " (" + cause.reason().code() + "): " + cause.detail());
    this.reason = cause.reason();
  }

  /** Returns the cause, for programs. */
  public Reason reason() {
    return reason;
  }
}
