package dev.offload.internal.agent;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.config.Jdk;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.sort.SortHook;
import dev.offload.internal.sort.TestedSortHook;
import java.lang.instrument.Instrumentation;
import java.util.List;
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
final class SortPatch extends ProloguePatch {
  /**
   * Each is {@code sort(a, [parallelism,] low, high)}. The overloads for char and short that take
   * three ints are steps of the recursion.
   */
  private static final List<String> ENTRIES =
      List.of(
          "sort([IIII)V",
          "sort([JIII)V",
          "sort([FIII)V",
          "sort([DIII)V",
          "sort([SII)V",
          "sort([CII)V",
          "sort([BII)V");

  private final int smallest;

  private SortPatch(int smallest) {
    super("java/util/DualPivotQuicksort", ENTRIES);
    this.smallest = smallest;
  }

  /**
   * Leads sorts of at least {@code smallest} primitives, and those of objects, to {@link SortHook}.
   */
  static void install(Instrumentation instrumentation, int smallest) throws Throwable {
    if (smallest < Tuning.SMALLEST_CANDIDATE) {
      // A class loader or another agent may sort a few elements while the hook's guard is loading.
      Call.ofThisThread();
    }
    Object hook = Jdk.NEEDS_SELF_TESTS ? new TestedSortHook() : new SortHook();
    Bridges.define(instrumentation, List.class, SortBridge.write(), hook);
    SortHook.installed =
        new SortPatch(smallest).tryToApply(instrumentation, "Arrays.sort of primitives is");
    ObjectSortPatch.install(instrumentation);
  }

  /** With no other flag: a private one would not be what Arrays calls. */
  @Override
  boolean isEntryAccess(int access) {
    return access == Opcodes.ACC_STATIC;
  }

  @Override
  void writePrologue(MethodVisitor code, String name, String descriptor, Label original) {
    boolean hasParallelism = descriptor.endsWith("III)V");
    int low = hasParallelism ? 2 : 1;
    int high = low + 1;
    code.visitVarInsn(Opcodes.ILOAD, high);
    code.visitVarInsn(Opcodes.ILOAD, low);
    code.visitInsn(Opcodes.ISUB);
    code.visitLdcInsn(smallest);
    code.visitJumpInsn(Opcodes.IF_ICMPLT, original);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    if (hasParallelism) {
      code.visitVarInsn(Opcodes.ILOAD, 1);
    } else {
      code.visitInsn(Opcodes.ICONST_0);
    }
    code.visitVarInsn(Opcodes.ILOAD, low);
    code.visitVarInsn(Opcodes.ILOAD, high);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, SortBridge.NAME, SortBridge.METHOD, SortBridge.DESCRIPTOR, false);
    code.visitJumpInsn(Opcodes.IFEQ, original);
    code.visitInsn(Opcodes.RETURN);
  }
}
