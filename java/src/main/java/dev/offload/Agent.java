package dev.offload;

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;

/**
 * Installs the hooks that the settings ask for. All that runs from here delays the application, so
 * it uses no lambda and no stream.
 */
final class Agent {
  private static boolean started;

  private Agent() {}

  static void start(Instrumentation instrumentation) {
    if (started) {
      return; // Given twice. All copies of the jar share the class path, and so this class.
    }
    started = true;
    Log.beginPremain();
    try {
      if (anythingEnabled()) {
        hook(instrumentation, Feature.SORT, "Arrays.sort is");
        hook(instrumentation, Feature.STREAMS, "parallel streams are");
      }
    } finally {
      Log.endPremain();
    }
  }

  /** Leaves {@link Settings} unread, since the application may yet set them for itself. */
  private static boolean anythingEnabled() {
    List<String> warnings = new ArrayList<>();
    PropertyReader reader = new PropertyReader(System.getProperties(), warnings);
    boolean any =
        !reader.features("enable").isEmpty()
            || !reader.features("enforce").isEmpty()
            || reader.flag("explain");
    for (String warning : warnings) {
      Log.warn(warning);
    }
    return any;
  }

  private static void hook(Instrumentation instrumentation, Feature feature, String subject) {
    if (Settings.CURRENT.mode(feature) == Mode.OFF) {
      return;
    }
    try {
      if (feature == Feature.SORT) {
        SortPatch.install(instrumentation, Settings.CURRENT.smallestConsidered(feature));
      } else {
        StreamPatch.install(instrumentation);
      }
    } catch (UnknownJdkException e) {
      Log.warn(e.warning(subject));
    } catch (Throwable e) {
      Log.warn(subject + " not hooked: " + e);
    }
  }
}
