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
 * Hooks the terminals of one of the JDK's four pipelines. Each then begins:
 *
 * <pre>{@code
 * if (isParallel()) {
 *   Object result = OffloadStreamBridge.tryRun(this, "reduce", identity, op);
 *   if (result != null) return (int) result;
 * }
 * }</pre>
 */
final class StreamPatch extends ProloguePatch {
  /** A # stands for Int, Long, Double or nothing, and a % for the elements' descriptor. */
  private static final List<String> OF_ALL =
      List.of(
          "forEach(Ljava/util/function/#Consumer;)V",
          "forEachOrdered(Ljava/util/function/#Consumer;)V",
          "toArray()[%",
          "count()J",
          "reduce(%Ljava/util/function/#BinaryOperator;)%",
          "reduce(Ljava/util/function/#BinaryOperator;)Ljava/util/Optional#;",
          "anyMatch(Ljava/util/function/#Predicate;)Z",
          "allMatch(Ljava/util/function/#Predicate;)Z",
          "noneMatch(Ljava/util/function/#Predicate;)Z",
          "findFirst()Ljava/util/Optional#;",
          "findAny()Ljava/util/Optional#;");

  private static final List<String> OF_PRIMITIVES =
      List.of(
          "sum()%",
          "min()Ljava/util/Optional#;",
          "max()Ljava/util/Optional#;",
          "average()Ljava/util/OptionalDouble;",
          "summaryStatistics()Ljava/util/#SummaryStatistics;",
          "collect(Ljava/util/function/Supplier;Ljava/util/function/Obj#Consumer;"
              + "Ljava/util/function/BiConsumer;)Ljava/lang/Object;");

  private static final List<String> OF_OBJECTS =
      List.of(
          "toArray(Ljava/util/function/IntFunction;)[%",
          "toList()Ljava/util/List;",
          "min(Ljava/util/Comparator;)Ljava/util/Optional;",
          "max(Ljava/util/Comparator;)Ljava/util/Optional;",
          "reduce(%Ljava/util/function/BiFunction;Ljava/util/function/BinaryOperator;)%",
          "collect(Ljava/util/stream/Collector;)%",
          "collect(Ljava/util/function/Supplier;Ljava/util/function/BiConsumer;"
              + "Ljava/util/function/BiConsumer;)%");

  private StreamPatch(String target, String kind, String descriptor) {
    super(target, terminals(kind, descriptor));
  }

  private static List<String> terminals(String kind, String descriptor) {
    List<String> terminals = new ArrayList<>(OF_ALL);
    terminals.addAll(kind.isEmpty() ? OF_OBJECTS : OF_PRIMITIVES);
    for (int index = 0; index < terminals.size(); index++) {
      terminals.set(index, terminals.get(index).replace("#", kind).replace("%", descriptor));
    }
    return terminals;
  }

  /** Leads parallel streams to {@link StreamHook}. */
  static void install(Instrumentation instrumentation) throws Throwable {
    StreamHook hook = new StreamHook();
    Lookup inJdk = Bridges.define(instrumentation, BaseStream.class, StreamBridge.write(), hook);
    new StreamPatch("java/util/stream/IntPipeline", "Int", "I")
        .tryToApply(instrumentation, "parallel streams of ints are");
    new StreamPatch("java/util/stream/LongPipeline", "Long", "J")
        .tryToApply(instrumentation, "parallel streams of longs are");
    new StreamPatch("java/util/stream/DoublePipeline", "Double", "D")
        .tryToApply(instrumentation, "parallel streams of doubles are");
    new StreamPatch("java/util/stream/ReferencePipeline", "", "Ljava/lang/Object;")
        .tryToApply(instrumentation, "parallel streams of objects are");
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
    Type[] parameters = Type.getArgumentTypes(descriptor);
    pushArguments(code, parameters);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        StreamBridge.NAME,
        StreamBridge.METHOD,
        StreamBridge.descriptor(parameters.length),
        false);
    code.visitInsn(Opcodes.DUP);
    code.visitJumpInsn(Opcodes.IFNULL, declined);
    returnResult(code, Type.getReturnType(descriptor));
    code.visitLabel(declined);
    code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {Bridges.OBJECT});
    code.visitInsn(Opcodes.POP);
  }

  private static void pushArguments(MethodVisitor code, Type[] parameters) {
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
    if (result.getInternalName().equals(Bridges.OBJECT)) {
      // It may be null or a throwable, and so comes in an array.
      code.visitTypeInsn(Opcodes.CHECKCAST, "[Ljava/lang/Object;");
      code.visitInsn(Opcodes.ICONST_0);
      code.visitInsn(Opcodes.AALOAD);
    } else if (result.getSort() >= Type.ARRAY) {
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
      case Type.BOOLEAN -> "java/lang/Boolean";
      case Type.INT -> "java/lang/Integer";
      case Type.LONG -> "java/lang/Long";
      default -> "java/lang/Double";
    };
  }
}
