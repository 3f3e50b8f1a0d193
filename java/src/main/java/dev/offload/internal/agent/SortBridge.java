package dev.offload.internal.agent;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.ICONST_3;
import static org.objectweb.asm.Opcodes.IF_ACMPEQ;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.NEWARRAY;
import static org.objectweb.asm.Opcodes.T_INT;

import dev.offload.internal.sort.SortHook;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes the class through which the hooked sorts reach {@link SortHook}:
 *
 * <pre>{@code
 * static boolean trySort(Object array, int parallelism, int from, int to) {
 *   return callHook(array, new int[] {parallelism, from, to}) == Boolean.TRUE;
 * }
 * }</pre>
 */
final class SortBridge {
  static final String NAME = "java/util/OffloadSortBridge";
  static final String METHOD = "trySort";
  static final String DESCRIPTOR = "(Ljava/lang/Object;III)Z";

  private SortBridge() {}

  static ClassWriter write() {
    ClassWriter writer = Bridges.newClass(NAME);
    MethodVisitor code = writer.visitMethod(ACC_STATIC, METHOD, DESCRIPTOR, null, null);
    Label caught = Bridges.pushHook(code, NAME);
    code.visitVarInsn(ALOAD, 0);
    code.visitInsn(ICONST_3);
    code.visitIntInsn(NEWARRAY, T_INT);
    for (int i = 0; i < 3; i++) {
      code.visitInsn(DUP);
      code.visitInsn(ICONST_0 + i);
      code.visitVarInsn(ILOAD, 1 + i);
      code.visitInsn(IASTORE);
    }
    Bridges.callHook(code, caught);
    code.visitFieldInsn(GETSTATIC, "java/lang/Boolean", "TRUE", "Ljava/lang/Boolean;");
    Label sorted = new Label();
    code.visitJumpInsn(IF_ACMPEQ, sorted);
    code.visitInsn(ICONST_0);
    code.visitInsn(IRETURN);
    code.visitLabel(sorted);
    code.visitFrame(F_SAME, 0, null, 0, null);
    code.visitInsn(ICONST_1);
    code.visitInsn(IRETURN);
    code.visitMaxs(6, 4);
    return writer;
  }
}
