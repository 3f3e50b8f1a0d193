package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.report.Appraisal;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Finds out for a profile what a GPU could do with a call. It follows the JVM's run, which has
 * initialised the classes and filled the caches that a later call would meet.
 */
final class Appraiser {
  private Appraiser() {}

  /** Returns null if that cannot be told. */
  static @Nullable Appraisal appraise(LambdaJob finished) {
    LambdaJob job = finished.afresh();
    while (job != null && job.refusal == null && Engine.load()) {
      Outcome outcome = new Outcome();
      Call call = new Call();
      Site site = job.site().apart();
      try {
        NativeLambdas.appraise(site.handle(), job.pipeline, new Routing(), outcome, call);
      } finally {
        Reference.reachabilityFence(site);
      }
      Reason reason = Engine.reasonOf(call);
      if (reason == Reason.EXPLAINED) {
        return new Appraisal(
            null,
            call.problem,
            job.leftToJdk(),
            call.remark,
            outcome.bytesUp,
            outcome.bytesDown,
            outcome.threads);
      } else if (reason != Reason.UNTRANSLATABLE && reason != Reason.TRAP) {
        return null;
      } else if (reason == Reason.TRAP || !job.shorten(call.problem)) {
        return Appraisal.ofObstacle(call.detail(reason));
      }
    }
    return job == null || job.refusal == null ? null : Appraisal.ofObstacle(job.refusal);
  }
}
