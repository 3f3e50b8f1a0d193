package dev.offload.internal.config;

import dev.offload.Reason;
import dev.offload.internal.report.Jmx;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code gpu.*} system properties, read once. */
public final class Settings {
  public static final Settings CURRENT = fromSystemProperties();

  private final Set<Feature> enabled;
  private final Set<Feature> enforced;
  private final Set<Feature> required;
  private final Set<Feature> disabled;

  /** Whether every call that reaches the size floor is to wait for the GPU. */
  private final boolean verifiesAll;

  /** In elements; negative if absent. */
  public final long threshold;

  /** In bytes; negative if absent. */
  public final long memory;

  /** In bytes; negative if absent. */
  public final long pinned;

  public final Set<Kept> keep;
  public final int threads;
  public final boolean verbose;
  public final boolean explain;
  public final boolean verify;
  final boolean jmx;
  public final @Nullable String trace;
  public final @Nullable String library;

  /** The kernel cache's folder; empty for none, and null for the default. */
  public final @Nullable String cache;

  /** The folder that {@code offload profile} has named. */
  public final @Nullable String profile;

  public final boolean profileCounters;
  public final boolean enabledByProfiler;

  /** A setting that makes no sense is ignored, and explained in {@code warnings}. */
  Settings(Properties properties, List<String> warnings) {
    PropertyReader reader = new PropertyReader(properties, warnings);
    enabledByProfiler = reader.enabledByProfiler();
    enabled = enabledByProfiler ? EnumSet.allOf(Feature.class) : reader.features("enable");
    enforced = reader.features("enforce");
    required = reader.features("require");
    disabled = reader.features("disable");
    threshold = reader.count("threshold", 0);
    memory = reader.size("memory");
    pinned = reader.size("pinned");
    keep = reader.kept("keep");
    long threadCap = reader.count("threads", 1);
    threads = (int) (threadCap < 0 ? Integer.MAX_VALUE : Math.min(threadCap, Integer.MAX_VALUE));
    verbose = reader.flag("verbose");
    explain = reader.flag("explain");
    verify = !explain && reader.flag("verify");
    if (explain && reader.flag("verify")) {
      warnings.add("gpu.verify is ignored, since gpu.explain runs no kernel");
    }
    verifiesAll = verify && !reader.namesFeatures();
    jmx = reader.flag("jmx");
    trace = reader.path("trace");
    library = reader.path("library");
    cache = reader.folderOrOff("cache");
    profile = reader.path(PropertyReader.PROFILE);
    profileCounters = reader.flag(PropertyReader.PROFILE + ".counters", true);
  }

  private static Settings fromSystemProperties() {
    List<String> warnings = new ArrayList<>();
    Properties properties = new Properties();
    try {
      properties = System.getProperties();
    } catch (SecurityException e) {
      warnings.add("the GPU is off, since its settings cannot be read: " + e.getMessage());
    }
    Settings settings = new Settings(properties, warnings);
    for (String warning : warnings) {
      Log.warn(warning);
    }
    if (settings.jmx) {
      Jmx.registerLater();
    }
    return settings;
  }

  /**
   * Read as the native library loads, so that a program under the agent can still choose its GPU.
   * The library checks the value, since only it knows the cards.
   */
  public static @Nullable String devices() {
    try {
      return System.getProperty("gpu.devices");
    } catch (SecurityException e) {
      return "none";
    }
  }

  public Mode mode(Feature feature) {
    if (disabled.contains(feature)) {
      return Mode.OFF;
    } else if (enforced.contains(feature) || verifiesAll || (requires(feature) && !explain)) {
      return Mode.ENFORCED;
    }
    boolean explained = explain && feature != Feature.SORT;
    return explained || enabled.contains(feature) || requires(feature) ? Mode.ENABLED : Mode.OFF;
  }

  public boolean requires(Feature feature) {
    return required.contains(feature) && !disabled.contains(feature);
  }

  public boolean disabled(Feature feature) {
    return disabled.contains(feature);
  }

  public boolean anyFeatureOn() {
    for (Feature feature : Feature.values()) {
      if (mode(feature) != Mode.OFF) {
        return true;
      }
    }
    return false;
  }

  /** Whether every decision goes to the log, the trace or a profile. */
  public boolean reports() {
    return verbose || trace != null || profile != null;
  }

  /** Smaller calls are neither considered for the GPU nor reported. */
  public int smallestConsidered(Feature feature) {
    if (enforced.contains(feature) && !disabled.contains(feature)) {
      return 1;
    }
    return threshold < 0
        ? Tuning.SMALLEST_CANDIDATE
        : (int) Math.max(1, Math.min(threshold, Tuning.SMALLEST_CANDIDATE));
  }

  public Reason whyNotConsidered(Feature feature) {
    if (mode(feature) == Mode.OFF) {
      return Reason.DISABLED;
    }
    return threshold > 0 ? Reason.BELOW_THRESHOLD : Reason.TOO_SMALL;
  }

  public boolean usesCostModel(Feature feature) {
    return mode(feature) == Mode.ENABLED && threshold < 0;
  }
}
