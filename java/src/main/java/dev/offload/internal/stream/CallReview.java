package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.report.Appraisal;
import dev.offload.internal.report.Reporting;
import dev.offload.internal.report.Requirement;
import dev.offload.internal.report.Span;
import org.jspecify.annotations.Nullable;

/**
 * What the reports, a profile, {@code gpu.explain} and {@code gpu.require} make of one call with
 * lambdas. Where none of them is wanted, a call has no review.
 */
final class CallReview implements AutoCloseable {
  private static final Settings SETTINGS = Settings.CURRENT;

  private final LambdaJob job;
  private final Call details;
  private final @Nullable Span span;

  /** Whether a profile wants to know what a GPU could do with the call. */
  private final boolean isAppraised;

  /** Why that cannot be found out. */
  private @Nullable Appraisal unknown;

  /** The job as a kernel has it, or under {@code gpu.explain} would have it. */
  private LambdaJob judged;

  /** Precedes the call's run. A small one is not considered for the GPU. */
  CallReview(LambdaJob job, Call details, boolean isSmall) {
    this.job = judged = job;
    this.details = details;
    Object function = job.userFunction;
    span = Reporting.begin(details, job.operation, job.pipeline.count, isSmall ? function : null);
    isAppraised =
        span != null && SETTINGS.mode(job.feature) != Mode.OFF && span.isToBeAppraised(function);
    if (span != null && isAppraised) {
      span.inProfilersTime(this::keepSource);
    }
  }

  private void keepSource() {
    Call cause = new Call();
    Reason lack = job.keepSource(cause);
    unknown = lack == Reason.HOST_MEMORY ? Appraisal.ofUnknown(cause.detail(lack)) : null;
  }

  /** Follows the JVM's run, and returns the call's reason. */
  Reason explain(Outcome outcome) {
    try {
      Appraiser appraiser = new Appraiser(job, true);
      judged = appraiser.job;
      outcome.translated = appraiser.outcome.translated;
      outcome.kernelSource = appraiser.outcome.kernelSource;
      return appraiser.explain(details);
    } catch (VirtualMachineError e) {
      return Reason.HOST_MEMORY; // The work is done, and must not seem to have failed.
    }
  }

  /** For a call that the JVM has run. That has settled any deferral, so class loaders may run. */
  void appraise() {
    if (span != null && isAppraised) {
      span.appraise(() -> unknown != null ? unknown : new Appraiser(job, false).appraisal());
    }
  }

  void endSmall(Reason reason) {
    if (span != null) {
      appraise();
      span.endSmall(reason);
    }
  }

  /** Takes the thread's last decision, and leaves in the outcome any breach of a requirement. */
  void end(Call thread, Outcome outcome, long count) {
    if (span != null) {
      Reporting.end(span, thread, outcome);
    }
    boolean isCandidate = count >= SETTINGS.smallestConsidered(job.feature) && !job.lacksWork();
    if (SETTINGS.requires(job.feature) && isCandidate && outcome.failure == null) {
      outcome.failure = Requirement.breachBy(thread, judged.refusalOfStep());
    }
  }

  @Override
  public void close() {
    if (span != null) {
      span.close();
    }
  }
}
