package dev.offload.internal.config;

/** A JDK class is not as the agent expects. The message says how. */
public final class UnknownJdkException extends Exception {
  private static final long serialVersionUID = 1;

  public UnknownJdkException(String difference) {
    super(difference);
  }

  /** Takes a subject with its verb, such as "Arrays.sort is". */
  public String warning(String subject) {
    return "%s not hooked: the agent does not know JDK %s (%s); GpuArrays still works"
        .formatted(subject, Runtime.version(), getMessage());
  }
}
