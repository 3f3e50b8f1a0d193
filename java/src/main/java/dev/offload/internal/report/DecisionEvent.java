package dev.offload.internal.report;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Verdict;
import java.util.Objects;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** A decision in Flight Recorder. Only {@link Jfr#recording()} may be the first to touch this. */
@Name("dev.offload.Decision")
@Label("GPU Decision")
@Category("Offload")
@Description("A call that might run on a GPU: where it ran, and why")
@StackTrace(false)
final class DecisionEvent extends Event {
  private static final EventType TYPE = EventType.getEventType(DecisionEvent.class);

  /** JFR's tools show the least value of a type as N/A. */
  private static final long ABSENT = Long.MIN_VALUE;

  @Label("Operation")
  @Nullable String operation;

  @Label("Elements")
  long elements;

  @Label("Call Site")
  @Description("The first caller outside the JDK and Offload")
  @Nullable String site;

  @Label("Side")
  @Description("Where the call ran: gpu or cpu")
  @Nullable String side;

  @Label("Reason")
  @Nullable String reason;

  @Label("Detail")
  @Nullable String detail;

  @Label("Expected on the GPU")
  @Timespan
  long gpuEstimate = ABSENT;

  @Label("Expected on the JVM")
  @Timespan
  long cpuEstimate = ABSENT;

  @Label("Upload")
  @Timespan
  long upload = ABSENT;

  @Label("Kernel")
  @Timespan
  long kernel = ABSENT;

  @Label("Download")
  @Timespan
  long download = ABSENT;

  @Label("Bytes Uploaded")
  @DataAmount
  long bytesUploaded;

  @Label("Bytes Downloaded")
  @DataAmount
  long bytesDownloaded;

  @Label("Bytes Saved")
  @DataAmount
  long bytesSaved;

  @Label("Device")
  @Description("The GPU's index among those that are visible")
  int device = Integer.MIN_VALUE;

  static boolean isWanted() {
    return TYPE.isEnabled();
  }

  /** Commits the thread's last decision, unless it was quicker than the recording's threshold. */
  void report(Span span, Call thread) {
    if (!shouldCommit()) {
      return;
    }
    Verdict verdict = Objects.requireNonNull(thread.verdict());
    operation = verdict.operation();
    elements = verdict.elements();
    site = span.site();
    side = verdict.side();
    reason = verdict.reason().code();
    detail = verdict.detail();

    Call call = span.call;
    if (call.estimated()) {
      gpuEstimate = nanos(call.gpuEstimateMs);
      cpuEstimate = nanos(call.cpuEstimateMs);
    }
    boolean timed = verdict.ranOnGpu() || call.uploadStartNanos != 0;
    if (timed) {
      upload = nanos(call.uploadMs);
      kernel = nanos(call.kernelMs);
      download = nanos(call.downloadMs);
    }
    if (timed || call.bytesUp != 0) {
      device = call.device;
    }
    bytesUploaded = call.bytesUp;
    bytesDownloaded = call.bytesDown;
    bytesSaved = call.bytesSaved;
    commit();
  }

  private static long nanos(double millis) {
    return Math.round(millis * 1e6);
  }
}
