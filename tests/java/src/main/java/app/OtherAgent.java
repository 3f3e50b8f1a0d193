package app;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;

/** Another agent. With the option "early" it sorts in premain; as a transformer, on every class. */
public final class OtherAgent implements ClassFileTransformer {
  public static Instrumentation instrumentation;

  public static void premain(String option, Instrumentation given) {
    instrumentation = given;
    if ("early".equals(option)) {
      Arrays.sort(new int[] {2, 1});
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] classFile) {
    Arrays.sort(new int[] {2, 1});
    return classFile;
  }
}
