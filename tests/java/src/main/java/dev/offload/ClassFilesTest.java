package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.OtherAgent;
import java.lang.instrument.ClassDefinition;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jacoco.agent.AgentJar;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The lambda of tests/java/Sample.java, however its class was built or changed. */
class ClassFilesTest extends AgentFixture {
  private static final Path SAMPLES = ChildJvm.BUILD.resolve("samples");
  private static final int CONSTANT = 1_000_000;

  private static Class<?> load(String build) throws Exception {
    return new URLClassLoader(new URL[] {SAMPLES.resolve(build).toUri().toURL()})
        .loadClass("Sample");
  }

  private static IntUnaryOperator lambdaOf(Class<?> sample) throws Exception {
    return (IntUnaryOperator) ((Supplier<?>) sample.getConstructor().newInstance()).get();
  }

  private static void check(Reason reason, IntUnaryOperator lambda, int constant) {
    int[] actual = new int[1000];
    Decided.run(reason, () -> GpuArrays.setAll(actual, lambda));
    for (int i = 0; i < actual.length; i++) {
      assertEquals((i + 3) * (i + 3) + (i % 2 == 0 ? -i : i) + constant, actual[i]);
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachBuildRunsAndMayBeRedefinedOrUnloaded(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=elementwise", "-Xcheck:jni")
            .with("-javaagent:" + jarOf(OtherAgent.class))
            .run(
                () -> {
                  for (String build : List.of("g", "g-none", "8", "11", "17")) {
                    assertCollected(runAndDrop(build));
                  }
                  aRedefinitionTakesEffectInTheNextCall();
                });
    assertEquals("", output);
  }

  private static WeakReference<ClassLoader> runAndDrop(String build) throws Exception {
    Class<?> sample = load(build);
    check(Reason.ENFORCED, lambdaOf(sample), CONSTANT);
    return new WeakReference<>(sample.getClassLoader());
  }

  private static void assertCollected(WeakReference<ClassLoader> loader) throws Exception {
    for (int attempt = 0; attempt < 100 && loader.get() != null; attempt++) {
      System.gc();
      Thread.sleep(attempt);
    }
    assertNull(loader.get());
  }

  private static void aRedefinitionTakesEffectInTheNextCall() throws Exception {
    Class<?> sample = load("17");
    IntUnaryOperator lambda = lambdaOf(sample);
    check(Reason.ENFORCED, lambda, CONSTANT);
    for (int constant : new int[] {7_654_321, CONSTANT}) {
      OtherAgent.instrumentation.redefineClasses(new ClassDefinition(sample, sampleWith(constant)));
      check(Reason.ENFORCED, lambda, constant);
    }
  }

  private static byte[] sampleWith(int constant) throws Exception {
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor replacer =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            return new MethodVisitor(
                api, super.visitMethod(access, name, descriptor, signature, thrown)) {
              @Override
              public void visitLdcInsn(Object value) {
                super.visitLdcInsn(value.equals(CONSTANT) ? constant : value);
              }
            };
          }
        };
    new ClassReader(Files.readAllBytes(SAMPLES.resolve("17/Sample.class"))).accept(replacer, 0);
    return writer.toByteArray();
  }

  @ParameterizedTest
  @EnumSource
  void jacocoChangesNoResult(Backend backend) throws Exception {
    Path jacoco = folder.resolve("jacoco.jar");
    AgentJar.extractTo(jacoco.toFile());
    String output =
        backend
            .jvm("-Dgpu.enforce=elementwise")
            .with("-javaagent:" + jacoco + "=output=none,includes=Sample*")
            .run(
                () -> {
                  probesInAFieldAreSetByTheKernel();
                  // From release 11 on, the probes are behind a dynamic constant.
                  check(Reason.UNTRANSLATABLE, lambdaOf(load("17")), CONSTANT);
                  Decided.assertDetailHas("a dynamic constant");
                });
    assertEquals("", output);
  }

  private static void probesInAFieldAreSetByTheKernel() throws Exception {
    Class<?> sample = load("8");
    IntUnaryOperator lambda = lambdaOf(sample);
    // Each class asks the agent for its probes on first use, which only the JVM can do.
    check(Reason.TRAP, lambda, CONSTANT);
    var field = sample.getDeclaredField("$jacocoData");
    field.setAccessible(true);
    boolean[] probes = (boolean[]) field.get(null);
    Arrays.fill(probes, false);
    check(Reason.ENFORCED, lambda, CONSTANT);
    boolean[] onGpu = probes.clone();
    Arrays.fill(probes, false);
    assertFalse(Arrays.equals(probes, onGpu));
    assertTrue(lambda.applyAsInt(0) < lambda.applyAsInt(1));
    assertArrayEquals(probes, onGpu);
  }
}
