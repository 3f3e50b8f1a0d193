package dev.offload;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It leaves no room for other tests")
class FullCardTest extends AgentFixture {
  private static final int MIB = 1 << 20;

  @Test
  void anotherProcessHoldsNearlyAllOfTheCard() throws Exception {
    // The two contexts take 1 GiB of that.
    besideAProcessThatSpares(
        3L << 30,
        () -> {
          LargeKeys.fillAndSortOnGpu(new long[256 * MIB], 1);
          Decided.assertDetailHas("pieces");
        });
    besideAProcessThatSpares(0, () -> Keys.assertSorts(Reason.DEVICE_MEMORY, long.class, MIB));
  }

  private void besideAProcessThatSpares(long bytes, ChildJvm.Scenario scenario) throws Exception {
    ChildJvm hog = Backend.CUDA.jvm(ENFORCE, "-Dgpu.devices=0");
    String full = folder.resolve("full").toString();
    Future<String> hogging = hog.runAsync(() -> fillTheCardWhileThereIs(Path.of(full), bytes));
    try {
      while (!Files.exists(Path.of(full)) && !hogging.isDone()) {
        Thread.sleep(50);
      }
      Backend.CUDA.jvm(ENFORCE, "-Xmx4g", "-Dgpu.devices=0").run(scenario);
    } finally {
      Files.deleteIfExists(Path.of(full));
      hogging.get();
    }
  }

  private static void fillTheCardWhileThereIs(Path sign, long spared) throws Exception {
    List<DeviceArray.OfInt> blocks = new ArrayList<>();
    long left = Gpu.devices().get(0).memoryBytes() - spared;
    do {
      // With its slack, a whole 128 MiB would take one more of the card's pages of 2 MiB.
      blocks.add(DeviceArray.ofInts(32 * MIB - 1024));
      left -= 128 * MIB;
    } while (left > 0 && blocks.get(blocks.size() - 1).isOnDevice());
    Files.createFile(sign);
    while (Files.exists(sign)) {
      Thread.sleep(50);
    }
    blocks.forEach(DeviceArray.OfInt::close);
  }
}
