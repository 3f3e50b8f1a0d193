package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.bridge.Routing.Course;
import org.jspecify.annotations.Nullable;

/** A call that runs in parts, on the JVM and on GPUs. For the calling thread. */
final class SharedCall {
  private final Parts parts;
  private final Segment first;
  private final Ledger ledger;
  private final GpuSide gpus;
  private final Routing routing;
  private boolean gpuMayJoin = true;

  /** The GPUs' work is added to {@code details}. */
  SharedCall(LambdaJob job, Site site, Routing routing, @Nullable Reason reason, Call details) {
    this.routing = routing;
    parts = job.inParts();
    first = new Segment(0, job.pipeline.count);
    ledger = new Ledger(first, parts);
    gpus = new GpuSide(ledger, site, routing, reason, details);
  }

  /** Gives the GPU as much as it can take, before any worker starts. */
  void leadOnGpu() {
    GpuDriver driver = new GpuDriver(gpus, 0, true);
    gpuMayJoin = driver.lead() == Course.SHARED;
    if (driver.failure != null) {
      throw Failures.rethrow(driver.failure);
    }
  }

  /** Has the JVM run all that no GPU takes, and gives the job its result. */
  void finish() {
    if (ledger.hasWorkForJvm()) {
      Crew crew = new Crew(ledger, parts);
      ledger.openToJvm();
      Watcher.Run watched = gpuMayJoin ? Watcher.watch(gpus) : null;
      try {
        parts.runWorkers(crew);
      } finally {
        if (watched != null) {
          Watcher.forget(watched);
        }
      }
    }
    parts.finish(parts.cuts.merge(first, parts));
  }

  /** Comes last, however the call has ended. Returns its reason, if it has been given one. */
  @Nullable Reason close() {
    ledger.close();
    return gpus.decide(routing);
  }

  /** Zero if the JVM ran no element. */
  double jvmNanosPerElement() {
    return ledger.jvmNanosPerElement();
  }
}
