package dev.offload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.CheckedApp;
import app.Deployed;
import app.PlainApp;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** However the jar is loaded, calls reach the GPU, or a message names the flag that is missing. */
class LoadersTest extends AgentFixture {
  private static final String ALL = "-Dgpu.enforce=all";
  private static final String GRANT = "--enable-native-access=";
  private static final String ON_GPU = "enforced enforced";

  @ParameterizedTest
  @CsvSource({"HOST,false", "HOST,true", "CUDA,false", "CUDA,true"})
  void siblingLoadersEachHoldTheJar(Backend backend, boolean oneLibraryFile) throws Exception {
    ChildJvm jvm =
        oneLibraryFile ? backend.jvmWithFaults() : new ChildJvm().with(GRANT + "ALL-UNNAMED");
    URL[] jars = {
      backend.selfContainedJar(folder).toUri().toURL(), jarOf(CheckedApp.class).toUri().toURL()
    };
    String output =
        jvm.with(ALL, traceOption())
            .run(
                () -> {
                  List<Supplier<?>> apps = new ArrayList<>();
                  for (int sibling = 0; sibling < 2; sibling++) {
                    Class<?> app = new URLClassLoader(jars, null).loadClass("app.CheckedApp");
                    apps.add((Supplier<?>) app.getConstructor().newInstance());
                    assertEquals(ON_GPU, apps.get(sibling).get());
                  }
                  IntStream.range(0, 10)
                      .parallel()
                      .forEach(turn -> assertEquals(ON_GPU, apps.get(turn % 2).get()));
                });
    assertEquals("", output);
    assertEquals(Collections.nCopies(24, "gpu"), traced("ran"));
  }

  @ParameterizedTest
  @EnumSource
  void theFirstCallersLoaderCanBeFreed(Backend backend) throws Exception {
    assertLoaderIsFreed(backend.jvm(ALL), true);
  }

  @Test
  void theFirstCallersLoaderCanBeFreedWithNoGpu() throws Exception {
    assertLoaderIsFreed(new ChildJvm().with(ALL).env("CUDA_VISIBLE_DEVICES", "-1"), false);
  }

  private void assertLoaderIsFreed(ChildJvm jvm, boolean onGpu) throws Exception {
    jvm.with("-Dgpu.jmx", "-Doffload.profile=" + folder)
        .run(
            () -> {
              WeakReference<ClassLoader> loader = deploy();
              assertEquals(onGpu ? 1 : 0, Gpu.callCount(Reason.ENFORCED));
              for (int tries = 0; tries < 100 && !loader.refersTo(null); tries++) {
                System.gc();
                Thread.sleep(20);
              }
              assertTrue(loader.refersTo(null));
            });
  }

  @SuppressWarnings("removal") // JDK 17 keeps a thread group until it is destroyed.
  private static WeakReference<ClassLoader> deploy() throws Exception {
    byte[] code = classFile(Deployed.class);
    var loader =
        new ClassLoader() {
          final Class<?> app = defineClass(null, code, 0, code.length);
        };
    ThreadGroup group = (ThreadGroup) loader.app.getConstructor().newInstance();
    Thread thread = new Thread(group, (Runnable) group);
    thread.setContextClassLoader(loader);
    thread.start();
    thread.join();
    group.destroy();
    return new WeakReference<>(loader);
  }

  /** As Spring Boot packs an application, and with its launcher. */
  private Path nested(Class<?> main, Path... libraries) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    String manifest =
        """
        Manifest-Version: 1.0
        Main-Class: org.springframework.boot.loader.launch.JarLauncher
        Start-Class: %s
        """;
    entries.put("META-INF/MANIFEST.MF", manifest.formatted(main.getName()).getBytes(UTF_8));
    Jars.read(ChildJvm.BUILD.resolve("offload-tests.jar"))
        .forEach(
            (name, bytes) -> {
              if (name.startsWith("org/springframework/") || name.endsWith("FileSystemProvider")) {
                entries.put(name, bytes);
              }
            });
    entries.put("BOOT-INF/lib/app.jar", Files.readAllBytes(jarOf(main)));
    for (Path library : libraries) {
      entries.put("BOOT-INF/lib/" + library.getFileName(), Files.readAllBytes(library));
    }
    return Jars.write(folder.resolve("nested.jar"), entries);
  }

  @ParameterizedTest
  @EnumSource
  void theApplicationIsInANestedJar(Backend backend) throws Exception {
    Path offload = backend.selfContainedJar(folder);
    ChildJvm plain = new ChildJvm().with(GRANT + "ALL-UNNAMED", ALL);
    String withTheJar = nested(CheckedApp.class, offload).toString();
    assertEquals("ran: " + ON_GPU + "\n", plain.launch("-jar", withTheJar));

    plain.with("-javaagent:" + offload, traceOption());
    assertEquals("ran: " + ON_GPU + "\n", plain.launch("-jar", withTheJar));
    String sorted = plain.launch("-jar", nested(PlainApp.class).toString(), "5000");
    assertEquals(new ChildJvm().launch("-jar", jarOf(PlainApp.class).toString(), "5000"), sorted);
    assertTrue(
        traced("site", "n", "ran").stream()
            .anyMatch(line -> line.matches("app.PlainApp.sort:\\d+ 5000 gpu")));
  }

  @ParameterizedTest
  @CsvSource({"HOST,ALL-UNNAMED", "HOST,dev.offload", "CUDA,ALL-UNNAMED", "CUDA,dev.offload"})
  void nativeAccessIsDefaultGrantedOrDenied(Backend backend, String module) throws Exception {
    String offload = backend.selfContainedJar(folder).toString();
    String app = jarOf(CheckedApp.class).toString();
    String[] launch =
        module.equals("dev.offload")
            ? new String[] {"-p", offload, "--add-modules=" + module, "-jar", app}
            : new String[] {"-cp", offload + ":" + app, CheckedApp.class.getName()};
    String ran = "ran: " + ON_GPU + "\n";
    assertEquals(ran, new ChildJvm().with(ALL, GRANT + module).launch(launch));

    String byDefault = new ChildJvm().with(ALL).launch(launch);
    if (Runtime.version().feature() < 24) {
      assertEquals(ran, byDefault);
      return;
    }
    assertTrue(byDefault.endsWith(ran) && byDefault.contains(GRANT + module), byDefault);

    ChildJvm denying = new ChildJvm().with(ALL, "--illegal-native-access=deny");
    String denied = denying.launch(launch);
    assertTrue(denied.endsWith("ran: no-library no-library\n"), denied);
    assertEquals(1, messages(denied).size(), denied);
    assertTrue(messages(denied).get(0).contains(GRANT + module), denied);
    assertEquals(ran, denying.with(GRANT + module).launch(launch));
  }
}
