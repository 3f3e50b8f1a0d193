package dev.offload;

import java.lang.StackWalker.StackFrame;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Sends decisions to {@code gpu.verbose} and {@code gpu.trace}. */
final class Reports {
  private final boolean verbose;
  private final @Nullable TraceFile trace;

  Reports(Settings settings) {
    verbose = settings.verbose;
    trace = settings.trace == null ? null : new TraceFile(settings.trace);
  }

  void report(Decision decision, long nanos) {
    String site = callSite();
    double millis = (double) nanos / 1e6;
    if (verbose) {
      Log.info(String.format(Locale.ROOT, "%s, %.3f ms: %s", site, millis, decision));
    }
    if (trace != null) {
      trace.write(decision, site, millis);
    }
  }

  /** The first frame outside the JDK, above the method through which the call came in. */
  private static String callSite() {
    return StackWalker.getInstance()
        .walk(frames -> frames.dropWhile(f -> !isEntry(f)).dropWhile(Reports::relays).findFirst())
        .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + line(frame))
        .orElse("unknown");
  }

  private static boolean isEntry(StackFrame frame) {
    return frame.getClassName().equals(GpuArrays.class.getName())
        || frame.getClassName().equals("java.util.DualPivotQuicksort");
  }

  private static boolean relays(StackFrame frame) {
    String name = frame.getClassName();
    return isEntry(frame)
        || name.startsWith("java.")
        || name.startsWith("jdk.")
        || name.startsWith("sun.");
  }

  /** Zero for a class compiled without line numbers. */
  private static int line(StackFrame frame) {
    return Math.max(0, frame.getLineNumber());
  }
}
