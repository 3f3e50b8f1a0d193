package dev.offload.internal.bridge;

import java.lang.reflect.Array;

/** The native library's entry points for lambdas. {@link Engine#load()} must have succeeded. */
public final class NativeLambdas {
  private NativeLambdas() {}

  /** Returns false if it is plain that no GPU can be used. The first call may take a while. */
  public static native boolean lookForGpu();

  /** Makes the record of a call site's kernels and times. It keeps no class alive. */
  public static native long newSite();

  /** No call at the site may be in progress. */
  public static native void freeSite(long site);

  /**
   * Runs the call on the GPU or leaves it to the JVM, and says which in {@code call}. Returns
   * whether the GPU is still usable. It may load classes. Where the kernel needs a class
   * initialised and that fails, it throws what the JVM would have thrown.
   */
  public static boolean offer(
      Pipeline pipeline,
      Routing routing,
      Outcome outcome,
      Call call,
      boolean enforced,
      boolean explain) {
    PipelineFrame frame = new PipelineFrame(pipeline, routing);
    try {
      return offer(frame, call, enforced, explain);
    } finally {
      frame.copyTo(routing, outcome);
    }
  }

  private static native boolean offer(
      PipelineFrame frame, Call call, boolean enforced, boolean explain);

  /** Reports how long the JVM took over a call that the native library has looked at. */
  public static void noteFinished(Pipeline pipeline, Routing routing, long nanos) {
    noteJvmTime(new PipelineFrame(pipeline, routing), nanos, true);
  }

  /** Reports on a call that is still running. Returns whether once more would be in vain. */
  public static boolean noteRunning(PipelineFrame lent, long site, long nanos) {
    lent.site = site;
    return noteJvmTime(lent, nanos, false);
  }

  /**
   * Reports how long the JVM has spent on a call, which need not have finished. If the GPU looks
   * better, the kernel is compiled and the GPU started in the background. Quick if {@link
   * Routing#variant} is set; otherwise it translates the call first, and sets that.
   *
   * @return whether there is no need to report on this call again before it finishes
   */
  private static native boolean noteJvmTime(PipelineFrame frame, long nanos, boolean finished);

  /**
   * Called by the walk of the heap. Returns a copy of the rows from {@code from} on, and fills
   * {@code facts} with the length and the identity hash of each. A null row has the length -1.
   */
  static Object[] describeRows(Object[] array, int from, int[] facts) {
    Object[] rows = new Object[facts.length / 2];
    System.arraycopy(array, from, rows, 0, rows.length);
    for (int i = 0; i < rows.length; i++) {
      facts[2 * i] = rows[i] == null ? -1 : Array.getLength(rows[i]);
      facts[2 * i + 1] = System.identityHashCode(rows[i]);
    }
    return rows;
  }
}
