package dev.offload.internal.agent;

import dev.offload.internal.stream.StreamHook;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes the class through which the hooked terminals reach {@link StreamHook}. It has a method for
 * each number of arguments, such as:
 *
 * <pre>{@code
 * static Object tryRun(Object stream, Object terminal, Object identity, Object function) {
 *   return callHook(stream, new Object[] {terminal, identity, function});
 * }
 * }</pre>
 */
final class StreamBridge {
  static final String NAME = "java/util/stream/OffloadStreamBridge";
  static final String METHOD = "tryRun";

  private static final int MOST_ARGUMENTS = 3;

  private StreamBridge() {}

  static String descriptor(int arguments) {
    String object = "Ljava/lang/Object;";
    return "(".concat(object.repeat(2 + arguments)).concat(")").concat(object);
  }

  static ClassWriter write() {
    ClassWriter writer = Bridges.newClass(NAME);
    for (int arguments = 0; arguments <= MOST_ARGUMENTS; arguments++) {
      write(
          writer.visitMethod(Opcodes.ACC_STATIC, METHOD, descriptor(arguments), null, null),
          arguments);
    }
    return writer;
  }

  private static void write(MethodVisitor code, int arguments) {
    code.visitAnnotation(Bridges.DONT_INLINE, true).visitEnd();
    Label caught = Bridges.pushHook(code, NAME);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitInsn(Opcodes.ICONST_1 + arguments);
    code.visitTypeInsn(Opcodes.ANEWARRAY, Bridges.OBJECT);
    for (int i = 0; i <= arguments; i++) {
      code.visitInsn(Opcodes.DUP);
      code.visitInsn(Opcodes.ICONST_0 + i);
      code.visitVarInsn(Opcodes.ALOAD, 1 + i);
      code.visitInsn(Opcodes.AASTORE);
    }
    Bridges.callHook(code, caught);
    code.visitInsn(Opcodes.ARETURN);
    code.visitMaxs(6, 2 + arguments);
  }
}
