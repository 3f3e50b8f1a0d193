package dev.offload;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Puts classes into java.util, for hooked JDK code to call. Appending to the boot class path would
 * be shorter, but makes the JVM warn that class data sharing is limited.
 */
final class Bridges {
  /** The name and the type of a bridge's static field, which holds the hook. */
  static final String HOOK = "HOOK";

  static final String HOOK_TYPE = "Ljava/lang/Object;";

  private Bridges() {}

  /**
   * Starts a class with one field. Its initialiser trades with a {@link PrivateLoader}, since
   * reflection on a new class costs milliseconds:
   *
   * <pre>{@code
   * HOOK = ((Function) Thread.currentThread().getContextClassLoader()).apply(MethodHandles.lookup());
   * }</pre>
   */
  static ClassWriter newClass(String internalName) {
    String function = "java/util/function/Function";
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_FINAL | ACC_SUPER, internalName, null, "java/lang/Object", null);
    writer.visitField(ACC_PRIVATE | ACC_STATIC | ACC_FINAL, HOOK, HOOK_TYPE, null, null);
    MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
    code.visitMethodInsn(
        INVOKESTATIC, "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", false);
    code.visitMethodInsn(
        INVOKEVIRTUAL,
        "java/lang/Thread",
        "getContextClassLoader",
        "()Ljava/lang/ClassLoader;",
        false);
    code.visitTypeInsn(CHECKCAST, function);
    code.visitMethodInsn(
        INVOKESTATIC,
        "java/lang/invoke/MethodHandles",
        "lookup",
        "()Ljava/lang/invoke/MethodHandles$Lookup;",
        false);
    code.visitMethodInsn(
        INVOKEINTERFACE, function, "apply", "(Ljava/lang/Object;)Ljava/lang/Object;", true);
    code.visitFieldInsn(PUTSTATIC, internalName, HOOK, HOOK_TYPE);
    code.visitInsn(RETURN);
    code.visitMaxs(2, 0);
    return writer;
  }

  /** Defines a class of java.util that was begun by {@link #newClass}, and gives it its hook. */
  static void define(Instrumentation instrumentation, ClassWriter bridge, Object hook)
      throws ReflectiveOperationException {
    // Not to this class's module, which on the class path is the application's too.
    PrivateLoader loader = new PrivateLoader(hook);
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of("java.util", Set.of(loader.getUnnamedModule())),
        Set.of(),
        Map.of());
    Lookup inLoader = loader.initialise(loader.define(newClass("Key").toByteArray()));
    Lookup inJavaUtil = MethodHandles.privateLookupIn(Map.class, inLoader);
    loader.initialise(inJavaUtil.defineClass(bridge.toByteArray()));
  }

  private static final class PrivateLoader extends ClassLoader implements Function<Lookup, Object> {
    private final Object hook;
    private @Nullable Lookup received;

    PrivateLoader(Object hook) {
      super(null);
      this.hook = hook;
    }

    Class<?> define(byte[] classFile) {
      // With the jar's permissions, should there be a security manager.
      return defineClass(null, classFile, 0, classFile.length, Bridges.class.getProtectionDomain());
    }

    /** Returns the class's own look-up. */
    Lookup initialise(Class<?> made) throws ClassNotFoundException {
      Thread thread = Thread.currentThread();
      ClassLoader usual = thread.getContextClassLoader();
      thread.setContextClassLoader(this);
      try {
        Class.forName(made.getName(), true, made.getClassLoader());
      } finally {
        thread.setContextClassLoader(usual);
      }
      return Objects.requireNonNull(received);
    }

    @Override
    public Object apply(Lookup lookup) {
      received = lookup;
      return hook;
    }
  }
}
