package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Routing;
import java.lang.ref.Reference;

/** The offer of a call in one piece. */
final class WholeOffer extends Offer {
  private final Site site;
  private final long handle;
  private final Pipeline pipeline;

  WholeOffer(Site site, Pipeline pipeline, Routing routing, Outcome outcome, Call call) {
    super(routing, outcome, call);
    this.site = site;
    this.pipeline = pipeline;
    handle = site.handle();
  }

  Reason makeDeferrable(Call thread) {
    Deferral deferral = Deferral.of(thread);
    deferral.precedeOffer(routing);
    try {
      return make();
    } finally {
      deferral.followOffer(routing, pipeline);
    }
  }

  @Override
  boolean makeOnce() {
    try {
      return NativeLambdas.offer(handle, pipeline, routing, outcome, call);
    } finally {
      Reference.reachabilityFence(site);
    }
  }
}
