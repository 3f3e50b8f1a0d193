package dev.offload.internal.report;

import com.google.gson.stream.JsonWriter;
import dev.offload.Reason;
import dev.offload.internal.bridge.Problem;
import java.io.IOException;

/** What a profile keeps of the calls with one function at one line. */
final class ProfiledSite {
  /** The same code may meet other objects later, but looking again must not slow it much. */
  private static final int TIME_BETWEEN_APPRAISALS = 20;

  private final String site;
  private final String operation;

  private long calls;
  private long nextAppraisedCall = 1;
  private long nanosUntilAppraisal;
  private long appraisal;

  // Of the small calls that are yet to be written.
  private Reason reason = Reason.TOO_SMALL;
  private long smallCalls;
  private long fewestElements;
  private long mostElements;
  private long nanos;
  private long busyNanos;
  private long profilerNanos;
  private long lastEnd;

  ProfiledSite(String site, String operation) {
    this.site = site;
    this.operation = operation;
  }

  /** Returns whether the call is to be appraised. */
  synchronized boolean beginCall() {
    boolean isDue = ++calls >= nextAppraisedCall && nanosUntilAppraisal <= 0;
    if (isDue) {
      nextAppraisedCall = 2 * calls;
    }
    return isDue;
  }

  synchronized void noteAppraisal(long id, long nanosTaken) {
    appraisal = id;
    nanosUntilAppraisal = TIME_BETWEEN_APPRAISALS * nanosTaken;
  }

  /** Returns the id of the latest appraisal, or 0. */
  synchronized long endCall(Span span) {
    nanosUntilAppraisal -= span.ownNanos();
    return appraisal;
  }

  synchronized void addSmallCall(Span span, Reason why) {
    long own = span.ownNanos();
    long end = span.startNanos + own;
    endCall(span);
    reason = why;
    fewestElements = smallCalls == 0 ? span.count : Math.min(fewestElements, span.count);
    mostElements = Math.max(mostElements, span.count);
    nanos += own;
    busyNanos += smallCalls == 0 ? own : Math.max(0, Math.min(own, end - lastEnd));
    profilerNanos += span.call.profilerNanos;
    lastEnd = smallCalls++ == 0 || end - lastEnd > 0 ? end : lastEnd;
  }

  synchronized void writeSmallCalls(JsonLines file) {
    if (smallCalls > 0) {
      file.write(this::writeFields);
      smallCalls = mostElements = nanos = busyNanos = profilerNanos = 0;
    }
  }

  private void writeFields(JsonWriter json) throws IOException {
    json.name("small_calls").beginObject();
    json.name("op").value(operation);
    json.name("site").value(site);
    json.name("reason").value(reason.code());
    json.name("detail").value(Problem.of(reason).detail());
    json.name("appraisal").value(appraisal);
    json.name("calls").value(smallCalls);
    json.name("min_n").value(fewestElements);
    json.name("max_n").value(mostElements);
    json.name("ns").value(nanos);
    json.name("busy_ns").value(busyNanos);
    json.name("profiler_ns").value(profilerNanos);
    json.endObject();
  }
}
