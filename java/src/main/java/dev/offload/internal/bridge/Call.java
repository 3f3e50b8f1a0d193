package dev.offload.internal.bridge;

import dev.offload.Reason;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A thread's current or last call. It is reused, so that a plain sort allocates nothing. */
public final class Call {
  private static final ThreadLocal<@Nullable Call> OF_THREAD = new ThreadLocal<>();
  private static final int UNDECIDED = -1;

  private final CallCounts counts = CallCounts.ofThisThread();
  // What the sorts keep between calls. It lies here to spare them a second thread-local.
  public @Nullable Object streak;
  public @Nullable Job spareSort;

  /** The stream hook's, once the thread has offered a call whose results might stay. */
  public @Nullable Object deferral;

  private long elements;

  // Ordinals, since storing a reference would add the collector's barrier to every call.
  private int operation;
  private int reason = UNDECIDED;

  /** While this is set, the agent's hooks leave the thread's sorts and streams to the JDK. */
  public boolean inProgress;

  /** A stream that has had its decision, and whose terminal the JDK is to run. */
  public @Nullable Object decidedStream;

  // Under a profile, the native library reads these: the id is 0 for a call with no record.
  public long profileId;
  public @Nullable String profileSite;

  /** What the JDK has done after the GPU. */
  public @Nullable String split;

  // The native library writes these.
  int nativeReason;
  public @Nullable String problem;
  public @Nullable String remark;
  public double cpuEstimateMs;
  public double gpuEstimateMs;
  public int device;
  int pieces;
  public double uploadMs;
  public double kernelMs;
  public double downloadMs;
  public long uploadStartNanos;

  // Of a call in shards: those that ended on a GPU, their elements, and a bit for each GPU.
  private int shards;
  private long elementsInShards;
  private long devicesOfShards;

  // It adds to these, whether or not the call then ends on the GPU.
  public long bytesUp;
  public long bytesDown;
  public long bytesSaved;
  public long profilerNanos;

  public static Call ofThisThread() {
    Call call = OF_THREAD.get();
    if (call == null) {
      call = new Call();
      OF_THREAD.set(call);
    }
    return call;
  }

  public static boolean isOnGpu(Reason reason) {
    return reason == Reason.FASTER || reason == Reason.ENFORCED || reason == Reason.ABOVE_THRESHOLD;
  }

  /** Records a call that goes to the JVM without being considered. */
  public void pass(Operation operation, long elements, Reason reason) {
    begin();
    end(operation, elements, reason);
  }

  /** Records a call that goes to the JVM for the same cause as an earlier one. */
  public void repeat(Operation operation, long elements, Reason reason, @Nullable Call cause) {
    begin();
    if (cause != null) {
      copyCause(cause);
    }
    end(operation, elements, reason);
  }

  public void begin() {
    reason = UNDECIDED;
    if (problem != null) {
      problem = null;
    }
    if (split != null) {
      split = null;
    }
    cpuEstimateMs = 0;
    shards = 0;
  }

  /** Apart from {@link #begin}, since most calls reach neither the native library nor a report. */
  public void clearGpuWork() {
    remark = null;
    device = pieces = 0;
    uploadMs = kernelMs = downloadMs = 0;
    uploadStartNanos = bytesUp = bytesDown = bytesSaved = profilerNanos = 0;
  }

  /** Makes no new decision. */
  public void copyDecision(Call other) {
    copyDetails(other);
    split = other.split;
    operation = other.operation;
    elements = other.elements;
    reason = other.reason;
  }

  public void copyDetails(Call other) {
    problem = other.problem;
    remark = other.remark;
    cpuEstimateMs = other.cpuEstimateMs;
    gpuEstimateMs = other.gpuEstimateMs;
    device = other.device;
    pieces = other.pieces;
    uploadMs = other.uploadMs;
    kernelMs = other.kernelMs;
    downloadMs = other.downloadMs;
    shards = other.shards;
    elementsInShards = other.elementsInShards;
    devicesOfShards = other.devicesOfShards;
  }

  /** Adds the work of one offer for a call in shards. {@code elements} is 0 unless it succeeded. */
  public void addShard(Call shard, long elements) {
    bytesUp += shard.bytesUp;
    bytesDown += shard.bytesDown;
    profilerNanos += shard.profilerNanos;
    if (elements == 0) {
      return;
    }
    if (shards++ == 0) {
      device = shard.device;
      elementsInShards = devicesOfShards = pieces = 0;
    }
    if (uploadStartNanos == 0) {
      uploadStartNanos = shard.uploadStartNanos;
    }
    elementsInShards += elements;
    devicesOfShards |= 1L << shard.device;
    remark = shard.remark;
    uploadMs += shard.uploadMs;
    kernelMs += shard.kernelMs;
    downloadMs += shard.downloadMs;
  }

  /** Takes over why the JVM ran some or all of a call. */
  public void copyCause(Call other) {
    problem = other.problem;
    if (other.estimated()) {
      cpuEstimateMs = other.cpuEstimateMs;
      gpuEstimateMs = other.gpuEstimateMs;
    }
  }

  public void end(Operation operation, long elements, Reason reason) {
    this.operation = operation.ordinal();
    this.elements = elements;
    this.reason = reason.ordinal();
    counts.add(reason);
  }

  public boolean estimated() {
    return cpuEstimateMs > 0;
  }

  /** Null while the call is undecided. */
  public @Nullable Verdict verdict() {
    if (reason == UNDECIDED) {
      return null;
    }
    Reason decided = Reason.values()[reason];
    String label = Operation.values()[operation].label;
    return new Verdict(label, elements, elementsOnGpu(decided), decided, detail(decided));
  }

  private long elementsOnGpu(Reason reason) {
    return !isOnGpu(reason) ? 0 : shards > 0 ? elementsInShards : elements;
  }

  private String shares() {
    int gpus = Long.bitCount(devicesOfShards);
    long onJvm = elements - elementsInShards;
    return String.format(
            Locale.ROOT,
            "; %s ran %d elements (%.1f%%) in %d %s, and left %d to the JVM",
            gpus > 1 ? gpus + " GPUs" : "the GPU",
            elementsInShards,
            100.0 * (double) elementsInShards / (double) elements,
            shards,
            shards > 1 ? "shards" : "shard",
            onJvm)
        + (problem != null && onJvm > 0 ? "; in a shard that went back, " + problem : "");
  }

  public String detail(Reason reason) {
    if (problem != null && shards == 0) {
      return problem;
    }
    String summary = Summaries.of(reason);
    if (isOnGpu(reason)) {
      summary +=
          (shards > 0 ? shares() : "")
              + (remark != null ? "; " + remark : "")
              + (split != null ? "; " + split : "")
              + (device > 0 ? "; on device " + device : "")
              + (pieces > 1 ? "; in " + pieces + " pieces" : "")
              + String.format(
                  Locale.ROOT,
                  "; upload %.3f ms, kernel %.3f ms, download %.3f ms",
                  uploadMs,
                  kernelMs,
                  downloadMs);
    }
    // What was expected of a call in shards dates from before any of them.
    if (!estimated() || shards > 0) {
      return summary;
    }
    return String.format(
        Locale.ROOT,
        "%s; expected %.3f ms on the GPU and %.3f ms on the JVM",
        summary,
        gpuEstimateMs,
        cpuEstimateMs);
  }
}
