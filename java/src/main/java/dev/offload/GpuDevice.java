package dev.offload;

/** A CUDA device that this process can see. */
public final class GpuDevice {
  private final int index;
  private final String name;
  private final String computeCapability;
  private final int multiprocessors;
  private final long memoryBytes;

  /** Called by the native library. */
  GpuDevice(int index, String name, int major, int minor, int multiprocessors, long memoryBytes) {
    this.index = index;
    this.name = name;
    this.computeCapability = major + "." + minor;
    this.multiprocessors = multiprocessors;
    this.memoryBytes = memoryBytes;
  }

  /** Returns the position among the devices that {@code CUDA_VISIBLE_DEVICES} leaves visible. */
  public int index() {
    return index;
  }

  /** Returns the product name, such as {@code NVIDIA H200}. */
  public String name() {
    return name;
  }

  /** Returns the architecture's version, such as {@code 9.0}. */
  public String computeCapability() {
    return computeCapability;
  }

  /** Returns the number of streaming multiprocessors. */
  public int multiprocessors() {
    return multiprocessors;
  }

  /** Returns the total memory, used or not. */
  public long memoryBytes() {
    return memoryBytes;
  }

  @Override
  public String toString() {
    return "%d: %s (compute capability %s, %d multiprocessors, %d MiB)"
        .formatted(index, name, computeCapability, multiprocessors, memoryBytes >> 20);
  }
}
