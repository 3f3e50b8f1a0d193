package dev.offload.internal.agent;

import dev.offload.internal.config.UnknownJdkException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Changes some methods of one class of java.base: all of them, or none. */
abstract class JdkPatch implements ClassFileTransformer {
  /** Where a class file has the low byte of its major version. */
  private static final int VERSION_BYTE = 7;

  final String internalName;
  private final List<String> entries;
  private volatile boolean patched;
  private volatile @Nullable Throwable failure;

  /** Each entry is a method's name and descriptor. */
  JdkPatch(String internalName, List<String> entries) {
    this.internalName = internalName;
    this.entries = entries;
  }

  abstract boolean isEntryAccess(int access);

  /**
   * Returns what writes an entry to {@code method}, with the change.
   *
   * @param missing what has yet to be found. The patch fails unless it ends up empty.
   */
  abstract MethodVisitor change(
      MethodVisitor method, String name, String descriptor, List<String> missing);

  /**
   * What the change needs of the class besides its entries, each as "field", a name and a
   * descriptor, or as "superclass" and a name. The JVM verifies none of java.base.
   */
  List<String> otherNeeds() {
    return List.of();
  }

  /** Returns whether the class has the change. If not, it is as it was, and a warning says why. */
  final boolean tryToApply(Instrumentation instrumentation, String subject) {
    try {
      apply(instrumentation);
      return true;
    } catch (Throwable e) {
      Agent.warnNotHooked(subject, e);
      return false;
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

  private byte[] patch(byte[] classFile) throws UnknownJdkException {
    // ASM refuses a version that it does not know. It also refuses any constant or instruction that
    // is really new, and copies new attributes as they are.
    byte[] asOld = classFile.clone();
    asOld[VERSION_BYTE] = Opcodes.V17;
    ClassReader reader = new ClassReader(asOld);
    ClassWriter writer = new ClassWriter(reader, 0); // Copies the other methods unparsed.
    List<String> missing = new ArrayList<>(entries);
    missing.addAll(otherNeeds());
    missing.remove("superclass ".concat(reader.getSuperName()));
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public FieldVisitor visitField(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              @Nullable Object value) {
            if ((access & Opcodes.ACC_STATIC) == 0) {
              missing.remove(String.join(" ", "field", name, descriptor));
            }
            return super.visitField(access, name, descriptor, signature, value);
          }

          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor method =
                super.visitMethod(access, name, descriptor, signature, exceptions);
            boolean isEntry = isEntryAccess(access) && missing.remove(name + descriptor);
            return isEntry ? change(method, name, descriptor, missing) : method;
          }
        },
        0);
    if (!missing.isEmpty()) {
      throw new UnknownJdkException(internalName + " has no " + missing.get(0));
    }
    byte[] changed = writer.toByteArray();
    changed[VERSION_BYTE] = classFile[VERSION_BYTE];
    return changed;
  }
}
