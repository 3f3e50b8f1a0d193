package dev.offload;

import dev.offload.internal.bridge.KernelArgument;
import dev.offload.internal.memory.ArrayCopies;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The arguments of one launch, with its DeviceArrays held where they are until it is closed. */
final class KernelArguments implements AutoCloseable {
  final KernelArgument[] all;

  /** Whether the launch has run to its end, so that its writes count. */
  boolean succeeded;

  private final List<Runnable> releases = new ArrayList<>();

  KernelArguments(int count) {
    all = new KernelArgument[count];
  }

  /** The values must suit the parameters. */
  void take(List<KernelParameter> parameters, Object[] values) {
    Map<DeviceArray, List<KernelArgument>> uses =
        new TreeMap<>(Comparator.comparing(array -> array.copies, ArrayCopies.waitingOrder()));
    for (int i = 0; i < all.length; i++) {
      all[i] = new KernelArgument(parameters.get(i).writable());
      if (values[i] instanceof DeviceArray array) {
        uses.computeIfAbsent(array, unused -> new ArrayList<>()).add(all[i]);
      } else {
        all[i].take(values[i]);
      }
    }
    uses.forEach(this::hold);
  }

  private void hold(DeviceArray array, List<KernelArgument> uses) {
    boolean writes = false;
    for (KernelArgument use : uses) {
      writes |= use.written;
    }
    Object mirror = null;
    long address = array.copies.acquire(writes);
    if (address != 0) {
      boolean asWriter = writes;
      releases.add(() -> array.copies.release(asWriter, succeeded));
    } else if (writes) {
      mirror = array.copies.borrowMirror();
      releases.add(array.copies::giveBack);
    } else {
      mirror = array.copies.forReading();
    }
    for (KernelArgument use : uses) {
      if (mirror != null) {
        use.take(mirror);
      } else {
        use.resident = array;
        use.bits = address;
      }
    }
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
  }
}
