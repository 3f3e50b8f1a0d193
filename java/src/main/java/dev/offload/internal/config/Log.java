package dev.offload.internal.config;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;

/** Offload's messages. They go to standard error until the program has settled its logging. */
public final class Log {
  private static final String PREFIX = "offload: ";

  /** The settings are read again later, and their warnings are due only once. */
  private static final Set<String> givenInPremain = new HashSet<>();

  private static boolean inPremain;
  private static volatile boolean underAgent;

  private Log() {}

  /**
   * Sends warnings to standard error for now. Before {@code main}, even a manager that is named may
   * not be ready to load.
   */
  public static synchronized void beginPremain() {
    inPremain = true;
    underAgent = true;
  }

  public static synchronized void endPremain() {
    inPremain = false;
  }

  /** Whether the program may know nothing of Offload. */
  public static boolean isUnderAgent() {
    return underAgent;
  }

  public static void warn(String message) {
    if (!warnInPremain(message)) {
      log(Level.WARNING, message);
    }
  }

  /** For when the logger may be what failed, or starting it could break it for the application. */
  public static void warnWithoutLogger(String message) {
    System.err.println(PREFIX + message);
  }

  public static void info(String message) {
    log(Level.INFO, message);
  }

  private static void log(Level level, String message) {
    if (ProgramLogging.isSettled()) {
      Lazy.LOGGER.log(level, PREFIX + message);
    } else {
      warnWithoutLogger(message);
    }
  }

  /** Returns whether the warning has been given that way, now or earlier. */
  private static synchronized boolean warnInPremain(String message) {
    if (inPremain && givenInPremain.add(message)) {
      warnWithoutLogger(message);
    }
    return givenInPremain.contains(message);
  }

  private static final class Lazy {
    static final Logger LOGGER = System.getLogger("dev.offload");
  }
}
