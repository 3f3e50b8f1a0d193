package dev.offload;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Puts classes into java.util, for hooked JDK code to call. Appending to the boot class path would
 * be shorter, but makes the JVM warn that class data sharing is limited.
 */
final class Bridges {
  private Bridges() {}

  /**
   * Defines a copy of a class of this package under a new name, and sets its static field {@code
   * hook}. The class may use only java.base.
   */
  @SuppressWarnings("unchecked")
  static void define(
      Instrumentation instrumentation, String template, String internalName, Object hook)
      throws IOException, ReflectiveOperationException {
    // The application shares this class's module, so the package is opened to another.
    Class<?> definer = new PrivateLoader().define(classFile("Bridges$Definer"));
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of("java.util", Set.of(definer.getModule())),
        Set.of(),
        Map.of());
    Constructor<?> constructor = definer.getDeclaredConstructor();
    constructor.setAccessible(true);
    ((BiConsumer<byte[], Object>) constructor.newInstance())
        .accept(renamed(classFile(template), internalName), hook);
  }

  private static byte[] classFile(String simpleName) throws IOException {
    // A class loader would search all the JDK's modules first.
    String path = "dev/offload/" + simpleName + ".class";
    try (InputStream in = Bridges.class.getModule().getResourceAsStream(path)) {
      if (in == null) {
        throw new FileNotFoundException(path);
      }
      return in.readAllBytes();
    }
  }

  private static byte[] renamed(byte[] classFile, String newName) {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public void visit(
              int version,
              int access,
              String name,
              @Nullable String signature,
              String parent,
              String[] interfaces) {
            super.visit(version, access, newName, signature, parent, interfaces);
          }

          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            return new MethodVisitor(
                api, super.visitMethod(access, name, descriptor, signature, exceptions)) {
              @Override
              public void visitFieldInsn(int opcode, String owner, String field, String type) {
                boolean own = owner.equals(reader.getClassName());
                super.visitFieldInsn(opcode, own ? newName : owner, field, type);
              }
            };
          }
        },
        ClassReader.SKIP_DEBUG);
    return writer.toByteArray();
  }

  private static final class PrivateLoader extends ClassLoader {
    PrivateLoader() {
      super(null);
    }

    Class<?> define(byte[] classFile) {
      // With the jar's permissions, should there be a security manager.
      return defineClass(null, classFile, 0, classFile.length, Bridges.class.getProtectionDomain());
    }
  }

  /** The only class that java.util is open to, once a {@link PrivateLoader} has loaded it. */
  static final class Definer implements BiConsumer<byte[], Object> {
    @Override
    public void accept(byte[] classFile, Object hook) {
      try {
        Field field =
            MethodHandles.privateLookupIn(Map.class, MethodHandles.lookup())
                .defineClass(classFile)
                .getDeclaredField("hook");
        field.setAccessible(true);
        field.set(null, hook);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(e.toString(), e);
      }
    }
  }
}
