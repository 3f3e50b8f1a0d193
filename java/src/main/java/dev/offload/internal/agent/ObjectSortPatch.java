package dev.offload.internal.agent;

import static org.objectweb.asm.Opcodes.AASTORE;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_3;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNONNULL;
import static org.objectweb.asm.Opcodes.IF_ICMPLT;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.ISUB;
import static org.objectweb.asm.Opcodes.RETURN;

import dev.offload.internal.config.Tuning;
import java.lang.instrument.Instrumentation;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Hooks the three classes in which every sort of objects arrives with its arguments checked. {@code
 * Arrays} itself is loaded before any agent, and is slow to retransform.
 *
 * <p>The size floor is never lowered, since the JDK sorts a few objects in the midst of loading
 * classes and linking lambdas.
 */
abstract class ObjectSortPatch extends ProloguePatch {
  private static final String OBJECTS = "[Ljava/lang/Object;";
  private static final String COMPARATOR = "Ljava/util/Comparator;";

  private ObjectSortPatch(String internalName, String entry) {
    super(internalName, List.of(entry));
  }

  /** The bridge must have been defined. */
  static void install(Instrumentation instrumentation) {
    new OfTimSort("java/util/TimSort", COMPARATOR)
        .tryToApply(instrumentation, "Arrays.sort with a comparator is");
    new OfTimSort("java/util/ComparableTimSort", "")
        .tryToApply(instrumentation, "Arrays.sort of objects in their natural order is");
    new OfParallelSort().tryToApply(instrumentation, "Arrays.parallelSort of objects is");
  }

  /** Takes the count of elements, and leaves an empty {@code {array, comparator, task}}. */
  private static void beginUnlessShort(MethodVisitor code, Label original) {
    code.visitLdcInsn(Tuning.SMALLEST_CANDIDATE);
    code.visitJumpInsn(IF_ICMPLT, original);
    code.visitInsn(ICONST_3);
    code.visitTypeInsn(ANEWARRAY, Bridges.OBJECT);
  }

  private static void storeLocal(MethodVisitor code, int index, int local) {
    code.visitInsn(DUP);
    code.visitInsn(ICONST_0 + index);
    code.visitVarInsn(ALOAD, local);
    code.visitInsn(AASTORE);
  }

  private static void goOnIfSorted(MethodVisitor code, Label original) {
    code.visitMethodInsn(
        INVOKESTATIC, SortBridge.NAME, SortBridge.METHOD, SortBridge.DESCRIPTOR, false);
    code.visitJumpInsn(IFEQ, original);
  }

  /**
   * Only the parts of a {@code parallelSort} come with a work array.
   *
   * <pre>{@code
   * if (work == null && hi - lo >= SMALLEST
   *     && OffloadSortBridge.trySort(new Object[] {a, c, null}, 0, lo, hi)) return;
   * }</pre>
   */
  private static final class OfTimSort extends ObjectSortPatch {
    private final boolean hasComparator;

    OfTimSort(String internalName, String comparator) {
      super(internalName, "sort(" + OBJECTS + "II" + comparator + OBJECTS + "II)V");
      hasComparator = !comparator.isEmpty();
    }

    @Override
    boolean isEntryAccess(int access) {
      return access == ACC_STATIC;
    }

    @Override
    void writePrologue(MethodVisitor code, String name, String descriptor, Label original) {
      code.visitVarInsn(ALOAD, hasComparator ? 4 : 3);
      code.visitJumpInsn(IFNONNULL, original);
      code.visitVarInsn(ILOAD, 2);
      code.visitVarInsn(ILOAD, 1);
      code.visitInsn(ISUB);
      beginUnlessShort(code, original);
      storeLocal(code, 0, 0);
      if (hasComparator) {
        storeLocal(code, 1, 3);
      }
      code.visitInsn(ICONST_0);
      code.visitVarInsn(ILOAD, 1);
      code.visitVarInsn(ILOAD, 2);
      goOnIfSorted(code, original);
      code.visitInsn(RETURN);
    }
  }

  /**
   * The first task of a {@code parallelSort}, which runs on the calling thread.
   *
   * <pre>{@code
   * if (getCompleter() == null && size >= SMALLEST
   *     && OffloadSortBridge.trySort(new Object[] {a, comparator, this}, 0, base, base + size)) {
   *   quietlyComplete();
   *   return;
   * }
   * }</pre>
   */
  private static final class OfParallelSort extends ObjectSortPatch {
    OfParallelSort() {
      super("java/util/ArraysParallelSortHelpers$FJObject$Sorter", "compute()V");
    }

    @Override
    List<String> otherNeeds() {
      return List.of(
          "superclass java/util/concurrent/CountedCompleter",
          "field a " + OBJECTS,
          "field comparator " + COMPARATOR,
          "field base I",
          "field size I");
    }

    @Override
    boolean isEntryAccess(int access) {
      return (access & ~ACC_FINAL) == ACC_PUBLIC;
    }

    @Override
    void writePrologue(MethodVisitor code, String name, String descriptor, Label original) {
      callOwn(code, "getCompleter", "()Ljava/util/concurrent/CountedCompleter;");
      code.visitJumpInsn(IFNONNULL, original);
      pushField(code, "size", "I");
      beginUnlessShort(code, original);
      storeField(code, 0, "a", OBJECTS);
      storeField(code, 1, "comparator", COMPARATOR);
      storeLocal(code, 2, 0);
      code.visitInsn(ICONST_0);
      pushField(code, "base", "I");
      code.visitInsn(DUP);
      pushField(code, "size", "I");
      code.visitInsn(IADD);
      goOnIfSorted(code, original);
      callOwn(code, "quietlyComplete", "()V");
      code.visitInsn(RETURN);
    }

    private void callOwn(MethodVisitor code, String method, String descriptor) {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKEVIRTUAL, internalName, method, descriptor, false);
    }

    private void pushField(MethodVisitor code, String field, String descriptor) {
      code.visitVarInsn(ALOAD, 0);
      code.visitFieldInsn(GETFIELD, internalName, field, descriptor);
    }

    private void storeField(MethodVisitor code, int index, String field, String descriptor) {
      code.visitInsn(DUP);
      code.visitInsn(ICONST_0 + index);
      pushField(code, field, descriptor);
      code.visitInsn(AASTORE);
    }
  }
}
