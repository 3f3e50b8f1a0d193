package dev.offload.internal.agent;

import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts a prologue into each entry. */
abstract class ProloguePatch extends JdkPatch {
  ProloguePatch(String internalName, List<String> entries) {
    super(internalName, entries);
  }

  /**
   * May use five slots of the stack. It returns, or goes on to {@code original} with the stack
   * empty.
   */
  abstract void writePrologue(MethodVisitor code, String name, String descriptor, Label original);

  @Override
  final MethodVisitor change(
      MethodVisitor method, String name, String descriptor, List<String> missing) {
    return new MethodVisitor(Opcodes.ASM9, method) {
      @Override
      public void visitCode() {
        Label original = new Label();
        super.visitCode();
        writePrologue(this, name, descriptor, original);
        visitLabel(original);
        visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        visitInsn(Opcodes.NOP); // The original code may begin with a frame of its own.
      }

      @Override
      public void visitMaxs(int stack, int locals) {
        super.visitMaxs(Math.max(stack, 5), locals);
      }
    };
  }
}
