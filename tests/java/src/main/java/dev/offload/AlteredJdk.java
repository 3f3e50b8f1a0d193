package dev.offload;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.objectweb.asm.Opcodes.ASM9;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;

/** Makes a JDK of the future from this one, by patching java.base. Each change must take effect. */
final class AlteredJdk {
  private final Path folder;
  private boolean hasChanged;

  AlteredJdk(Path folder) {
    this.folder = folder.resolve("patch");
  }

  String option() {
    return "--patch-module=java.base=" + folder;
  }

  AlteredJdk reportingVersion(int feature) throws IOException {
    String own = String.valueOf(Runtime.version().feature());
    return withConstants(
        "java.lang.VersionProps",
        "",
        constant ->
            constant instanceof String text && text.matches(own + "([.+-].*)?")
                ? feature + text.substring(own.length())
                : constant);
  }

  /** In the methods whose name and descriptor start so. It takes no int from -1 to 5. */
  AlteredJdk withConstants(String type, String methods, UnaryOperator<Object> change)
      throws IOException {
    return inMethods(
        type,
        methods,
        code ->
            new MethodVisitor(ASM9, code) {
              @Override
              public void visitLdcInsn(Object constant) {
                Object other = change.apply(constant);
                hasChanged |= !other.equals(constant);
                super.visitLdcInsn(other);
              }

              @Override
              public void visitIntInsn(int opcode, int operand) {
                int other = (Integer) change.apply(operand);
                hasChanged |= other != operand;
                super.visitIntInsn(opcode, other);
              }
            });
  }

  /** Adds code before each call of the methods whose name and descriptor start as the callee. */
  AlteredJdk beforeCalls(String type, String methods, String callee, Consumer<MethodVisitor> added)
      throws IOException {
    return inMethods(
        type,
        methods,
        code ->
            new MethodVisitor(ASM9, code) {
              @Override
              public void visitMethodInsn(
                  int opcode, String owner, String name, String descriptor, boolean isInterface) {
                if ((name + descriptor).startsWith(callee)) {
                  hasChanged = true;
                  added.accept(code);
                }
                super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
              }
            });
  }

  AlteredJdk atStart(String type, String methods, Consumer<MethodVisitor> added)
      throws IOException {
    return inMethods(
        type,
        methods,
        code ->
            new MethodVisitor(ASM9, code) {
              @Override
              public void visitCode() {
                super.visitCode();
                hasChanged = true;
                added.accept(code);
              }
            });
  }

  /** Swaps two names of fields, in classes that declare or use them. They work as before. */
  AlteredJdk swapping(String one, String other, String... types) throws IOException {
    UnaryOperator<String> swap =
        name -> {
          hasChanged |= name.equals(one);
          return name.equals(one) ? other : name.equals(other) ? one : name;
        };
    for (String type : types) {
      rewrite(
          type,
          writer ->
              new ClassVisitor(ASM9, writer) {
                @Override
                public FieldVisitor visitField(
                    int access, String name, String descriptor, String signature, Object value) {
                  return super.visitField(access, swap.apply(name), descriptor, signature, value);
                }
              });
      inMethods(
          type,
          "",
          code ->
              new MethodVisitor(ASM9, code) {
                @Override
                public void visitFieldInsn(int opcode, String owner, String name, String kind) {
                  super.visitFieldInsn(opcode, owner, swap.apply(name), kind);
                }
              });
    }
    return this;
  }

  AlteredJdk adding(String type, Consumer<ClassVisitor> members) throws IOException {
    rewrite(
        type,
        writer ->
            new ClassVisitor(ASM9, writer) {
              @Override
              public void visitEnd() {
                members.accept(writer);
                super.visitEnd();
              }
            });
    return this;
  }

  private AlteredJdk inMethods(String type, String methods, UnaryOperator<MethodVisitor> change)
      throws IOException {
    hasChanged = false;
    rewrite(
        type,
        writer ->
            new ClassVisitor(ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor code = super.visitMethod(access, name, descriptor, signature, thrown);
                return (name + descriptor).startsWith(methods) ? change.apply(code) : code;
              }
            });
    assertTrue(hasChanged, type + " is as it was");
    return this;
  }

  private void rewrite(String type, UnaryOperator<ClassVisitor> change) throws IOException {
    Path file = folder.resolve(type.replace('.', '/') + ".class");
    ClassReader reader =
        Files.exists(file) ? new ClassReader(Files.readAllBytes(file)) : new ClassReader(type);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    reader.accept(change.apply(writer), 0);
    Files.createDirectories(file.getParent());
    Files.write(file, writer.toByteArray());
  }
}
