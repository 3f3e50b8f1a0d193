package dev.offload;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_NEW;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IDIV;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.IMUL;
import static org.objectweb.asm.Opcodes.INTEGER;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.SIPUSH;
import static org.objectweb.asm.Opcodes.V17;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Makes functions that would be tedious or impossible to write in Java. */
final class MadeClass extends ClassLoader {
  static final int LINE = 77;

  private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
  private final String name;

  /** The class, its field and its methods all have this name, as far as the JVM allows. */
  MadeClass(String name, String sourceFile) {
    this.name = name;
    String[] interfaces = {Type.getInternalName(IntUnaryOperator.class)};
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", interfaces);
    writer.visitSource(sourceFile, null);
    MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);
  }

  /**
   * A function whose calls nest {@code depth} deep. Each method calls the next {@code calls} times,
   * but only the last adds a field, which has these modifiers. A volatile one is also written.
   */
  IntUnaryOperator chain(int depth, int calls, int fieldModifiers) throws Exception {
    String member = name.replace('/', '|');
    writer.visitField(ACC_STATIC | fieldModifiers, member, "I", null, 3);
    for (int level = 0; level <= depth; level++) {
      MethodVisitor method =
          level == 0
              ? writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null)
              : writer.visitMethod(ACC_STATIC, member + level, "(I)I", null, null);
      Label start = new Label();
      method.visitLabel(start);
      method.visitLineNumber(LINE, start);
      method.visitVarInsn(ILOAD, level == 0 ? 1 : 0);
      for (int call = 0; level < depth && call < calls; call++) {
        method.visitMethodInsn(INVOKESTATIC, name, member + (level + 1), "(I)I", false);
      }
      if (level == depth) {
        method.visitFieldInsn(GETSTATIC, name, member, "I");
        if (fieldModifiers == ACC_VOLATILE) {
          method.visitInsn(DUP);
          method.visitFieldInsn(PUTSTATIC, name, member, "I");
        }
        method.visitInsn(IADD);
      }
      method.visitInsn(IRETURN);
      method.visitMaxs(0, 0);
    }
    return instance();
  }

  /** {@code 2 * x + 3 * x + ...}, as one expression. */
  IntUnaryOperator sumOfProducts(int terms) throws Exception {
    return sumOf(IMUL, terms);
  }

  /** {@code 2 / x + 3 / x + ...}, with a check for each. */
  IntUnaryOperator sumOfQuotients(int terms) throws Exception {
    return sumOf(IDIV, terms);
  }

  private IntUnaryOperator sumOf(int opcode, int terms) throws Exception {
    return applying(
        method -> {
          for (int factor = 2; factor <= terms; factor++) {
            method.visitIntInsn(SIPUSH, factor);
            method.visitVarInsn(ILOAD, 1);
            method.visitInsn(opcode);
            method.visitInsn(IADD);
          }
        });
  }

  /** Keeps {@code count} locals alive across as many jumps. */
  IntUnaryOperator localsAcrossJumps(int count) throws Exception {
    return applying(
        method -> {
          for (int local = 0; local < count; local++) {
            method.visitVarInsn(ILOAD, 1);
            method.visitVarInsn(ISTORE, 2 + local);
          }
          Object[] locals = new Object[2 + count];
          Arrays.fill(locals, INTEGER);
          locals[0] = name;
          for (int jump = 0; jump < count; jump++) {
            Label next = new Label();
            method.visitJumpInsn(GOTO, next);
            method.visitLabel(next);
            method.visitFrame(F_NEW, locals.length, locals, 1, new Object[] {INTEGER});
          }
          for (int local = 0; local < count; local++) {
            method.visitVarInsn(ILOAD, 2 + local);
            method.visitInsn(IADD);
          }
        });
  }

  /** Passes its argument to a static method. */
  IntUnaryOperator callOf(String owner, String callee) throws Exception {
    return applying(method -> method.visitMethodInsn(INVOKESTATIC, owner, callee, "(I)I", false));
  }

  /**
   * Gives the number of digits, through the invokedynamic that these tests are compiled without.
   */
  IntUnaryOperator concatenation() throws Exception {
    Handle factory =
        new Handle(
            H_INVOKESTATIC,
            "java/lang/invoke/StringConcatFactory",
            "makeConcat",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
                + "Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;",
            false);
    return applying(
        method -> {
          method.visitInvokeDynamicInsn("makeConcat", "(I)Ljava/lang/String;", factory);
          method.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
        });
  }

  /** Calls a static method, and tries to return while it holds a monitor. */
  IntUnaryOperator callThatKeepsMonitor(String owner, String callee) throws Exception {
    return applying(
        method -> {
          method.visitVarInsn(ALOAD, 0);
          method.visitInsn(MONITORENTER);
          method.visitMethodInsn(INVOKESTATIC, owner, callee, "(I)I", false);
        });
  }

  /** The body finds the argument on the stack, and leaves the result there. */
  private IntUnaryOperator applying(Consumer<MethodVisitor> body) throws Exception {
    MethodVisitor method = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
    method.visitVarInsn(ILOAD, 1);
    body.accept(method);
    method.visitInsn(IRETURN);
    method.visitMaxs(0, 0);
    return instance();
  }

  private IntUnaryOperator instance() throws Exception {
    byte[] bytes = writer.toByteArray();
    return (IntUnaryOperator)
        defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
  }
}
