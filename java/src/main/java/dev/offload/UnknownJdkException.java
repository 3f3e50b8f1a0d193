package dev.offload;

/** A JDK class is not as the agent expects. The message says how. */
final class UnknownJdkException extends Exception {
  private static final long serialVersionUID = 1;

  UnknownJdkException(String difference) {
    super(difference);
  }
}
