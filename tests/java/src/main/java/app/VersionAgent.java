package app;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Shows later agents two classes with a future version, and prints those that keep it. */
public final class VersionAgent implements ClassFileTransformer {
  private static final byte FUTURE = 99;
  private static final int VERSION_BYTE = 7;

  private final boolean isFirst;

  private VersionAgent(boolean isFirst) {
    this.isFirst = isFirst;
  }

  public static void premain(String option, Instrumentation instrumentation) {
    instrumentation.addTransformer(new VersionAgent(true), false);
    // The JVM calls such a transformer after all others.
    instrumentation.addTransformer(new VersionAgent(false), true);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] classFile) {
    if (!"java/util/DualPivotQuicksort".equals(name)
        && !"java/util/stream/IntPipeline".equals(name)) {
      return null;
    }
    if (!isFirst && classFile[VERSION_BYTE] == FUTURE) {
      System.out.println(name);
    }
    classFile[VERSION_BYTE] = isFirst ? FUTURE : (byte) (Runtime.version().feature() + 44);
    return classFile;
  }
}
