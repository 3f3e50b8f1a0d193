package dev.offload;

/** The native library's entry points for lambdas. {@link Engine#load()} must have succeeded. */
final class NativeLambdas {
  private NativeLambdas() {}

  /** Makes the record of a call site's kernels and times. It keeps no class alive. */
  static native long newSite();

  /** No call at the site may be in progress. */
  static native void freeSite(long site);

  /**
   * Runs the call on the GPU or leaves it to the JVM, and says which in {@code call}. Returns
   * whether the GPU is still usable. It may load classes. Where the kernel needs a class
   * initialised and that fails, it throws what the JVM would have thrown.
   */
  static native boolean offer(Pipeline pipeline, Call call, boolean enforced, boolean explain);

  /**
   * Reports how long the JVM has spent on a call, which need not have finished. If the GPU looks
   * better, the kernel is compiled and the GPU started in the background. Quick if {@link
   * Pipeline#variant} is set; otherwise it translates the call first, and sets that.
   *
   * @return whether there is no need to report on this call again before it finishes
   */
  static native boolean noteJvmTime(Pipeline pipeline, long nanos, boolean finished);
}
