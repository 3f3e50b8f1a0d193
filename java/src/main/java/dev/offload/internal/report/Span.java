package dev.offload.internal.report;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Problem;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call that is to be reported, from its start to its end. Other calls do without one. */
public final class Span implements AutoCloseable {
  /** In a profile: the call that each thread is making. */
  private static final ThreadLocal<@Nullable Span> INNERMOST = new ThreadLocal<>();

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

  /** In a profile: the thread's call that has made this one. */
  private @Nullable Span outer;

  long nestedProfilerNanos;

  /** Set if it is in a profile, and has asked whether it is to be appraised. */
  @Nullable ProfiledSite profiled;

  private @Nullable String site;

  Span(
      Call call,
      String operation,
      long count,
      @Nullable Profile profile,
      @Nullable DecisionEvent event,
      @Nullable Object functionOfSmallCall) {
    this.call = call;
    this.operation = operation;
    this.count = count;
    this.profile = profile;
    this.event = event;
    profileId = profile == null ? 0 : profile.nextId();
    call.clearGpuWork();
    call.profileId = profileId;
    startNanos = System.nanoTime();
    if (profile != null) {
      site = profile.siteOfCaller(functionOfSmallCall);
    }
    call.profileSite = profileId == 0 ? null : site;
    if (profile != null) {
      profile.running.add(this);
      outer = INNERMOST.get();
      INNERMOST.set(this);
      call.profilerNanos = System.nanoTime() - startNanos;
    }
    if (event != null) {
      event.begin();
    }
  }

  /** Asked once, before the call runs. The function tells apart the calls at one line. */
  public boolean isToBeAppraised(@Nullable Object function) {
    try {
      profiled = profile == null ? null : profile.siteOf(this, function);
    } catch (VirtualMachineError e) {
      return false;
    }
    return profiled != null && count > 0 && profiled.beginCall();
  }

  /** The appraiser must change nothing. */
  public void appraise(Supplier<Appraisal> appraiser) {
    long start = System.nanoTime();
    inProfilersTime(
        () -> {
          Appraisal appraisal = appraiser.get();
          if (profile != null && profiled != null) {
            profiled.noteAppraisal(profile.write(appraisal, count), System.nanoTime() - start);
          }
        });
  }

  public void inProfilersTime(Runnable work) {
    long start = System.nanoTime();
    try {
      work.run();
    } catch (VirtualMachineError | LinkageError | RuntimeException e) {
      // The call's work may be done, and must not seem to have failed.
    }
    call.profilerNanos += System.nanoTime() - start;
  }

  /** For a call that was too small to be considered, and so is only in a profile. */
  public void endSmall(Reason reason) {
    end();
    try {
      if (profile != null && profiled != null) {
        profile.writeSmall(this, profiled, reason);
      }
    } catch (VirtualMachineError e) {
      // As above.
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
      INNERMOST.set(outer);
    }
    if (outer != null) {
      outer.nestedProfilerNanos += call.profilerNanos + nestedProfilerNanos;
    }
  }

  long nanos() {
    return nanos;
  }

  /** Without the profiler's time. */
  long ownNanos() {
    return nanos - call.profilerNanos - nestedProfilerNanos;
  }

  /** Outside a profile, only the calling thread may ask, before the call returns. */
  String site() {
    if (site == null) {
      site = CallSite.find();
    }
    return site;
  }
}
