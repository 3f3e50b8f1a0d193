package dev.offload.internal.report;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Problem;
import org.jspecify.annotations.Nullable;

/** A call that is to be reported, from its start to its end. Other calls do without one. */
public final class Span implements AutoCloseable {
  /** Where the native library writes this call's details. */
  final Call call;

  final String operation;
  final long count;

  /** Zero unless the call is to be in a profile. */
  final long profileId;

  final @Nullable DecisionEvent event;
  final long startNanos;
  private final @Nullable Profile profile;
  private long nanos;
  private @Nullable String site;

  Span(
      Call call,
      String operation,
      long count,
      @Nullable Profile profile,
      @Nullable DecisionEvent event) {
    this.call = call;
    this.operation = operation;
    this.count = count;
    this.profile = profile;
    this.event = event;
    profileId = profile == null ? 0 : profile.nextId();
    call.clearGpuWork();
    call.profileId = profileId;
    call.profileSite = profileId == 0 ? null : site();
    if (event != null) {
      event.begin();
    }
    startNanos = System.nanoTime();
    if (profile != null) {
      profile.running.add(this);
    }
  }

  void end() {
    nanos = System.nanoTime() - startNanos;
    if (event != null) {
      event.end();
    }
  }

  /** For work that ends in no decision, and so is only in a profile. The trouble may be null. */
  public void endUndecided(@Nullable Problem trouble) {
    end();
    if (profile != null) {
      profile.write(this, trouble == null, "", trouble == null ? "" : trouble.detail());
    }
  }

  /** Comes last, however the call has ended. */
  @Override
  public void close() {
    if (profile != null) {
      profile.running.remove(this);
    }
  }

  long nanos() {
    return nanos;
  }

  /** Outside a profile, only the calling thread may ask, before the call returns. */
  String site() {
    if (site == null) {
      site = CallSite.find();
    }
    return site;
  }
}
