package app;

import dev.offload.DeviceArray;
import dev.offload.GpuArrays;
import java.util.SplittableRandom;

/** An application's own thread group, whose thread is the first to need each of Offload's. */
public final class Deployed extends ThreadGroup implements Runnable {
  public Deployed() {
    super("deployed");
  }

  @Override
  public void run() {
    GpuArrays.sort(new SplittableRandom(1).ints(100_000).toArray());
    DeviceArray.ofInts(1).close();
  }
}
