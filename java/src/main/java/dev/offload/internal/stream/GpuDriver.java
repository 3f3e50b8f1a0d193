package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.LentPipeline;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.NativeLambdas.Advice;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.bridge.Progress;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.bridge.Routing.Course;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.stream.Ledger.Return;
import dev.offload.internal.stream.Ledger.Shard;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** Takes shards of one call for one GPU, as the native library orders them. */
final class GpuDriver implements Runnable {
  /** Between two looks, a call's time grows by this part. */
  private static final int PAUSE_DIVISOR = 8;

  private final GpuSide side;
  private final Ledger ledger;
  private final int nthGpu;
  private final boolean onCallingThread;
  private final Progress progress = new Progress();
  private long offers;

  /** What the application must get, if this is its own thread. */
  @Nullable Throwable failure;

  GpuDriver(GpuSide side, int nthGpu, boolean onCallingThread) {
    this.side = side;
    this.nthGpu = nthGpu;
    this.onCallingThread = onCallingThread;
    ledger = side.ledger;
  }

  /** Runs shards on the calling thread, while the JVM has not started. Returns how to go on. */
  Course lead() {
    offers = NativeLambdas.newShardOffers(nthGpu, true);
    try {
      return runShards();
    } finally {
      NativeLambdas.freeShardOffers(offers);
    }
  }

  /** Joins a running call once the GPU is ready. */
  @Override
  public void run() {
    Call.ofThisThread().inProgress = true;
    try {
      if (Engine.load() && Engine.problem() == null) {
        join();
      }
      Problem problem = Engine.problem();
      if (problem != null) {
        Call call = new Call();
        call.problem = problem.detail();
        side.noteAdvice(problem.reason(), new Routing(), call);
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      // The JVM finishes the call, and meets whatever concerns the application.
    } finally {
      Reference.reachabilityFence(side);
    }
  }

  private void join() throws InterruptedException {
    LentPipeline whole = ledger.lendWhole(side.site);
    if (whole == null) {
      return;
    }
    offers = NativeLambdas.newShardOffers(nthGpu, false);
    try {
      long lastSpared = Long.MAX_VALUE;
      while (ledger.describe(progress)) {
        Advice advice = askAdvice(whole);
        if (advice == Advice.ASK_SOON) {
          lastSpared = Math.min(lastSpared, progress.elapsedNanos + Tuning.REPAYS_START_NANOS);
        }
        ledger.spareCores(advice == Advice.ASK_SOON && progress.elapsedNanos < lastSpared);
        if (advice == Advice.STAY_OUT || (advice == Advice.JOIN && runShards() != Course.SHARED)) {
          return;
        }
        long pause = advice == Advice.ASK_SOON ? 0 : progress.elapsedNanos / PAUSE_DIVISOR;
        if (!ledger.pause(Math.max(pause, Tuning.POLL_FOR_READINESS_NANOS))) {
          return;
        }
      }
    } finally {
      ledger.spareCores(false);
      NativeLambdas.freeShardOffers(offers);
    }
  }

  private Advice askAdvice(LentPipeline whole) {
    Routing routing = side.newRouting();
    if (progress.workers > 0) {
      routing.expectedNanos = progress.nanosPerElement * (double) progress.count;
    }
    Call call = side.newCall();
    int advice =
        NativeLambdas.advise(
            side.site.handle(),
            offers,
            whole.outline,
            whole,
            routing,
            new Outcome(),
            call,
            progress);
    if (nthGpu == 0) {
      side.noteAdvice(Engine.reasonOf(call), routing, call);
    }
    return Advice.values()[advice];
  }

  private Course runShards() {
    while (ledger.describe(progress)) {
      if (progress.workers == 0 && !DeviceMemory.anyLive()) {
        progress.nanosPerElement = side.site.times().nanosPerElement();
      }
      NativeLambdas.orderShard(offers, progress);
      if (progress.shardLength == 0) {
        return onCallingThread ? Course.JVM : Course.SHARED;
      }
      progress.gpus = side.widenTo(progress.gpusWanted);
      Course course = new ShardOffer().run();
      if (course == Course.JVM || course == Course.SHARED) {
        return course;
      }
    }
    return Course.JVM;
  }

  private final class ShardOffer extends Offer {
    private @Nullable LentPipeline loan;

    ShardOffer() {
      super(side.newRouting(), new Outcome(), side.newCall());
    }

    Course run() {
      Shard shard = ledger.takeShard(progress.shardLength, progress.graceNanos);
      if (shard == null) {
        return Course.GPU; // The workers have moved on, and there may be other ranges.
      }
      loan = shard.loan();
      Return how = Return.ON_OFFER;
      try {
        Reason reason = make();
        side.noteShard(reason, call, outcome.ranOnGpu ? shard.loan().outline.count : 0);
        how = returnAfter(reason);
      } finally {
        if (outcome.ranOnGpu) {
          ledger.finishShard(shard, outcome);
        } else {
          ledger.handBack(shard, how);
        }
      }
      if (outcome.ranOnGpu) {
        Watcher.noteGpuStarted();
      } else if (onCallingThread) {
        failure = outcome.failure;
      }
      return outcome.failure != null ? Course.JVM : routing.course();
    }

    private Return returnAfter(Reason reason) {
      if (routing.course() == Course.JVM) {
        return Return.FOR_JVM;
      }
      boolean wasNotTried =
          reason == Reason.DEVICE_MEMORY
              || reason == Reason.HOST_MEMORY
              || reason == Reason.WARMING_UP;
      return wasNotTried ? Return.ON_OFFER : Return.IN_PARTS;
    }

    @Override
    boolean makeOnce() {
      return loan != null
          && NativeLambdas.offerShard(
              side.site.handle(), offers, loan.outline, loan, routing, outcome, call);
    }
  }
}
