package dev.offload.internal.stream;

/** Brings the exceptions of users' functions to their callers. */
final class Failures {
  private Failures() {}

  /** Throws it as it is, even if it is a checked one, which other languages' lambdas may throw. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> AssertionError rethrow(Throwable failure) throws T {
    throw (T) failure;
  }
}
