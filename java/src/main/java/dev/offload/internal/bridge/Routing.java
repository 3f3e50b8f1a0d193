package dev.offload.internal.bridge;

/** What the choice of a side for one {@link Pipeline} carries from one native call to the next. */
public final class Routing {
  /** The {@link #variant} of a call that the native library left to the JVM without a look. */
  public static final int UNSEEN = -1;

  /** From {@link NativeLambdas#newSite}. */
  public long site;

  /** How long the JVM should take. No time is spent on a call that this shows to be in vain. */
  public double expectedNanos = Double.POSITIVE_INFINITY;

  /** Which of the site's kernels fits the call, once the native library has looked; else 0. */
  public int variant;

  /** The caller keeps other threads from some array, so no class's initialiser may be run. */
  public boolean holdsArrays;
}
