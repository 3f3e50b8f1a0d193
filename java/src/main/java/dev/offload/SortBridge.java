package dev.offload;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_3;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INSTANCEOF;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.NEWARRAY;
import static org.objectweb.asm.Opcodes.T_INT;

import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes the class through which the hooked sorts reach {@link SortHook}:
 *
 * <pre>{@code
 * static boolean trySort(Object array, int parallelism, int from, int to) {
 *   Object outcome;
 *   try {
 *     outcome = ((BiFunction) HOOK).apply(array, new int[] {parallelism, from, to});
 *   } catch (Throwable ours) {
 *     return false;
 *   }
 *   if (outcome instanceof Throwable handedBack) throw handedBack;
 *   return (Boolean) outcome;
 * }
 * }</pre>
 */
final class SortBridge {
  static final String NAME = "java/util/OffloadSortBridge";
  static final String METHOD = "trySort";
  static final String DESCRIPTOR = "(Ljava/lang/Object;III)Z";

  private static final String HOOK_INTERFACE = "java/util/function/BiFunction";
  private static final String THROWABLE = "java/lang/Throwable";

  private SortBridge() {}

  static ClassWriter write() {
    ClassWriter writer = Bridges.newClass(NAME);
    MethodVisitor code = writer.visitMethod(ACC_STATIC, METHOD, DESCRIPTOR, null, null);
    Label tryStart = new Label();
    Label tryEnd = new Label();
    Label caught = new Label();
    Label handedBack = new Label();
    code.visitTryCatchBlock(tryStart, tryEnd, caught, null);

    code.visitLabel(tryStart);
    code.visitFieldInsn(GETSTATIC, NAME, Bridges.HOOK, Bridges.HOOK_TYPE);
    code.visitTypeInsn(CHECKCAST, HOOK_INTERFACE);
    code.visitVarInsn(ALOAD, 0);
    code.visitInsn(ICONST_3);
    code.visitIntInsn(NEWARRAY, T_INT);
    for (int i = 0; i < 3; i++) {
      code.visitInsn(DUP);
      code.visitInsn(ICONST_0 + i);
      code.visitVarInsn(ILOAD, 1 + i);
      code.visitInsn(IASTORE);
    }
    code.visitMethodInsn(
        INVOKEINTERFACE,
        HOOK_INTERFACE,
        "apply",
        "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
        true);
    code.visitLabel(tryEnd);

    code.visitInsn(DUP);
    code.visitTypeInsn(INSTANCEOF, THROWABLE);
    code.visitJumpInsn(IFNE, handedBack);
    code.visitTypeInsn(CHECKCAST, "java/lang/Boolean");
    code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Boolean", "booleanValue", "()Z", false);
    code.visitInsn(IRETURN);

    code.visitLabel(handedBack);
    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Object"});
    code.visitTypeInsn(CHECKCAST, THROWABLE);
    code.visitInsn(ATHROW);

    code.visitLabel(caught);
    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {THROWABLE});
    code.visitInsn(ICONST_0);
    code.visitInsn(IRETURN);
    code.visitMaxs(6, 4);
    return writer;
  }
}
