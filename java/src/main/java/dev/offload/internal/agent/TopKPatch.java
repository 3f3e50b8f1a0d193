package dev.offload.internal.agent;

import dev.offload.internal.sort.TopKHook;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.List;
import java.util.stream.BaseStream;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Hooks the three calls by which a stream sorts the objects that it has gathered. Each goes to its
 * stand-in in {@link TopKBridge}, with {@code this} as one more argument.
 */
final class TopKPatch extends JdkPatch {
  private final TopKBridge.StandIn standIn;

  private TopKPatch(String nestedClass, String entry, TopKBridge.StandIn standIn) {
    super("java/util/stream/SortedOps$".concat(nestedClass), List.of(entry));
    this.standIn = standIn;
  }

  /** Loads {@code ReferencePipeline}, so {@link StreamPatch} is quicker if it comes first. */
  static void install(Instrumentation instrumentation) throws Throwable {
    TopKHook hook = new TopKHook();
    Lookup inJdk = Bridges.define(instrumentation, BaseStream.class, TopKBridge.write(), hook);
    new TopKPatch("SizedRefSortingSink", "end()V", TopKBridge.OF_RANGE).apply(instrumentation);
    new TopKPatch("RefSortingSink", "end()V", TopKBridge.OF_LIST).apply(instrumentation);
    new TopKPatch(
            "OfRef",
            "opEvaluateParallel(Ljava/util/stream/PipelineHelper;Ljava/util/Spliterator;"
                + "Ljava/util/function/IntFunction;)Ljava/util/stream/Node;",
            TopKBridge.IN_PARALLEL)
        .apply(instrumentation);
    hook.open(inJdk);
  }

  @Override
  boolean isEntryAccess(int access) {
    return access == Opcodes.ACC_PUBLIC;
  }

  @Override
  MethodVisitor change(MethodVisitor method, String name, String descriptor, List<String> missing) {
    String call = "call of ".concat(standIn.name);
    missing.add(call);
    return new MethodVisitor(Opcodes.ASM9, method) {
      @Override
      public void visitMethodInsn(
          int opcode, String owner, String callee, String type, boolean isInterface) {
        if (standIn.replaces(owner, callee, type) && missing.remove(call)) {
          super.visitVarInsn(Opcodes.ALOAD, 0);
          super.visitMethodInsn(
              Opcodes.INVOKESTATIC, TopKBridge.NAME, callee, standIn.descriptor, false);
        } else {
          super.visitMethodInsn(opcode, owner, callee, type, isInterface);
        }
      }

      @Override
      public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 1, locals);
      }
    };
  }
}
