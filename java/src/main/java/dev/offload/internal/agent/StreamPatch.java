package dev.offload.internal.agent;

import dev.offload.internal.stream.StreamHook;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.BaseStream;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Hooks the terminals of one of the JDK's three primitive pipelines. Each then begins:
 *
 * <pre>{@code
 * if (isParallel()) {
 *   Object result = OffloadStreamBridge.tryRun(this, "reduce", identity, op);
 *   if (result != null) return (int) result;
 * }
 * }</pre>
 */
final class StreamPatch extends JdkPatch {
  /** A # stands for Int, Long or Double, and a % for its descriptor. */
  private static final List<String> TERMINALS =
      List.of(
          "forEach(Ljava/util/function/#Consumer;)V",
          "toArray()[%",
          "sum()%",
          "count()J",
          "min()Ljava/util/Optional#;",
          "max()Ljava/util/Optional#;",
          "average()Ljava/util/OptionalDouble;",
          "reduce(%Ljava/util/function/#BinaryOperator;)%",
          "reduce(Ljava/util/function/#BinaryOperator;)Ljava/util/Optional#;",
          "summaryStatistics()Ljava/util/#SummaryStatistics;");

  private StreamPatch(String target, String kind, String descriptor) {
    super(target, terminals(kind, descriptor));
  }

  private static List<String> terminals(String kind, String descriptor) {
    List<String> terminals = new ArrayList<>();
    for (String terminal : TERMINALS) {
      terminals.add(terminal.replace("#", kind).replace("%", descriptor));
    }
    return terminals;
  }

  /** Leads parallel streams to {@link StreamHook}, which declines them all if this throws. */
  static void install(Instrumentation instrumentation) throws Throwable {
    checkVersion(Runtime.version().feature());
    StreamHook hook = new StreamHook();
    Lookup inJdk = Bridges.define(instrumentation, BaseStream.class, StreamBridge.write(), hook);
    new StreamPatch("java/util/stream/IntPipeline", "Int", "I").apply(instrumentation);
    new StreamPatch("java/util/stream/LongPipeline", "Long", "J").apply(instrumentation);
    new StreamPatch("java/util/stream/DoublePipeline", "Double", "D").apply(instrumentation);
    hook.open(inJdk);
  }

  @Override
  boolean isEntryAccess(int access) {
    return (access & ~Opcodes.ACC_FINAL) == Opcodes.ACC_PUBLIC;
  }

  @Override
  void writePrologue(MethodVisitor code, String name, String descriptor, Label original) {
    Label declined = new Label();
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, internalName, "isParallel", "()Z", false);
    code.visitJumpInsn(Opcodes.IFEQ, original);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitLdcInsn(name);
    pushIdentityAndFunction(code, Type.getArgumentTypes(descriptor));
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        StreamBridge.NAME,
        StreamBridge.METHOD,
        StreamBridge.DESCRIPTOR,
        false);
    code.visitInsn(Opcodes.DUP);
    code.visitJumpInsn(Opcodes.IFNULL, declined);
    returnResult(code, Type.getReturnType(descriptor));
    code.visitLabel(declined);
    code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {Bridges.OBJECT});
    code.visitInsn(Opcodes.POP);
  }

  private static void pushIdentityAndFunction(MethodVisitor code, Type[] parameters) {
    for (int absent = parameters.length; absent < 2; absent++) {
      code.visitInsn(Opcodes.ACONST_NULL);
    }
    int slot = 1;
    for (Type parameter : parameters) {
      code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
      slot += parameter.getSize();
      if (parameter.getSort() != Type.OBJECT) {
        String box = boxOf(parameter);
        String descriptor = "(" + parameter.getDescriptor() + ")L" + box + ";";
        code.visitMethodInsn(Opcodes.INVOKESTATIC, box, "valueOf", descriptor, false);
      }
    }
  }

  private static void returnResult(MethodVisitor code, Type result) {
    if (result.getSort() >= Type.ARRAY) {
      code.visitTypeInsn(Opcodes.CHECKCAST, result.getInternalName());
    } else if (result.getSort() != Type.VOID) {
      String box = boxOf(result);
      String unbox = result.getClassName() + "Value";
      code.visitTypeInsn(Opcodes.CHECKCAST, box);
      code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, box, unbox, "()" + result.getDescriptor(), false);
    }
    code.visitInsn(result.getOpcode(Opcodes.IRETURN));
  }

  private static String boxOf(Type primitive) {
    return switch (primitive.getSort()) {
      case Type.INT -> "java/lang/Integer";
      case Type.LONG -> "java/lang/Long";
      default -> "java/lang/Double";
    };
  }
}
