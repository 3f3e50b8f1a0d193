package dev.offload.internal.stream;

import dev.offload.internal.bridge.LentPipeline;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.config.Tuning;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A running call that is lent to be translated. If that outlasts it, the site's next one serves.
 */
final class LookedAtCall extends LentPipeline {
  private static final int MOST_POLLS = 50;

  private final Site site;

  LookedAtCall(Pipeline pipeline, Site site) {
    super(pipeline);
    this.site = site;
  }

  @Override
  protected @Nullable LentPipeline successor() throws InterruptedException {
    for (int poll = 0; poll < MOST_POLLS; poll++) {
      Ledger running = site.running;
      LentPipeline next = running == null ? null : running.lendWhole(site);
      if (next != null && next.outline.hasStepsOf(outline)) {
        return next;
      }
      TimeUnit.NANOSECONDS.sleep(Tuning.POLL_FOR_READINESS_NANOS);
    }
    return null;
  }
}
