package dev.offload.internal.agent;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.INSTANCEOF;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.POP;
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
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Puts classes into packages of java.base, for hooked JDK code to call. Appending to the boot class
 * path would be shorter, but makes the JVM warn that class data sharing is limited.
 */
final class Bridges {
  /** The name and the type of a bridge's static field, which holds the hook. */
  static final String HOOK = "HOOK";

  static final String HOOK_TYPE = "Ljava/lang/Object;";

  static final String OBJECT = "java/lang/Object";

  /**
   * C2 would compile the whole router into each hot caller. That takes it some 150 ms each time, in
   * which the program's own loops wait their turn. HotSpot heeds this in classes of the JDK.
   */
  static final String DONT_INLINE = "Ljdk/internal/vm/annotation/DontInline;";

  private static final String HOOK_INTERFACE = "java/util/function/BiFunction";
  private static final String THROWABLE = "java/lang/Throwable";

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
    writer.visit(V17, ACC_FINAL | ACC_SUPER, internalName, null, OBJECT, null);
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

  /**
   * Writes the start of a bridge's method, up to where the hook's two arguments are to be pushed.
   * With {@link #callHook} it makes:
   *
   * <pre>{@code
   * Object outcome;
   * try {
   *   outcome = ((BiFunction) HOOK).apply(..., ...);
   * } catch (Throwable ours) {
   *   outcome = null;
   * }
   * if (outcome instanceof Throwable handedBack) throw handedBack;
   * }</pre>
   */
  static Label pushHook(MethodVisitor code, String internalName) {
    Label tryStart = new Label();
    Label caught = new Label();
    code.visitTryCatchBlock(tryStart, caught, caught, null);
    code.visitLabel(tryStart);
    code.visitFieldInsn(GETSTATIC, internalName, HOOK, HOOK_TYPE);
    code.visitTypeInsn(CHECKCAST, HOOK_INTERFACE);
    return caught;
  }

  /** Takes the result of {@link #pushHook}, and leaves the outcome on the stack. */
  static void callHook(MethodVisitor code, Label caught) {
    Label returned = new Label();
    Label done = new Label();
    code.visitMethodInsn(
        INVOKEINTERFACE,
        HOOK_INTERFACE,
        "apply",
        "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
        true);
    code.visitJumpInsn(GOTO, returned);

    code.visitLabel(caught);
    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {THROWABLE});
    code.visitInsn(POP);
    code.visitInsn(ACONST_NULL);

    code.visitLabel(returned);
    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {OBJECT});
    code.visitInsn(DUP);
    code.visitTypeInsn(INSTANCEOF, THROWABLE);
    code.visitJumpInsn(IFEQ, done);
    code.visitTypeInsn(CHECKCAST, THROWABLE);
    code.visitInsn(ATHROW);

    code.visitLabel(done);
    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {OBJECT});
  }

  /**
   * Defines a class that was begun by {@link #newClass} in the package of {@code neighbour}, and
   * gives it its hook. Returns its look-up, which the application must never be able to reach.
   */
  static Lookup define(
      Instrumentation instrumentation, Class<?> neighbour, ClassWriter bridge, Object hook)
      throws ReflectiveOperationException {
    // Not to this class's module, which on the class path is the application's too.
    PrivateLoader loader = new PrivateLoader(hook);
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of(neighbour.getPackageName(), Set.of(loader.getUnnamedModule())),
        Set.of(),
        Map.of());
    Lookup inLoader = loader.initialise(loader.define(newClass("Key").toByteArray()));
    Lookup inPackage = MethodHandles.privateLookupIn(neighbour, inLoader);
    return loader.initialise(inPackage.defineClass(bridge.toByteArray()));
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
