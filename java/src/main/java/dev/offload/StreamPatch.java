package dev.offload;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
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

  private final String target;
  private final List<String> terminals = new ArrayList<>();

  private StreamPatch(String target, String kind, String descriptor) {
    super(target);
    this.target = target;
    for (String terminal : TERMINALS) {
      terminals.add(terminal.replace("#", kind).replace("%", descriptor));
    }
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
  byte[] patch(byte[] classFile) throws UnknownJdkException {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0); // Copies the other methods unparsed.
    List<String> missing = new ArrayList<>(terminals);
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
            boolean isTerminal =
                (access & ~Opcodes.ACC_FINAL) == Opcodes.ACC_PUBLIC
                    && missing.remove(name + descriptor);
            return isTerminal ? new Prologue(method, name, descriptor) : method;
          }
        },
        0);
    if (!missing.isEmpty()) {
      throw new UnknownJdkException(target + " has no " + missing.get(0));
    }
    return writer.toByteArray();
  }

  private final class Prologue extends MethodVisitor {
    private final String name;
    private final Type[] parameters;
    private final Type result;

    Prologue(MethodVisitor method, String name, String descriptor) {
      super(Opcodes.ASM9, method);
      this.name = name;
      parameters = Type.getArgumentTypes(descriptor);
      result = Type.getReturnType(descriptor);
    }

    @Override
    public void visitCode() {
      Label declined = new Label();
      Label original = new Label();
      super.visitCode();
      visitVarInsn(Opcodes.ALOAD, 0);
      visitMethodInsn(Opcodes.INVOKEVIRTUAL, target, "isParallel", "()Z", false);
      visitJumpInsn(Opcodes.IFEQ, original);
      visitVarInsn(Opcodes.ALOAD, 0);
      visitLdcInsn(name);
      pushIdentityAndFunction();
      visitMethodInsn(
          Opcodes.INVOKESTATIC,
          StreamBridge.NAME,
          StreamBridge.METHOD,
          StreamBridge.DESCRIPTOR,
          false);
      visitInsn(Opcodes.DUP);
      visitJumpInsn(Opcodes.IFNULL, declined);
      returnResult();
      visitLabel(declined);
      visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {Bridges.OBJECT});
      visitInsn(Opcodes.POP);
      visitLabel(original);
      visitFrame(Opcodes.F_SAME, 0, null, 0, null);
      visitInsn(Opcodes.NOP); // The original code may begin with a frame of its own.
    }

    private void pushIdentityAndFunction() {
      for (int absent = parameters.length; absent < 2; absent++) {
        visitInsn(Opcodes.ACONST_NULL);
      }
      int slot = 1;
      for (Type parameter : parameters) {
        visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
        slot += parameter.getSize();
        if (parameter.getSort() != Type.OBJECT) {
          String box = boxOf(parameter);
          String descriptor = "(" + parameter.getDescriptor() + ")L" + box + ";";
          visitMethodInsn(Opcodes.INVOKESTATIC, box, "valueOf", descriptor, false);
        }
      }
    }

    private void returnResult() {
      if (result.getSort() >= Type.ARRAY) {
        visitTypeInsn(Opcodes.CHECKCAST, result.getInternalName());
      } else if (result.getSort() != Type.VOID) {
        String box = boxOf(result);
        String unbox = result.getClassName() + "Value";
        visitTypeInsn(Opcodes.CHECKCAST, box);
        visitMethodInsn(Opcodes.INVOKEVIRTUAL, box, unbox, "()" + result.getDescriptor(), false);
      }
      visitInsn(result.getOpcode(Opcodes.IRETURN));
    }

    private static String boxOf(Type primitive) {
      return switch (primitive.getSort()) {
        case Type.INT -> "java/lang/Integer";
        case Type.LONG -> "java/lang/Long";
        default -> "java/lang/Double";
      };
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(Math.max(stack, 4), locals);
    }
  }
}
