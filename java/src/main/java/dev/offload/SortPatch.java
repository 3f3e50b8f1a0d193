package dev.offload;

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Hooks the methods in which every primitive sort of {@code Arrays} arrives with its arguments
 * checked. Each then begins:
 *
 * <pre>{@code
 * if (high - low >= SMALLEST && OffloadSortBridge.trySort(a, parallelism, low, high)) return;
 * }</pre>
 */
final class SortPatch extends JdkPatch {
  private static final String TARGET = "java/util/DualPivotQuicksort";

  /**
   * Each is {@code sort(a, [parallelism,] low, high)}. The overloads for char and short that take
   * three ints are steps of the recursion.
   */
  private static final List<String> ENTRIES =
      List.of("([IIII)V", "([JIII)V", "([FIII)V", "([DIII)V", "([SII)V", "([CII)V", "([BII)V");

  private final int smallest;

  private SortPatch(int smallest) {
    super(TARGET);
    this.smallest = smallest;
  }

  /** Leads sorts of at least {@code smallest} elements to {@link SortHook}. */
  static void install(Instrumentation instrumentation, int smallest) throws Throwable {
    checkVersion(Runtime.version().feature());
    if (smallest < Settings.SMALLEST_CANDIDATE) {
      // A class loader or another agent may sort a few elements while the hook's guard is loading.
      Call.ofThisThread();
    }
    Bridges.define(instrumentation, List.class, SortBridge.write(), new SortHook());
    new SortPatch(smallest).apply(instrumentation);
    SortHook.installed = true;
  }

  @Override
  byte[] patch(byte[] classFile) throws UnknownJdkException {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0); // Copies the other methods unparsed.
    List<String> missing = new ArrayList<>(ENTRIES);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor method =
                super.visitMethod(access, name, descriptor, signature, exceptions);
            // With no other flag: a private one would not be what Arrays calls.
            boolean isEntry =
                access == Opcodes.ACC_STATIC && name.equals("sort") && missing.remove(descriptor);
            return isEntry ? new Prologue(method, descriptor.endsWith("III)V")) : method;
          }
        },
        0);
    if (!missing.isEmpty()) {
      throw new UnknownJdkException(TARGET + " has no static sort" + missing.get(0));
    }
    return writer.toByteArray();
  }

  private final class Prologue extends MethodVisitor {
    private final boolean hasParallelism;

    Prologue(MethodVisitor method, boolean hasParallelism) {
      super(Opcodes.ASM9, method);
      this.hasParallelism = hasParallelism;
    }

    @Override
    public void visitCode() {
      int low = hasParallelism ? 2 : 1;
      int high = low + 1;
      Label original = new Label();
      super.visitCode();
      visitVarInsn(Opcodes.ILOAD, high);
      visitVarInsn(Opcodes.ILOAD, low);
      visitInsn(Opcodes.ISUB);
      visitLdcInsn(smallest);
      visitJumpInsn(Opcodes.IF_ICMPLT, original);
      visitVarInsn(Opcodes.ALOAD, 0);
      if (hasParallelism) {
        visitVarInsn(Opcodes.ILOAD, 1);
      } else {
        visitInsn(Opcodes.ICONST_0);
      }
      visitVarInsn(Opcodes.ILOAD, low);
      visitVarInsn(Opcodes.ILOAD, high);
      visitMethodInsn(
          Opcodes.INVOKESTATIC, SortBridge.NAME, SortBridge.METHOD, SortBridge.DESCRIPTOR, false);
      visitJumpInsn(Opcodes.IFEQ, original);
      visitInsn(Opcodes.RETURN);
      visitLabel(original);
      visitFrame(Opcodes.F_SAME, 0, null, 0, null);
      visitInsn(Opcodes.NOP); // The original code may begin with a frame of its own.
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(Math.max(stack, 4), locals);
    }
  }
}
