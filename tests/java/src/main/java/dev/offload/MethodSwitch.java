package dev.offload;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.I2L;
import static org.objectweb.asm.Opcodes.I2S;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.L2I;
import static org.objectweb.asm.Opcodes.LLOAD;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Calls one of many static methods on primitives, so that one kernel serves them all. It is
 * generated, and so reaches the methods of any JDK, which source for release 17 cannot name.
 */
interface MethodSwitch {
  /** Floating-point arguments and results travel as their bits, and all NaN results are equal. */
  long call(int which, long first, long second, long third);

  static MethodSwitch over(List<Method> methods) throws ReflectiveOperationException {
    String self = Type.getInternalName(MethodSwitch.class);
    ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    type.visit(V17, ACC_FINAL, self + "Cases", null, "java/lang/Object", new String[] {self});

    MethodVisitor constructor = type.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);

    MethodVisitor code = type.visitMethod(ACC_PUBLIC, "call", "(IJJJ)J", null, null);
    Label[] cases = Stream.generate(Label::new).limit(methods.size()).toArray(Label[]::new);
    code.visitVarInsn(ILOAD, 1);
    code.visitTableSwitchInsn(0, cases.length - 1, cases[0], cases);
    for (int which = 0; which < cases.length; which++) {
      Method method = methods.get(which);
      code.visitLabel(cases[which]);
      for (int i = 0; i < method.getParameterCount(); i++) {
        code.visitVarInsn(LLOAD, 2 + 2 * i);
        fromBits(code, method.getParameterTypes()[i]);
      }
      invoke(code, method);
      toBits(code, method.getReturnType());
      code.visitInsn(LRETURN);
    }
    code.visitMaxs(0, 0);
    return MethodHandles.lookup()
        .defineHiddenClass(type.toByteArray(), true)
        .lookupClass()
        .asSubclass(MethodSwitch.class)
        .getConstructor()
        .newInstance();
  }

  private static void fromBits(MethodVisitor code, Class<?> type) throws NoSuchMethodException {
    if (type == double.class) invoke(code, Double.class.getMethod("longBitsToDouble", long.class));
    if (type != double.class && type != long.class) code.visitInsn(L2I);
    if (type == float.class) invoke(code, Float.class.getMethod("intBitsToFloat", int.class));
    if (type == short.class) code.visitInsn(I2S);
  }

  private static void toBits(MethodVisitor code, Class<?> type) throws NoSuchMethodException {
    if (type == double.class) invoke(code, Double.class.getMethod("doubleToLongBits", type));
    if (type == float.class) invoke(code, Float.class.getMethod("floatToIntBits", type));
    if (type != double.class && type != long.class) code.visitInsn(I2L);
  }

  private static void invoke(MethodVisitor code, Method method) {
    String owner = Type.getInternalName(method.getDeclaringClass());
    code.visitMethodInsn(
        INVOKESTATIC, owner, method.getName(), Type.getMethodDescriptor(method), false);
  }
}
