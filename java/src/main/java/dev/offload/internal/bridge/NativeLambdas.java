package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/** The native library's entry points for lambdas. {@link Engine#load()} must have succeeded. */
public final class NativeLambdas {
  /** The native library has the same values in the same order. */
  public enum Advice {
    STAY_OUT,
    ASK_LATER,
    /** The GPU is being made ready. */
    ASK_SOON,
    JOIN
  }

  private NativeLambdas() {}

  /** Returns false if it is plain that no GPU can be used. The first call may take a while. */
  public static native boolean lookForGpu();

  /** Lets the module's classes use the JDK's internal Unsafe. */
  static native void exportUnsafeTo(Module module);

  /** Makes the record of a call site's kernels and times. It keeps no class alive. */
  public static native long newSite();

  /** No call at the site may be in progress. */
  public static native void freeSite(long site);

  /**
   * Runs the call on the GPU or says how to go on, and gives the reason in {@code call}. Returns
   * whether the GPU is still usable. It may load classes. Where the kernel needs a class
   * initialised and that fails, it throws what the JVM would have thrown.
   */
  public static native boolean offer(
      long site, Pipeline pipeline, Routing routing, Outcome outcome, Call call);

  /**
   * Only translates the call, and needs no GPU. The reason is {@code EXPLAINED} if a kernel can run
   * it. The problem is then where that may trap; or if it {@code compiles} too, all that came of
   * it.
   */
  public static native boolean appraise(
      long site, Pipeline pipeline, Routing routing, Outcome outcome, Call call, boolean compiles);

  /** Returns null if the call's code provably has no side effects, or else why not. */
  public static native @Nullable String obstacleToPurity(long site, Pipeline pipeline);

  /** Reports what the JVM has taken for a call, or would have taken for all of it. */
  public static native void noteJvmTime(long site, int variant, long count, double nanos);

  /** Makes the record of one GPU's part in a call that is run in shards, for this thread. */
  public static native long newShardOffers(int nthGpu, boolean onCallingThread);

  public static native void freeShardOffers(long offers);

  /**
   * Looks at a running call, and has the GPU made ready if that repays. Returns the ordinal of an
   * {@link Advice}, and gives in {@code call} the reason why the GPU has not joined so far.
   */
  public static native int advise(
      long site,
      long offers,
      Pipeline outline,
      LentPipeline whole,
      Routing routing,
      Outcome outcome,
      Call call,
      Progress progress);

  /** Fills in the order's part of {@code progress}. */
  public static native void orderShard(long offers, Progress progress);

  /** As {@link #offer}, for the shard that was last ordered. */
  public static native boolean offerShard(
      long site,
      long offers,
      Pipeline outline,
      LentPipeline shard,
      Routing routing,
      Outcome outcome,
      Call call);
}
