package dev.offload.internal.config;

import java.lang.System.LoggerFinder;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.logging.Logger;

/**
 * Whether the program has settled its logging. Until then a {@link System.Logger} would start
 * java.util.logging, and the program could no longer choose its manager or its configuration.
 */
public final class ProgramLogging {
  private ProgramLogging() {}

  public static boolean isSettled() {
    return ModuleLayer.boot().findModule("java.logging").isEmpty()
        || Jul.hasStarted()
        || isChosen();
  }

  /** Whether even the JDK's own loggers, such as that of JMX, would start it too soon. */
  public static boolean startsEarly() {
    return isConfigured() && !isSettled();
  }

  private static boolean isChosen() {
    try {
      return System.getProperty("java.util.logging.manager") != null
          || (isConfigured() && !Log.isUnderAgent())
          || Finder.IS_INSTALLED;
    } catch (SecurityException e) {
      return false;
    }
  }

  /** A program that knows nothing of Offload may still go on to choose its manager. */
  private static boolean isConfigured() {
    return System.getProperty("java.util.logging.config.file") != null
        || System.getProperty("java.util.logging.config.class") != null;
  }

  /** Looks once. {@code getLoggerFinder()} would start logging if the JDK has used a logger. */
  private static final class Finder {
    static final boolean IS_INSTALLED = isInstalled();

    private static boolean isInstalled() {
      try {
        return ServiceLoader.load(LoggerFinder.class, ClassLoader.getSystemClassLoader())
            .iterator()
            .hasNext();
      } catch (ServiceConfigurationError | SecurityException e) {
        return false;
      }
    }
  }

  /** A class of its own, since it cannot be linked without the module. */
  private static final class Jul {
    /** The manager adopts the global logger as it starts. {@code getGlobal()} would start it. */
    @SuppressWarnings("deprecation")
    static boolean hasStarted() {
      return Logger.global.getParent() != null;
    }
  }
}
