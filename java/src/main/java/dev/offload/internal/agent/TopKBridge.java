package dev.offload.internal.agent;

import static org.objectweb.asm.Opcodes.AASTORE;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_3;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IF_ICMPLT;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.RETURN;

import dev.offload.internal.config.Tuning;
import dev.offload.internal.sort.TopKHook;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes the class through which a stream's sorts of objects reach {@link TopKHook}. It has a
 * stand-in for each of them, such as:
 *
 * <pre>{@code
 * static void parallelSort(Object[] a, Comparator c, Object sorter) {
 *   if (a.length < SMALLEST || trySelect(sorter, a, c, a.length) == null) Arrays.parallelSort(a, c);
 * }
 *
 * private static Object trySelect(Object sorter, Object elements, Object comparator, Object count) {
 *   return callHook(sorter, new Object[] {elements, comparator, count});
 * }
 * }</pre>
 */
final class TopKBridge {
  static final String NAME = "java/util/stream/OffloadTopKBridge";

  private static final String ARRAYS = "java/util/Arrays";
  private static final String LIST = "java/util/ArrayList";
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String COMPARATOR = "Ljava/util/Comparator;";
  private static final String TRY_SELECT = "trySelect";
  private static final String TRY_SELECT_TYPE =
      "(" + OBJECT + OBJECT + OBJECT + OBJECT + ")" + OBJECT;

  /** Keeps a stand-in out of the stack trace of what a comparator throws. */
  private static final String HIDDEN = "Ljdk/internal/vm/annotation/Hidden;";

  /** The JDK's range starts at 0. */
  static final StandIn OF_RANGE =
      new StandIn(
          ARRAYS,
          "sort",
          "([" + OBJECT + "II" + COMPARATOR + ")V",
          "([" + OBJECT + "II" + COMPARATOR + OBJECT + ")V");

  static final StandIn OF_LIST =
      new StandIn(
          LIST, "sort", "(" + COMPARATOR + ")V", "(L" + LIST + ";" + COMPARATOR + OBJECT + ")V");

  static final StandIn IN_PARALLEL =
      new StandIn(
          ARRAYS,
          "parallelSort",
          "([" + OBJECT + COMPARATOR + ")V",
          "([" + OBJECT + COMPARATOR + OBJECT + ")V");

  private TopKBridge() {}

  static ClassWriter write() {
    ClassWriter writer = Bridges.newClass(NAME);
    OF_RANGE.write(writer);
    OF_LIST.write(writer);
    IN_PARALLEL.write(writer);
    writeTrySelect(
        writer.visitMethod(ACC_PRIVATE | ACC_STATIC, TRY_SELECT, TRY_SELECT_TYPE, null, null));
    return writer;
  }

  private static void writeTrySelect(MethodVisitor code) {
    code.visitAnnotation(Bridges.DONT_INLINE, true).visitEnd();
    Label caught = Bridges.pushHook(code, NAME);
    code.visitVarInsn(ALOAD, 0);
    code.visitInsn(ICONST_3);
    code.visitTypeInsn(ANEWARRAY, Bridges.OBJECT);
    for (int i = 0; i < 3; i++) {
      code.visitInsn(DUP);
      code.visitInsn(ICONST_0 + i);
      code.visitVarInsn(ALOAD, 1 + i);
      code.visitInsn(AASTORE);
    }
    Bridges.callHook(code, caught);
    code.visitInsn(ARETURN);
    code.visitMaxs(6, 4);
  }

  /** A method of the bridge that has the name of one of the JDK's sorts, and falls back on it. */
  static final class StandIn {
    final String name;
    final String descriptor;
    private final String jdkOwner;
    private final String jdkDescriptor;

    private StandIn(String jdkOwner, String name, String jdkDescriptor, String descriptor) {
      this.jdkOwner = jdkOwner;
      this.name = name;
      this.jdkDescriptor = jdkDescriptor;
      this.descriptor = descriptor;
    }

    boolean replaces(String owner, String method, String type) {
      return jdkOwner.equals(owner) && name.equals(method) && jdkDescriptor.equals(type);
    }

    private void write(ClassWriter writer) {
      int comparator = takesRange() ? 3 : 1;
      int sorter = comparator + 1;
      Label byJdk = new Label();
      MethodVisitor code = writer.visitMethod(ACC_STATIC, name, descriptor, null, null);
      code.visitAnnotation(HIDDEN, true).visitEnd();
      pushCount(code);
      code.visitLdcInsn(Tuning.SMALLEST_CANDIDATE);
      code.visitJumpInsn(IF_ICMPLT, byJdk);
      code.visitVarInsn(ALOAD, sorter);
      code.visitVarInsn(ALOAD, 0);
      code.visitVarInsn(ALOAD, comparator);
      pushCount(code);
      code.visitMethodInsn(
          INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
      code.visitMethodInsn(INVOKESTATIC, NAME, TRY_SELECT, TRY_SELECT_TYPE, false);
      code.visitJumpInsn(IFNULL, byJdk);
      code.visitInsn(RETURN);

      code.visitLabel(byJdk);
      code.visitFrame(F_SAME, 0, null, 0, null);
      code.visitVarInsn(ALOAD, 0);
      if (takesRange()) {
        code.visitVarInsn(ILOAD, 1);
        code.visitVarInsn(ILOAD, 2);
      }
      code.visitVarInsn(ALOAD, comparator);
      code.visitMethodInsn(
          takesList() ? INVOKEVIRTUAL : INVOKESTATIC, jdkOwner, name, jdkDescriptor, false);
      code.visitInsn(RETURN);
      code.visitMaxs(4, sorter + 1);
    }

    private void pushCount(MethodVisitor code) {
      if (takesRange()) {
        code.visitVarInsn(ILOAD, 2);
      } else if (takesList()) {
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKEVIRTUAL, LIST, "size", "()I", false);
      } else {
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(ARRAYLENGTH);
      }
    }

    private boolean takesRange() {
      return jdkDescriptor.contains(";II");
    }

    private boolean takesList() {
      return jdkOwner.equals(LIST);
    }
  }
}
