package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.bridge.Threads;
import org.jspecify.annotations.Nullable;

/**
 * What the threads that drive GPUs know of one call, and what they report for its one decision. It
 * may outlive the call, and keeps none of its objects.
 */
final class GpuSide {
  final Ledger ledger;
  final Site site;
  private final boolean enforced;
  private final long profileId;
  private final @Nullable String profileSite;

  // All guarded by this. Nothing is added to `details` once the call has taken its decision.
  private @Nullable Call details;
  private @Nullable Reason reason;
  private int variant;
  private int gpus = 1;

  GpuSide(Ledger ledger, Site site, Routing routing, @Nullable Reason reason, Call details) {
    this.reason = reason != null && Call.isOnGpu(reason) ? Reason.CPU_FASTER : reason;
    this.ledger = ledger;
    this.site = site;
    this.details = details;
    enforced = routing.enforced;
    variant = routing.variant;
    profileId = details.profileId;
    profileSite = details.profileSite;
  }

  Routing newRouting() {
    Routing routing = new Routing();
    routing.enforced = enforced;
    routing.spentNanos = site.times().spentNanos();
    return routing;
  }

  Call newCall() {
    Call call = new Call();
    call.profileId = profileId;
    call.profileSite = profileSite;
    return call;
  }

  /** Returns whether it could be started. */
  boolean startDriver(int nthGpu) {
    return Threads.tryToStartDaemon(new GpuDriver(this, nthGpu, false), "offload-driver");
  }

  /** Starts drivers for further GPUs, and returns how many take shards. */
  synchronized int widenTo(int wanted) {
    while (gpus < wanted && startDriver(gpus)) {
      gpus++;
    }
    return gpus;
  }

  /** For advice, which says less than any setback or shard that came before it. */
  synchronized void noteAdvice(Reason why, Routing routing, Call call) {
    variant = routing.variant != 0 ? routing.variant : variant;
    boolean saysNothing = why == Reason.WARMING_UP && call.problem == null;
    if (details == null || (reason != null && Call.isOnGpu(reason))) {
      return;
    } else if (!saysNothing || (details.problem == null && reason != Reason.MEASURING)) {
      reason = why;
      details.copyCause(call);
    }
  }

  /** Allocates nothing. */
  synchronized void noteShard(Reason why, Call call, long elementsOnGpu) {
    if (details == null) {
      return;
    }
    details.addShard(call, elementsOnGpu);
    boolean onGpu = reason != null && Call.isOnGpu(reason);
    // That the JVM was quicker says less than what held the GPU up before.
    boolean isNews = elementsOnGpu == 0 && (why != Reason.CPU_FASTER || details.problem == null);
    if (isNews) {
      details.copyCause(call);
    }
    if (elementsOnGpu > 0 || (!onGpu && (isNews || reason == null))) {
      reason = why;
    }
  }

  /** Returns the call's reason, if it has been given one. */
  synchronized @Nullable Reason decide(Routing routing) {
    details = null;
    routing.variant = variant;
    return reason;
  }
}
