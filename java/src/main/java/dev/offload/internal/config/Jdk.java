package dev.offload.internal.config;

/** How far this JDK is trusted. native/jvm/new_jdk.cpp reads these too. */
public final class Jdk {
  /** Matching signatures do not prove that a later JDK means the same by them. */
  private static final int NEWEST_KNOWN = 25;

  static final int FEATURE = Runtime.version().feature();
  static final boolean IS_NEW = FEATURE > NEWEST_KNOWN;

  /** Whether each feature must pass its {@link SelfTest} before it is used. */
  public static final boolean NEEDS_SELF_TESTS = IS_NEW || areAskedFor();

  private Jdk() {}

  private static boolean areAskedFor() {
    try {
      return Boolean.getBoolean("offload.selftest");
    } catch (SecurityException e) {
      return false;
    }
  }
}
