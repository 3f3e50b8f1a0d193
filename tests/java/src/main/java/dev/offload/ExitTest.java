package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The JVM ends with its own exit code and in silence, whatever the GPU is doing. */
class ExitTest {
  private enum Ending {
    RETURN,
    EXIT,
    HALT,
    TERMINATE;

    int code() {
      return this == RETURN ? 0 : this == TERMINATE ? 143 : 42;
    }

    void happen() throws Exception {
      if (this == EXIT) {
        System.exit(code());
      } else if (this == HALT) {
        Runtime.getRuntime().halt(code());
      } else if (this == TERMINATE) {
        new ProcessBuilder("sh", "-c", "kill -TERM $PPID").start();
        Thread.sleep(60_000);
      }
    }
  }

  private static void startDaemon(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }

  @ParameterizedTest
  @EnumSource
  void duringCallsOnDaemonThreads(Backend backend) throws Exception {
    for (Ending ending : List.of(Ending.RETURN, Ending.EXIT, Ending.HALT)) {
      ChildJvm jvm = backend.jvm("-Dgpu.enforce=all").expectingExit(ending.code());
      assertEquals("", jvm.run(() -> endDuringCalls(ending)));
    }
  }

  private static void endDuringCalls(Ending ending) throws Exception {
    CountDownLatch sortedOnGpu = new CountDownLatch(6);
    CountDownLatch raisedOnGpu = new CountDownLatch(1);
    startDaemon(
        () -> {
          for (int[] counts = new int[2_000_000]; ; ) {
            GpuArrays.forEach(counts.length, i -> counts[i]++);
            if (Gpu.lastDecision().orElseThrow().ranOnGpu()) {
              raisedOnGpu.countDown();
            }
          }
        });
    for (int thread = 0; thread < 3; thread++) {
      startDaemon(
          () -> {
            for (long[] keys = new long[2_000_000]; ; ) {
              GpuArrays.sort(keys);
              if (Gpu.lastDecision().orElseThrow().ranOnGpu()) {
                sortedOnGpu.countDown();
              }
            }
          });
    }
    sortedOnGpu.await();
    raisedOnGpu.await();
    ending.happen();
  }

  @ParameterizedTest
  @EnumSource
  void duringTheWarmUp(Backend backend) throws Exception {
    for (int step = 0; step < 6; step++) {
      Ending ending = Ending.values()[step % 3];
      long millis = 10 + 60L * step;
      ChildJvm jvm = backend.jvm("-Dgpu.enable=sort").expectingExit(ending.code());
      String output =
          jvm.run(
              () -> {
                startDaemon(Gpu::warmUp);
                Thread.sleep(millis);
                ending.happen();
              });
      assertEquals("", output);
    }
  }

  @Test
  void duringNvrtcsFirstCompilation() throws Exception {
    String explanation = compilingJvm().run(ExitTest::compileALambda);
    assumeFalse(explanation.contains("install NVRTC"), "no NVRTC");
    assertTrue(explanation.contains("translated and compiled"), explanation);

    String terminated = compilingJvm().expectingExit(143).run(ExitTest::terminateWhileCompiling);
    assertTrue(terminated.contains("the hook ran"), terminated);

    ChildJvm halted = compilingJvm().expectingExit(Ending.HALT.code());
    halted.run(
        () -> {
          startCompiling();
          Ending.HALT.happen();
        });
  }

  /** Needs no GPU. */
  private static ChildJvm compilingJvm() {
    return new ChildJvm()
        .with("--enable-native-access=ALL-UNNAMED", "-Dgpu.explain=true", "-Dgpu.cache=off");
  }

  private static void compileALambda() {
    double[] values = new double[100_000];
    GpuArrays.map(values, values, x -> Math.sin(x));
  }

  private static void startCompiling() throws Exception {
    startDaemon(ExitTest::compileALambda);
    while (!Files.readString(Path.of("/proc/self/maps")).contains("libnvrtc-builtins")) {
      Thread.sleep(2);
    }
  }

  private static void terminateWhileCompiling() throws Exception {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("the hook ran")));
    Process killer = new ProcessBuilder("sh", "-c", "read go && kill -TERM $PPID").start();
    startCompiling();
    Thread.sleep(5);
    killer.getOutputStream().write('\n');
    killer.getOutputStream().close();
    Thread.sleep(60_000);
  }

  /** The pause lets Offload's own hook end first. */
  private static void addLateHook(Runnable task) {
    Runnable late =
        () -> {
          AgentFixture.spinIf(true, 100);
          task.run();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(late));
  }

  @ParameterizedTest
  @EnumSource
  void theGpuServesShutdownHooks(Backend backend) throws Exception {
    for (Ending ending : List.of(Ending.RETURN, Ending.EXIT, Ending.TERMINATE)) {
      ChildJvm jvm = backend.jvm("-Dgpu.enforce=sort").expectingExit(ending.code());
      String output =
          jvm.run(
              () -> {
                DeviceArray.OfInt state = DeviceArray.of(new int[] {3, 1, 2});
                addLateHook(
                    () -> {
                      GpuArrays.sort(state);
                      assertTrue(Gpu.lastDecision().orElseThrow().ranOnGpu());
                      System.out.print(Arrays.toString(state.toArray()));
                    });
                ending.happen();
              });
      assertEquals("[1, 2, 3]", output);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aShutdownHookMayBeTheFirstToUseTheGpu(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=sort")
            .run(() -> addLateHook(() -> System.out.print(Keys.checkedSort(int.class, 5000))));
    assertTrue(output.contains("ran on the gpu (enforced)"), output);
  }
}
