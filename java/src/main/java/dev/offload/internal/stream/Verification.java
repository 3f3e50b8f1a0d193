package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.heap.Difference;
import dev.offload.internal.heap.Shadows;
import dev.offload.internal.report.VerifiedSite;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one call on both sides, for {@code gpu.verify}. The GPU's is a dry run, whose writes go to
 * {@link Shadows}, so the program sees only the JVM's.
 */
final class Verification {
  private static final String OTHER_CAUSES =
      "; unless its elements race, or another thread uses its data, please report that";
  private static final String OF_GROUPING =
      "; an operator that is not associative would explain that";

  private final LambdaJob job;
  private final Outcome outcome;
  private final Call details;
  private final Outcome ofGpu = new Outcome();
  private final Shadows shadows = new Shadows();
  private final Company company = new Company();

  Verification(LambdaJob job, Outcome outcome, Call details) {
    this.job = job;
    this.outcome = outcome;
    this.details = details;
  }

  /**
   * Returns the call's reason, or null if it is yet to be run. No deferral may be open.
   *
   * @param onJvm runs what it is given as the program's own code
   */
  @Nullable Reason run(VerifiedSite site, Consumer<Runnable> onJvm) {
    if (job.pipeline.resultStays) {
      site.noteNotComparable("it makes a DeviceArray");
      return null;
    }
    Reason reason = dryRun();
    outcome.translated = ofGpu.translated;
    if (ofGpu.failure != null) {
      outcome.failure = ofGpu.failure;
      return Reason.TRAP;
    }
    String obstacle = reason == Reason.EXPLAINED ? details.problem : null;
    if (ofGpu.ranOnGpu) {
      obstacle =
          shadows.seal() ? job.obstacleToComparing(shadows.mayHaveWrites()) : VerifiedSite.NO_ROOM;
    } else if (reason == Reason.HOST_MEMORY) {
      obstacle = VerifiedSite.NO_ROOM;
    }
    if (obstacle != null) {
      site.noteNotComparable(obstacle);
    }
    details.problem = null;
    if (obstacle != null || !ofGpu.ranOnGpu) {
      return null;
    }
    onJvm.accept(() -> job.runForComparison(outcome));
    try {
      return compare(site);
    } catch (VirtualMachineError e) {
      return Reason.HOST_MEMORY; // The work is done, and must not be done again.
    }
  }

  private @Nullable Reason dryRun() {
    while (job.refusal == null && Engine.load() && Engine.problem() == null) {
      Routing routing = new Routing();
      routing.enforced = routing.isAllOrNothing = routing.mayUseDeviceArrays = true;
      routing.shadows = shadows;
      Reason reason = job.prepare(routing, details);
      if (reason != null) {
        return reason;
      }
      reason = new WholeOffer(job.site().apart(), job.pipeline, routing, ofGpu, details).make();
      if (reason != Reason.UNTRANSLATABLE || !job.shorten(details.problem)) {
        return reason;
      }
    }
    return null;
  }

  private Reason compare(VerifiedSite site) {
    if (outcome.failure != null) {
      String thrown = outcome.failure.getClass().getName();
      return site.conclude("only the JVM threw a " + thrown + OTHER_CAUSES, details);
    }
    Difference ofResults = new Difference(job.isRegrouped());
    String written;
    String returned;
    try {
      written = shadows.difference(job.operation == Operation.PREFIX_SUM);
      returned = job.differenceOfResults(ofResults, ofGpu, outcome);
    } catch (RuntimeException e) {
      String thrown = e.getClass().getName();
      return site.conclude("only the GPU's results led to a " + thrown + OTHER_CAUSES, details);
    }
    if (written != null && !company.hasBeenThere()) {
      return site.conclude(written + OTHER_CAUSES, details);
    } else if (returned != null && !ofResults.mayBeOfGrouping()) {
      return site.conclude(returned + (job.isRegrouped() ? OF_GROUPING : OTHER_CAUSES), details);
    } else if (written != null) {
      return site.concludeInDoubt("since other calls ran beside it: " + written, details);
    }
    return returned == null
        ? site.conclude(null, details)
        : site.concludeInDoubt("by how its elements are grouped: " + returned, details);
  }
}
