package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The JVM ends with its own exit code and in silence, whatever the GPU is doing. */
class ExitTest {
  private enum Ending {
    RETURN,
    EXIT,
    HALT;

    int code() {
      return this == RETURN ? 0 : 42;
    }

    void happen() {
      if (this == EXIT) {
        System.exit(code());
      } else if (this == HALT) {
        Runtime.getRuntime().halt(code());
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
  void duringSortsOnDaemonThreads(Backend backend) throws Exception {
    for (Ending ending : Ending.values()) {
      ChildJvm jvm = backend.jvm("-Dgpu.enforce=sort").expectingExit(ending.code());
      assertEquals("", jvm.run(() -> endDuringSorts(ending)));
    }
  }

  private static void endDuringSorts(Ending ending) throws InterruptedException {
    CountDownLatch sortedOnGpu = new CountDownLatch(6);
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

  @ParameterizedTest
  @EnumSource
  void aShutdownHookMayStillSort(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=sort")
            .run(
                () -> {
                  Runnable sort = () -> System.out.println(Keys.checkedSort(int.class, 500_000));
                  Keys.assertSorts(Reason.ENFORCED, int.class, 5000);
                  Runtime.getRuntime().addShutdownHook(new Thread(sort));
                });
    assertTrue(output.matches("sort .*\\((enforced|shutting-down)\\).*\n"), output);
  }
}
