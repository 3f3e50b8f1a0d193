package dev.offload;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** A change to one class of java.base, which is made whole or not at all. */
abstract class JdkPatch implements ClassFileTransformer {
  /** Matching signatures do not prove that a later JDK means the same by them. */
  private static final int NEWEST_KNOWN_JDK = 25;

  private final String internalName;
  private volatile boolean patched;
  private volatile @Nullable Throwable failure;

  JdkPatch(String internalName) {
    this.internalName = internalName;
  }

  abstract byte[] patch(byte[] classFile) throws UnknownJdkException;

  static void checkVersion(int jdk) throws UnknownJdkException {
    if (jdk > NEWEST_KNOWN_JDK) {
      throw new UnknownJdkException("the newest that it knows is " + NEWEST_KNOWN_JDK);
    }
  }

  /** Loads or reloads the class with the change. If this throws, the class is as it was. */
  final void apply(Instrumentation instrumentation) throws Throwable {
    // What an ordinary transformer did outlasts other agents' retransformations. So it can be
    // removed at once, and the JVM need not show it every class that loads.
    Class<?> target;
    instrumentation.addTransformer(this, false);
    try {
      target = Class.forName(internalName.replace('/', '.'), false, null);
    } catch (ClassNotFoundException e) {
      throw new UnknownJdkException("it has no " + e.getMessage());
    } finally {
      instrumentation.removeTransformer(this);
    }
    if (!patched && failure == null) {
      retransform(instrumentation, target);
    }
    Throwable cause = failure;
    if (cause != null) {
      throw cause;
    } else if (!patched) {
      throw new UnknownJdkException("it does not show " + target.getName() + " to agents");
    }
  }

  /** For a class that was loaded already. Each retransformation starts anew, so this one stays. */
  private void retransform(Instrumentation instrumentation, Class<?> target) {
    instrumentation.addTransformer(this, true);
    try {
      instrumentation.retransformClasses(target);
    } catch (Throwable e) {
      failure = e;
    }
    if (failure != null) {
      instrumentation.removeTransformer(this);
    }
  }

  @Override
  public final byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (loader != null || !internalName.equals(name)) {
      return null;
    }
    try {
      byte[] changed = patch(classFile);
      patched = true;
      return changed;
    } catch (Throwable e) {
      failure = e; // The JVM would drop it in silence.
      return null;
    }
  }
}
