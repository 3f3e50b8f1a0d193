package dev.offload.internal.config;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads properties as people type them, and words a warning for each that it must ignore. Names are
 * given without their prefix, but for the profiler's.
 */
public final class PropertyReader {
  public static final String PROFILE = "offload.profile";
  public static final String GARBLED_CURE = "a name that the locale can spell; set LC_ALL=C.UTF-8";

  private static final String PREFIX = "gpu.";
  private static final String IBM_PREFIX = "com.ibm.gpu.";
  private static final List<String> NAMES =
      List.of(
          "enable",
          "enforce",
          "require",
          "disable",
          "devices",
          "threshold",
          "memory",
          "pinned",
          "keep",
          "threads",
          "verbose",
          "trace",
          "explain",
          "verify",
          "jmx",
          "library",
          "cache");
  private static final List<String> IBM_NAMES = List.of("enable", "enforce", "disable", "verbose");
  private static final List<String> YES =
      List.of("", "true", "on", "yes", "1", "enable", "enabled");
  private static final List<String> NO =
      List.of("false", "off", "no", "0", "disable", "disabled", "none");

  private final Properties properties;
  private final List<String> warnings;

  public PropertyReader(Properties properties, List<String> warnings) {
    this.properties = properties;
    this.warnings = warnings;
    for (String key : new TreeSet<>(properties.stringPropertyNames())) {
      if (key.regionMatches(true, 0, PREFIX, 0, PREFIX.length())
          && !(key.startsWith(PREFIX) && NAMES.contains(key.substring(PREFIX.length())))) {
        warnings.add(
            "unknown property %s is ignored; the valid ones are gpu.%s"
                .formatted(key, String.join(", gpu.", NAMES)));
      }
    }
  }

  public Set<Feature> features(String name) {
    Set<Feature> features = EnumSet.noneOf(Feature.class);
    String text = normalised(name);
    if (text == null) {
      return features;
    }
    List<String> unknown = new ArrayList<>();
    for (String word : text.split(",", -1)) {
      if (text.isEmpty() || word.equals("all")) {
        features.addAll(EnumSet.allOf(Feature.class));
      } else if (!word.isEmpty()) {
        try {
          features.add(Feature.valueOf(word.toUpperCase(Locale.ROOT)));
        } catch (IllegalArgumentException e) {
          unknown.add(word);
        }
      }
    }
    if (!unknown.isEmpty() || features.isEmpty()) {
      String ignored = features.isEmpty() ? raw(name) : String.join(",", unknown);
      reject(name, ignored, "a comma list of sort, elementwise, streams, all");
    }
    return features;
  }

  Set<Kept> kept(String name) {
    String text = normalised(name);
    Set<Kept> kept = EnumSet.allOf(Kept.class);
    if (text == null || YES.contains(text) || text.equals("all")) {
      return kept;
    }
    List<String> words = List.of(text.split(",", -1));
    if (!NO.contains(text) && !List.of("inputs", "results").containsAll(words)) {
      reject(name, raw(name), "all, inputs, results or off");
      return kept;
    }
    for (Kept one : Kept.values()) {
      if (!words.contains(one.name().toLowerCase(Locale.ROOT))) {
        kept.remove(one);
      }
    }
    return kept;
  }

  /** Whether the profiler stands in for a {@code gpu.enable} that the program lacks. */
  public boolean enabledByProfiler() {
    return flag(PROFILE + ".enable") && !namesFeatures();
  }

  boolean namesFeatures() {
    return raw("enable") != null || raw("enforce") != null || raw("require") != null;
  }

  /** Whether some setting would have calls offered to a GPU, or explained. */
  public boolean turnsAnythingOn() {
    return !features("enable").isEmpty()
        || !features("enforce").isEmpty()
        || !features("require").isEmpty()
        || flag("explain")
        || flag("verify");
  }

  public boolean flag(String name) {
    return flag(name, false);
  }

  boolean flag(String name, boolean byDefault) {
    String text = normalised(name);
    if (text == null) {
      return byDefault;
    } else if (NO.contains(text)) {
      return false;
    } else if (YES.contains(text)) {
      return true;
    }
    reject(name, raw(name), "true or false");
    return byDefault;
  }

  /** Negative if absent. */
  public long count(String name, long least) {
    String text = normalised(name);
    if (text == null) {
      return -1;
    }
    // Commas only in groups of three: "1,5" may be a decimal.
    if (text.matches("[\\d_]*\\d|\\d{1,3}(,\\d{3})+|\\d+(\\.\\d+)?e\\d{1,2}")) {
      BigDecimal number = new BigDecimal(text.replace("_", "").replace(",", ""));
      if (number.stripTrailingZeros().scale() <= 0 && saturated(number) >= least) {
        return saturated(number);
      }
    }
    reject(name, raw(name), "a whole number, at least " + least);
    return -1;
  }

  /** In bytes; negative if absent. */
  long size(String name) {
    String text = normalised(name);
    if (text == null) {
      return -1;
    }
    Matcher size = Pattern.compile("(\\d+(?:\\.\\d+)?)(?:([kmgt])i?)?b?").matcher(text);
    if (!size.matches()) {
      reject(name, raw(name), "a size such as 512m or 4g");
      return -1;
    }
    int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
    return saturated(new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1024).pow(power)));
  }

  /** Null if absent or off. A shell leaves the ~ of -Dname=~/file alone. */
  public @Nullable String path(String name) {
    String path = isOff(name) ? null : path(name, "the path of a file");
    return path != null && path.startsWith("~/") ? home() + path.substring(1) : path;
  }

  private String home() {
    String usersOwn = properties.getProperty("user.home", "~");
    try {
      String shells = System.getenv("HOME");
      return shells != null && shells.startsWith("/") ? shells : usersOwn;
    } catch (SecurityException e) {
      return usersOwn;
    }
  }

  private boolean isOff(String name) {
    String text = normalised(name);
    return text != null && NO.contains(text);
  }

  /** A word for on is a mistake, and not the name of a file to be made. */
  private @Nullable String path(String name, String expected) {
    String text = raw(name);
    if (text == null) {
      return null;
    } else if (YES.contains(normalised(name))) {
      reject(name, text, expected);
      return null;
    } else if (isGarbled(text)) {
      reject(name, text, GARBLED_CURE);
      return null;
    }
    return text.strip();
  }

  /** The JVM has replaced the letters that its locale lacks, as in a container that sets none. */
  public static boolean isGarbled(String path) {
    return path.indexOf('\uFFFD') >= 0;
  }

  /** Empty for off. The native library expands a leading ~. */
  @Nullable String folderOrOff(String name) {
    return isOff(name) ? "" : path(name, "the path of a folder, or off");
  }

  private static long saturated(BigDecimal number) {
    return number.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
  }

  /** The key under which the setting was given: ours, or failing that IBM's. */
  private String key(String name) {
    if (name.startsWith(PROFILE)) {
      return name;
    }
    boolean aliased = IBM_NAMES.contains(name) && properties.getProperty(PREFIX + name) == null;
    return (aliased ? IBM_PREFIX : PREFIX) + name;
  }

  private @Nullable String raw(String name) {
    return properties.getProperty(key(name));
  }

  private @Nullable String normalised(String name) {
    String text = raw(name);
    return text == null ? null : text.strip().replace(" ", "").toLowerCase(Locale.ROOT);
  }

  private void reject(String name, @Nullable String value, String expected) {
    warnings.add("%s: \"%s\" is ignored; expected %s".formatted(key(name), value, expected));
  }
}
