package dev.offload;

/** What the choice of a side for one {@link Pipeline} carries from one native call to the next. */
final class Routing {
  /** The {@link #variant} of a call that the native library left to the JVM without a look. */
  static final int UNSEEN = -1;

  /** From {@link NativeLambdas#newSite}. */
  long site;

  /** How long the JVM should take. No time is spent on a call that this shows to be in vain. */
  double expectedNanos = Double.POSITIVE_INFINITY;

  /** Which of the site's kernels fits the call, once the native library has looked; else 0. */
  int variant;

  /** The caller keeps other threads from some array, so no class's initialiser may be run. */
  boolean holdsArrays;
}
