package dev.offload.internal.stream;

import dev.offload.internal.bridge.LentPipeline;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * A running call that is lent to be translated. If that outlasts it, the site's next one serves.
 */
final class LookedAtCall extends LentPipeline {
  private final Site site;

  LookedAtCall(Pipeline pipeline, Site site) {
    super(pipeline);
    this.site = site;
  }

  @Override
  protected @Nullable LentPipeline successor() throws InterruptedException {
    long deadline = System.nanoTime() + Tuning.WAIT_FOR_NEXT_CALL_NANOS;
    Ledger call = null;
    while ((call = site.awaitCallOtherThan(call, deadline)) != null) {
      LentPipeline next = call.lendWhole(site);
      if (next != null) {
        // While this waits, no other call of the site is looked at.
        return next.outline.hasStepsOf(outline) ? next : null;
      }
    }
    return null;
  }
}
