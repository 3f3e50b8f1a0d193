package dev.offload;

import org.jspecify.annotations.Nullable;

/** A call that is to be reported, from its start to its end. Other calls do without one. */
final class Span {
  /** Where the native library writes this call's details. */
  final Call call;

  /** Zero unless the call is to be in a profile. */
  final long profileId;

  final @Nullable DecisionEvent event;
  final long startNanos;
  private long nanos;
  private @Nullable String site;

  Span(Call call, @Nullable Profile profile, @Nullable DecisionEvent event) {
    this.call = call;
    this.event = event;
    profileId = profile == null ? 0 : profile.nextId();
    call.clearGpuWork();
    call.profileId = profileId;
    call.profileSite = profileId == 0 ? null : site();
    if (event != null) {
      event.begin();
    }
    startNanos = System.nanoTime();
  }

  void end() {
    nanos = System.nanoTime() - startNanos;
    if (event != null) {
      event.end();
    }
  }

  long nanos() {
    return nanos;
  }

  /** Only the calling thread may ask, before the call returns. */
  String site() {
    if (site == null) {
      site = CallSite.find();
    }
    return site;
  }
}
