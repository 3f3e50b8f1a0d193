package dev.offload;

import java.lang.StackWalker.StackFrame;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Sends decisions to {@code gpu.verbose}, {@code gpu.explain} and {@code gpu.trace}. */
final class Reports {
  static final Reports CURRENT = new Reports(Settings.CURRENT);

  private static final Set<String> ENTRIES =
      Set.of(
          GpuArrays.class.getName(),
          "java.util.DualPivotQuicksort",
          StreamBridge.NAME.replace('/', '.'));

  /** These lie between the user's stream and a sort that the JDK makes for it. */
  private static final Set<String> STREAM_RELAYS =
      Set.of(StreamHook.class.getName(), LambdaRouter.class.getName(), StreamJob.class.getName());

  private final Set<String> explained = ConcurrentHashMap.newKeySet();
  private final boolean verbose;
  private final boolean explain;
  private final @Nullable TraceFile trace;

  private Reports(Settings settings) {
    explain = settings.explain;
    verbose = settings.verbose;
    trace = settings.trace == null ? null : new TraceFile(settings.trace);
  }

  void report(Decision decision, long nanos) {
    report(decision, nanos, null);
  }

  void report(Decision decision, long nanos, @Nullable Pipeline lambdas) {
    String site = callSite();
    double millis = (double) nanos / 1e6;
    Boolean translated = lambdas == null ? null : lambdas.translated;
    String source = lambdas == null ? null : lambdas.kernelSource;
    boolean news = explain && lambdas != null && isNews(decision, site, source);
    if (verbose || news) {
      Log.info(String.format(Locale.ROOT, "%s, %.3f ms: %s", site, millis, decision));
    }
    if (trace != null) {
      trace.write(decision, site, millis, translated, news ? source : null);
    }
  }

  private boolean isNews(Decision decision, String site, @Nullable String source) {
    // Other details hold figures that change from call to call.
    String cause = decision.reason() == Reason.UNTRANSLATABLE ? decision.detail() : "";
    return explained.add(
        String.join(" ", site, decision.operation(), decision.reason().code(), cause, source));
  }

  /** The first frame outside the JDK, above the method through which the call came in. */
  private static String callSite() {
    return StackWalker.getInstance()
        .walk(frames -> frames.dropWhile(f -> !isEntry(f)).dropWhile(Reports::relays).findFirst())
        .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + line(frame))
        .orElse("unknown");
  }

  private static boolean isEntry(StackFrame frame) {
    return ENTRIES.contains(frame.getClassName());
  }

  private static boolean relays(StackFrame frame) {
    String name = frame.getClassName();
    return isEntry(frame)
        || STREAM_RELAYS.contains(name)
        || name.startsWith("java.")
        || name.startsWith("jdk.")
        || name.startsWith("sun.");
  }

  /** Zero for a class compiled without line numbers. */
  private static int line(StackFrame frame) {
    return Math.max(0, frame.getLineNumber());
  }
}
