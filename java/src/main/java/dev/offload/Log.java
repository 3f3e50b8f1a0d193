package dev.offload;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** A class of its own, so that logging starts up only if there is something to say. */
final class Log {
  private static final Logger LOGGER = System.getLogger("dev.offload");

  private Log() {}

  static void warn(String message) {
    LOGGER.log(Level.WARNING, "offload: " + message);
  }

  static void info(String message) {
    LOGGER.log(Level.INFO, "offload: " + message);
  }
}
