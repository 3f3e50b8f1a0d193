package dev.offload;

import java.util.Objects;
import java.util.function.IntConsumer;

/** Brings the exceptions of users' functions to their callers. */
final class Failures {
  private Failures() {}

  /** Throws it as it is, even if it is a checked one, which other languages' lambdas may throw. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> AssertionError rethrow(Throwable failure) throws T {
    throw (T) failure;
  }

  /** Returns the exception for a {@link Pipeline#spoiled} job. */
  static Throwable ofSpoiled(LambdaJob job, String problem) {
    if (job.trappedException == null) {
      return new IllegalStateException(problem);
    }
    try {
      ((IntConsumer) Objects.requireNonNull(job.functions[0])).accept((int) job.trappedElement);
    } catch (Throwable ofTheJvm) {
      return ofTheJvm;
    }
    // The kernel has since changed what the element reads.
    try {
      ClassLoader loader = Objects.requireNonNull(job.userFunction).getClass().getClassLoader();
      return Class.forName(job.trappedException, true, loader)
          .asSubclass(Throwable.class)
          .getConstructor(String.class)
          .newInstance(problem);
    } catch (ReflectiveOperationException e) {
      return new IllegalStateException(job.trappedException + ": " + problem);
    }
  }
}
