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
      if (anythingEnabled() && Settings.CURRENT.mode(Feature.SORT) != Mode.OFF) {
        hookSorts(instrumentation);
      }
    } finally {
      Log.endPremain();
    }
  }

  /** Leaves {@link Settings} unread, since the application may yet set them for itself. */
  private static boolean anythingEnabled() {
    List<String> warnings = new ArrayList<>();
    PropertyReader reader = new PropertyReader(System.getProperties(), warnings);
    boolean any = !reader.features("enable").isEmpty() || !reader.features("enforce").isEmpty();
    for (String warning : warnings) {
      Log.warn(warning);
    }
    return any;
  }

  private static void hookSorts(Instrumentation instrumentation) {
    try {
      SortPatch.install(instrumentation, Settings.CURRENT.smallestConsidered());
    } catch (UnknownJdkException e) {
      Log.warn(
          "Arrays.sort is not hooked: the agent does not know JDK %s (%s); GpuArrays still works"
              .formatted(Runtime.version(), e.getMessage()));
    } catch (Throwable e) {
      Log.warn("Arrays.sort is not hooked: " + e);
    }
  }
}
