package dev.offload.internal.report;

import dev.offload.internal.config.Log;
import jdk.jfr.FlightRecorder;

/**
 * Says whether Flight Recorder wants decisions. Loading {@link DecisionEvent} would start much of
 * JFR, which takes hundreds of milliseconds, so that waits until someone else has started it.
 */
public final class Jfr {
  private static final boolean PRESENT = isPresent();

  private static volatile boolean eventLoaded;
  private static volatile boolean failed;

  private Jfr() {}

  public static boolean recording() {
    return PRESENT && FlightRecorder.isInitialized() && eventIsEnabled();
  }

  private static boolean isPresent() {
    try {
      boolean unused = FlightRecorder.isInitialized();
      return true;
    } catch (LinkageError noModule) {
      return false;
    }
  }

  private static boolean eventIsEnabled() {
    try {
      if (failed || (!eventLoaded && inTransformer())) {
        return false;
      }
      boolean enabled = DecisionEvent.isWanted();
      if (!eventLoaded) {
        eventLoaded = true;
      }
      return enabled;
    } catch (VirtualMachineError passing) {
      return false;
    } catch (LinkageError | RuntimeException e) {
      failed = true;
      Log.warn("decisions are left out of JFR's recordings: " + e);
      return false;
    }
  }

  /** Another agent may sort while it is shown a class that the event needs. */
  private static boolean inTransformer() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().startsWith("sun.instrument.")) {
        return true;
      }
    }
    return false;
  }
}
