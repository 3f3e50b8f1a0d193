package dev.offload.internal.bridge;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.I2L;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Unchecked access to any object's fields, and with a null object to native memory. Each method is
 * that of the JDK's internal Unsafe. The public one refuses records and lambdas, and warns.
 */
public abstract class Memory {
  /** {@link Engine#load()} must have succeeded. */
  public static final Memory RAW = implement();

  private static final String UNSAFE = "jdk.internal.misc.Unsafe";

  protected Memory() {}

  public abstract long objectFieldOffset(Class<?> owner, String name);

  public abstract long arrayBaseOffset(Class<?> arrayType);

  public abstract int arrayIndexScale(Class<?> arrayType);

  public abstract Object allocateInstance(Class<?> type);

  public abstract long allocateMemory(long bytes);

  public abstract void freeMemory(long address);

  public abstract byte getByte(@Nullable Object object, long offset);

  public abstract short getShort(@Nullable Object object, long offset);

  public abstract int getInt(@Nullable Object object, long offset);

  public abstract long getLong(@Nullable Object object, long offset);

  public abstract @Nullable Object getReference(Object object, long offset);

  public abstract void putByte(@Nullable Object object, long offset, byte value);

  public abstract void putShort(@Nullable Object object, long offset, short value);

  public abstract void putInt(@Nullable Object object, long offset, int value);

  public abstract void putLong(@Nullable Object object, long offset, long value);

  public abstract void putReference(Object object, long offset, @Nullable Object value);

  public abstract void copyMemory(
      @Nullable Object from, long fromOffset, @Nullable Object to, long toOffset, long bytes);

  /** Copies one primitive of this width. */
  public final void copyValue(
      @Nullable Object from, long fromOffset, @Nullable Object to, long toOffset, int width) {
    if (width == Long.BYTES) {
      putLong(to, toOffset, getLong(from, fromOffset));
    } else if (width == Integer.BYTES) {
      putInt(to, toOffset, getInt(from, fromOffset));
    } else if (width == Short.BYTES) {
      putShort(to, toOffset, getShort(from, fromOffset));
    } else {
      putByte(to, toOffset, getByte(from, fromOffset));
    }
  }

  /** The subclass has a module of its own, so that the application's gains no access. */
  private static Memory implement() {
    try {
      OwnLoader loader = new OwnLoader();
      NativeLambdas.exportUnsafeTo(loader.getUnnamedModule());
      return (Memory) loader.define(subclass(Class.forName(UNSAFE))).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK's " + UNSAFE + " is not as Offload knows it", e);
    }
  }

  private static byte[] subclass(Class<?> unsafe) throws NoSuchMethodException {
    String base = Type.getInternalName(Memory.class);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(V17, ACC_PUBLIC | ACC_FINAL | ACC_SUPER, base + "OfJdk", null, base, null);
    MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, base, "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);
    for (Method method : Memory.class.getDeclaredMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        delegate(writer, method, unsafe.getMethod(method.getName(), method.getParameterTypes()));
      }
    }
    return writer.toByteArray();
  }

  private static void delegate(ClassWriter writer, Method method, Method target) {
    Type unsafe = Type.getType(target.getDeclaringClass());
    String name = method.getName();
    MethodVisitor code =
        writer.visitMethod(ACC_PUBLIC, name, Type.getMethodDescriptor(method), null, null);
    code.visitMethodInsn(
        INVOKESTATIC, unsafe.getInternalName(), "getUnsafe", "()" + unsafe.getDescriptor(), false);
    int slot = 1;
    for (Type parameter : Type.getArgumentTypes(method)) {
      code.visitVarInsn(parameter.getOpcode(ILOAD), slot);
      slot += parameter.getSize();
    }
    code.visitMethodInsn(
        INVOKEVIRTUAL, unsafe.getInternalName(), name, Type.getMethodDescriptor(target), false);
    if (target.getReturnType() != method.getReturnType()) {
      code.visitInsn(I2L); // Before JDK 25, an array's base is an int.
    }
    code.visitInsn(Type.getReturnType(method).getOpcode(IRETURN));
    code.visitMaxs(0, 0);
  }

  private static final class OwnLoader extends ClassLoader {
    OwnLoader() {
      super(Memory.class.getClassLoader());
    }

    Class<?> define(byte[] classFile) {
      return defineClass(null, classFile, 0, classFile.length, Memory.class.getProtectionDomain());
    }
  }
}
