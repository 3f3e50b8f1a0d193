package dev.offload;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A thread's current or last call. It is reused, so that deciding allocates nothing. */
final class Call {
  private static final ThreadLocal<@Nullable Call> OF_THREAD = new ThreadLocal<>();
  private static final int UNDECIDED = -1;

  private final CallCounts counts = CallCounts.ofThisThread();
  private int elements;

  /** An ordinal, since storing a reference would add the collector's barrier to every call. */
  private int reason = UNDECIDED;

  boolean sorted;

  // The native library writes these four.
  int nativeReason;
  @Nullable String problem;
  double cpuEstimateMs;
  double gpuEstimateMs;

  static Call ofThisThread() {
    Call call = OF_THREAD.get();
    if (call == null) {
      call = new Call();
      OF_THREAD.set(call);
    }
    return call;
  }

  void begin(int elements) {
    this.elements = elements;
    reason = UNDECIDED;
    sorted = false;
    if (problem != null) {
      problem = null;
    }
    cpuEstimateMs = 0;
  }

  void end(Reason reason) {
    this.reason = reason.ordinal();
    counts.add(reason);
  }

  boolean estimated() {
    return cpuEstimateMs > 0;
  }

  Optional<Decision> decision() {
    if (reason == UNDECIDED) {
      return Optional.empty();
    }
    Reason decided = Reason.values()[reason];
    return Optional.of(new Decision("sort", elements, decided, detail(decided)));
  }

  String detail(Reason reason) {
    if (problem != null) {
      return problem;
    } else if (!estimated()) {
      return reason.summary;
    }
    return String.format(
        Locale.ROOT,
        "%s; expected %.3f ms on the GPU and %.3f ms on the JVM",
        reason.summary,
        gpuEstimateMs,
        cpuEstimateMs);
  }
}
