package dev.offload.internal.report;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Verdict;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Settings;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends decisions to {@code gpu.verbose}, {@code gpu.explain}, {@code gpu.trace}, the profile and
 * JFR.
 */
final class Reports {
  static final Reports CURRENT = new Reports(Settings.CURRENT);

  private final Set<String> explained = ConcurrentHashMap.newKeySet();
  private final boolean verbose;
  private final boolean explain;
  private final @Nullable JsonLines trace;
  private final @Nullable Profile profile;

  private Reports(Settings settings) {
    explain = settings.explain;
    verbose = settings.verbose;
    trace = settings.trace == null ? null : new JsonLines("gpu.trace", settings.trace);
    profile = settings.profile == null ? null : Profile.CURRENT;
    if (profile != null) {
      profile.describeJvm(settings.enabledByProfiler);
    }
  }

  /** The native library is to be given {@code call}. */
  Span begin(Call call, Operation operation, long count, @Nullable Object functionOfSmallCall) {
    DecisionEvent event = Jfr.recording() ? new DecisionEvent() : null;
    return new Span(call, operation.label, count, profile, event, functionOfSmallCall);
  }

  /** Reports the thread's last decision. A sort has no {@code lambdas}. */
  void end(Span span, Call thread, @Nullable Outcome lambdas) {
    span.end();
    if (span.event != null) {
      span.event.report(span, thread);
    }
    if (!verbose && !explain && trace == null && profile == null) {
      return;
    }
    Verdict verdict = Objects.requireNonNull(thread.verdict());
    String reason = verdict.reason().code();
    if (profile != null) {
      profile.write(span, verdict.ranOnGpu(), reason, verdict.detail());
    }
    double millis = (double) span.nanos() / 1e6;
    Boolean translated = lambdas == null ? null : lambdas.translated;
    String source = lambdas == null ? null : lambdas.kernelSource;
    boolean news = explain && lambdas != null && isNews(verdict, span.site(), source);
    if (verbose || news) {
      Log.info(String.format(Locale.ROOT, "%s, %.3f ms: %s", span.site(), millis, verdict));
    }
    if (trace != null) {
      String site = span.site(); // Outside the file's lock.
      trace.write(
          json -> {
            json.name("op").value(verdict.operation());
            json.name("n").value(verdict.elements());
            if (verdict.ranOnGpu() && verdict.elementsOnGpu() < verdict.elements()) {
              json.name("n_gpu").value(verdict.elementsOnGpu());
            }
            json.name("site").value(site);
            json.name("ran").value(verdict.side());
            json.name("reason").value(reason);
            json.name("detail").value(verdict.detail());
            json.name("ms").value(millis);
            if (span.call.bytesSaved > 0) {
              json.name("bytes_saved").value(span.call.bytesSaved);
            }
            json.name("translated").value(translated);
            json.name("source").value(news ? source : null);
          });
    }
  }

  private boolean isNews(Verdict verdict, String site, @Nullable String source) {
    // Other details hold figures that change from call to call.
    String cause =
        verdict.reason() == Reason.UNTRANSLATABLE || verdict.reason() == Reason.TRAP
            ? verdict.detail()
            : "";
    return explained.add(
        String.join(" ", site, verdict.operation(), verdict.reason().code(), cause, source));
  }
}
