import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Rewrites the classes of one folder of a jar for Java 17. ASM ships for Java 5, with no stack
 * maps, and the verifier for such classes would take a third of the agent's start-up.
 *
 * <p>Usage: {@code AddStackMaps JAR FOLDER}, with ASM on the class path.
 */
final class AddStackMaps {
  public static void main(String[] args) throws IOException {
    Path path = Path.of(args[0]);
    try (URLClassLoader classes = new URLClassLoader(new URL[] {path.toUri().toURL()});
        FileSystem jar = FileSystems.newFileSystem(path);
        DirectoryStream<Path> files = Files.newDirectoryStream(jar.getPath(args[1]), "*.class")) {
      for (Path file : files) {
        Files.write(file, withStackMaps(Files.readAllBytes(file), classes));
      }
    }
  }

  private static byte[] withStackMaps(byte[] classFile, ClassLoader classes) {
    ClassWriter writer =
        new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
          @Override
          protected ClassLoader getClassLoader() {
            return classes;
          }
        };
    ClassVisitor upgrade =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public void visit(
              int version,
              int access,
              String name,
              String signature,
              String parent,
              String[] interfaces) {
            super.visit(Opcodes.V17, access, name, signature, parent, interfaces);
          }
        };
    new ClassReader(classFile).accept(upgrade, ClassReader.SKIP_DEBUG);
    return writer.toByteArray();
  }
}
