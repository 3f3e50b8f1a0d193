package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.report.Appraisal;
import java.lang.ref.Reference;
import java.util.Objects;

/**
 * Finds out what a GPU could do with a call, for a profile or for {@code gpu.explain}. It follows
 * the JVM's run, which has initialised the classes and filled the caches that a later call would
 * meet.
 */
final class Appraiser {
  /** The call, as it is split in the end. */
  final LambdaJob job;

  final Outcome outcome = new Outcome();
  private final Call call = new Call();
  private final Reason reason;

  /** The call's source must have been kept. */
  Appraiser(LambdaJob finished, boolean compiles) {
    job = finished.afresh();
    reason = translate(compiles);
  }

  private Reason translate(boolean compiles) {
    if (!Engine.load()) {
      Problem problem = Objects.requireNonNull(Engine.problem());
      call.problem = problem.detail();
      return problem.reason();
    }
    while (job.refusal == null) {
      Site site = job.site().apart();
      call.problem = null;
      try {
        NativeLambdas.appraise(site.handle(), job.pipeline, new Routing(), outcome, call, compiles);
      } finally {
        Reference.reachabilityFence(site);
      }
      Reason found = Engine.reasonOf(call);
      if (found != Reason.UNTRANSLATABLE || !job.shorten(call.problem)) {
        return found;
      }
    }
    call.problem = job.refusal;
    return Reason.UNTRANSLATABLE;
  }

  Appraisal appraisal() {
    if (reason == Reason.UNTRANSLATABLE || reason == Reason.TRAP) {
      return Appraisal.ofObstacle(call.detail(reason));
    } else if (reason != Reason.EXPLAINED) {
      return Appraisal.ofUnknown(call.detail(reason));
    }
    return new Appraisal(
        null,
        null,
        call.problem,
        job.leftToJdk(),
        call.remark,
        outcome.bytesUp,
        outcome.bytesDown,
        outcome.threads);
  }

  /** Returns the call's reason, and gives it its detail. */
  Reason explain(Call details) {
    String leftToJdk = reason == Reason.EXPLAINED ? job.leftToJdk() : null;
    details.problem =
        call.detail(reason) + (leftToJdk == null ? "" : "; the JDK keeps the stream " + leftToJdk);
    return reason;
  }
}
