package dev.offload.internal.comparator;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DRETURN;
import static org.objectweb.asm.Opcodes.F2D;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.I2L;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.LDC;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Makes a hidden class of a key's {@link Expression}. It reaches the program's classes through
 * constant method handles, which the JIT inlines, so it needs neither their loader nor access.
 */
final class KeyFunctionWriter {
  private static final String PARENT = Type.getInternalName(KeyFunction.class);
  private static final String PARAMETERS = "(Ljava/lang/Object;Ljava/lang/Object;)";
  private static final String HANDLE = "java/lang/invoke/MethodHandle";
  private static final Handle CLASS_DATA_AT =
      new Handle(
          H_INVOKESTATIC,
          "java/lang/invoke/MethodHandles",
          "classDataAt",
          "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;I)"
              + "Ljava/lang/Object;",
          false);

  private final Lookup lookup = MethodHandles.lookup();
  private final List<MethodHandle> handles = new ArrayList<>();
  private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

  private KeyFunctionWriter() {}

  static KeyFunction define(Expression key) {
    try {
      return new KeyFunctionWriter().write(key);
    } catch (ReflectiveOperationException e) {
      throw new NotByKeys("a key's code cannot be called: " + e.getMessage());
    }
  }

  private KeyFunction write(Expression key) throws ReflectiveOperationException {
    writer.visit(V17, ACC_FINAL | ACC_SUPER, PARENT + "$Written", null, PARENT, null);
    MethodVisitor constructor = writer.visitMethod(0, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, PARENT, "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);
    if (!key.type.isPrimitive()) {
      writeMethod("reference", "Ljava/lang/Object;", key, ARETURN);
    } else if (key.type == double.class || key.type == float.class) {
      writeMethod("floating", "D", widen(key, F2D, double.class), DRETURN);
    } else {
      writeMethod("integral", "J", widen(key, I2L, long.class), LRETURN);
    }
    Class<?> written =
        lookup.defineHiddenClassWithClassData(writer.toByteArray(), handles, true).lookupClass();
    return (KeyFunction) written.getDeclaredConstructor().newInstance();
  }

  private static Expression widen(Expression key, int conversion, Class<?> wide) {
    return key.type == wide ? key : Expression.of(conversion, null, wide, List.of(key));
  }

  private void writeMethod(String name, String result, Expression key, int returnOpcode)
      throws IllegalAccessException {
    MethodVisitor code = writer.visitMethod(0, name, PARAMETERS + result, null, null);
    push(code, key);
    code.visitInsn(returnOpcode);
    code.visitMaxs(0, 0);
  }

  private void push(MethodVisitor code, Expression value) throws IllegalAccessException {
    if (value.opcode == ALOAD) {
      code.visitVarInsn(ALOAD, (Integer) Objects.requireNonNull(value.detail));
    } else if (value.opcode == LDC) {
      code.visitLdcInsn(value.detail);
    } else if (Operators.isArithmetic(value.opcode)) {
      pushOperands(code, value);
      code.visitInsn(value.opcode);
    } else {
      MethodHandle typed = handleOf(value).asFixedArity();
      MethodHandle erased = typed.asType(typed.type().erase());
      code.visitLdcInsn(
          new ConstantDynamic(
              ConstantDescs.DEFAULT_NAME, "L" + HANDLE + ";", CLASS_DATA_AT, handles.size()));
      handles.add(erased);
      pushOperands(code, value);
      code.visitMethodInsn(
          INVOKEVIRTUAL, HANDLE, "invokeExact", erased.type().descriptorString(), false);
    }
  }

  private void pushOperands(MethodVisitor code, Expression value) throws IllegalAccessException {
    for (Expression operand : value.operands) {
      push(code, operand);
    }
  }

  private MethodHandle handleOf(Expression value) throws IllegalAccessException {
    if (value.detail instanceof Field field) {
      return lookup.unreflectGetter(field);
    } else if (value.detail instanceof Method method) {
      return lookup.unreflect(method);
    } else if (value.opcode == CHECKCAST) {
      return MethodHandles.identity(value.type); // Erasing its parameter adds the cast.
    }
    Class<?> array = value.operands.get(0).type;
    return value.opcode == ARRAYLENGTH
        ? MethodHandles.arrayLength(array)
        : MethodHandles.arrayElementGetter(array);
  }
}
