package dev.offload.internal.agent;

import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.PropertyReader;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.config.UnknownJdkException;
import dev.offload.internal.report.Profile;
import dev.offload.internal.sort.TopKHook;
import dev.offload.internal.stream.Preloader;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;

/**
 * Installs the hooks that the settings ask for. All that runs from here delays the application, so
 * it uses no lambda and no stream.
 */
public final class Agent {
  private static volatile boolean started;

  private Agent() {}

  public static void start(Instrumentation instrumentation) {
    if (started) {
      return; // Given twice. All copies of the jar share the class path, and so this class.
    }
    started = true;
    Log.beginPremain();
    try {
      hookWhatIsEnabled(instrumentation);
    } finally {
      Log.endPremain();
    }
  }

  /** Leaves {@link Settings} unread if it can, since the application may yet set them itself. */
  private static void hookWhatIsEnabled(Instrumentation instrumentation) {
    List<String> warnings = new ArrayList<>();
    PropertyReader reader = new PropertyReader(System.getProperties(), warnings);
    boolean byProfiler = reader.enabledByProfiler();
    boolean needsSettings =
        reader.turnsAnythingOn()
            || (byProfiler
                && (!reader.features("disable").isEmpty() || reader.count("threshold", 0) >= 0));
    for (String warning : warnings) {
      Log.warn(warning);
    }
    if (needsSettings && Settings.CURRENT.mode(Feature.STREAMS) != Mode.OFF) {
      Preloader.start();
    }
    for (Feature feature : new Feature[] {Feature.SORT, Feature.STREAMS}) {
      if (needsSettings && Settings.CURRENT.mode(feature) != Mode.OFF) {
        hook(instrumentation, feature, Settings.CURRENT.smallestConsidered(feature));
      } else if (!needsSettings && byProfiler) {
        hook(instrumentation, feature, Tuning.SMALLEST_CANDIDATE);
      }
    }
    if (needsSettings ? Settings.CURRENT.mode(Feature.SORT) != Mode.OFF : byProfiler) {
      hookTopK(instrumentation);
    }
    if (reader.path(PropertyReader.PROFILE) != null) {
      Profile unused = Profile.CURRENT; // A program with no call has a profile too.
    }
    if (!needsSettings && !byProfiler && !hasAnySetting()) {
      Log.warn(
          "the agent is loaded, but offloads nothing; add -Dgpu.enable=all to turn it on, or"
              + " -Dgpu.disable=all to silence this");
    }
  }

  /** A misspelt one has had a warning of its own. */
  private static boolean hasAnySetting() {
    for (String name : System.getProperties().stringPropertyNames()) {
      for (String prefix : List.of("gpu.", "com.ibm.gpu.", PropertyReader.PROFILE)) {
        if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
          return true;
        }
      }
    }
    return false;
  }

  private static void hook(Instrumentation instrumentation, Feature feature, int smallest) {
    try {
      if (feature == Feature.SORT) {
        SortPatch.install(instrumentation, smallest);
      } else {
        StreamPatch.install(instrumentation);
      }
    } catch (Throwable e) {
      warnNotHooked(feature == Feature.SORT ? "Arrays.sort is" : "parallel streams are", e);
    }
  }

  private static void hookTopK(Instrumentation instrumentation) {
    try {
      TopKPatch.install(instrumentation);
    } catch (Throwable e) {
      warnNotHooked(TopKHook.SUBJECT, e);
    }
  }

  static void warnNotHooked(String subject, Throwable cause) {
    Log.warn(
        cause instanceof UnknownJdkException unknown
            ? unknown.warning(subject)
            : subject + " not hooked: " + cause);
  }
}
