package dev.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeKernels;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.memory.SharedCleaner;
import dev.offload.internal.report.Errand;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;

/**
 * A kernel in the application's own CUDA C++. It needs {@code -Dgpu.enable=elementwise}, a GPU and
 * NVRTC, since the JVM cannot run it instead.
 *
 * <pre>{@code
 * String source = """
 *     extern "C" __global__ void scale(float* values, float factor, int n) {
 *       int i = blockIdx.x * blockDim.x + threadIdx.x;
 *       if (i < n) values[i] *= factor;
 *     }""";
 * try (GpuKernel scale = GpuKernel.compile(source, "scale")) {
 *   scale.launch(values.length, values, 2f, values.length);
 * }
 * }</pre>
 *
 * <p>Any number of threads may launch a kernel at once.
 */
public final class GpuKernel implements AutoCloseable {
  private static final int USUAL_BLOCK = 256;

  private final String name;
  private final long address;
  private final Cleaner.Cleanable cleanable;
  private final List<KernelParameter> parameters;
  private final int mostThreadsPerBlock;

  /** Launches share it, and closing takes it alone. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private boolean closed;

  private GpuKernel(String name, long address) {
    this.name = name;
    this.address = address;
    parameters = KernelParameter.parse(NativeKernels.signature(address));
    mostThreadsPerBlock = NativeKernels.mostThreadsPerBlock(address);
    cleanable = SharedCleaner.INSTANCE.register(this, () -> NativeKernels.free(address));
  }

  /**
   * Compiles the source, or finds it in the kernel cache, and loads one of its kernels.
   *
   * @param name of an {@code extern "C" __global__} function at global scope
   * @throws CompileException if the source has errors, or no such kernel that Java can call
   * @throws GpuException if the feature is off, or there is no GPU or no NVRTC
   */
  public static GpuKernel compile(String source, String name) {
    if (!name.matches("[A-Za-z_]\\w*")) {
      throw new IllegalArgumentException("\"" + name + "\" is not the plain name of a function");
    } else if (source.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("the source has a NUL at index " + source.indexOf('\0'));
    }
    String failure = "the kernel " + name + " cannot be compiled";
    if (Settings.CURRENT.mode(Feature.ELEMENTWISE) == Mode.OFF) {
      String cure = "not enabled; set -Dgpu.enable=elementwise, and check gpu.disable";
      throw new GpuException(failure, new Problem(Reason.DISABLED, cure));
    } else if (!Engine.load()) {
      throw new GpuException(failure, Objects.requireNonNull(Engine.problem()));
    }
    Call call = new Call();
    long address = NativeKernels.compile(source.getBytes(UTF_8), name.getBytes(UTF_8), call);
    if (address == 0) {
      throw new GpuException(failure, Engine.trouble(call));
    }
    GpuKernel kernel = new GpuKernel(name, address);
    kernel.checkParameters();
    return kernel;
  }

  private void checkParameters() {
    for (int i = 0; i < parameters.size(); i++) {
      if (!parameters.get(i).passable()) {
        close();
        throw new CompileException(
            "Java cannot pass parameter %d of %s; use numbers, and pointers to flat arrays"
                .formatted(i + 1, name));
      }
    }
  }

  /** Returns the largest block that the kernel's registers and launch bounds allow. */
  public int maxThreadsPerBlock() {
    return mostThreadsPerBlock;
  }

  /**
   * Launches at least {@code threads} threads, in one dimension. The last block is filled up, so
   * the kernel must check its index. With no threads, it only checks the arguments.
   */
  public void launch(int threads, Object... arguments) {
    if (threads < 0) {
      throw new IllegalArgumentException("threads(" + threads + ") < 0");
    }
    int block = Math.min(USUAL_BLOCK, mostThreadsPerBlock);
    run(new int[] {-Math.floorDiv(-threads, block), 1, 1, block, 1, 1, 0}, arguments);
  }

  /**
   * Runs the kernel, and waits for it. A number must have its parameter's kind and size. A pointer
   * takes a {@link DeviceArray} or a primitive array of its element type. A heap array is copied to
   * the GPU, and what the kernel changes is copied back; if the launch fails, it is left as it was.
   *
   * @throws IllegalArgumentException if the arguments or the block's size do not suit the kernel
   * @throws IllegalStateException if the kernel or an array is closed
   * @throws GpuException if the GPU refuses the launch or fails
   */
  public void launch(Grid grid, Object... arguments) {
    if (grid.threadsPerBlock() > mostThreadsPerBlock) {
      throw new IllegalArgumentException(
          "%s takes at most %d threads in a block, not %d"
              .formatted(name, mostThreadsPerBlock, grid.threadsPerBlock()));
    }
    run(grid.sizes, arguments);
  }

  private void run(int[] grid, Object[] arguments) {
    Object[] values = arguments.clone();
    checkArguments(values);
    lock.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("the kernel " + name + " is closed");
      } else if (grid[0] > 0) {
        runOrThrow(grid, values);
      }
    } finally {
      lock.readLock().unlock();
      Reference.reachabilityFence(this);
    }
  }

  private void runOrThrow(int[] grid, Object[] values) {
    try (Errand errand = new Errand("launch", totalThreads(grid))) {
      Call call = errand.call;
      boolean done = tryToRun(grid, values, call);
      if (!done && Engine.trouble(call).reason() == Reason.DEVICE_MEMORY) {
        DeviceMemory.reclaim();
        done = tryToRun(grid, values, call);
      }
      Problem trouble = done ? null : Engine.trouble(call);
      errand.end(trouble);
      if (trouble != null) {
        throw new GpuException("the kernel " + name + " failed", trouble);
      }
    }
  }

  private static long totalThreads(int[] grid) {
    return (long) grid[0] * grid[1] * grid[2] * grid[3] * grid[4] * grid[5];
  }

  private boolean tryToRun(int[] grid, Object[] values, Call call) {
    try (KernelArguments arguments = new KernelArguments(values.length)) {
      arguments.take(parameters, values);
      arguments.succeeded = NativeKernels.launch(address, grid, arguments.all, call);
      return arguments.succeeded;
    }
  }

  private void checkArguments(Object[] values) {
    if (values.length != parameters.size()) {
      throw new IllegalArgumentException(
          "%s takes %d arguments, not %d".formatted(this, parameters.size(), values.length));
    }
    for (int i = 0; i < values.length; i++) {
      if (!parameters.get(i).accepts(values[i])) {
        throw new IllegalArgumentException(
            "argument %d of %s must be %s, not %s"
                .formatted(
                    i + 1,
                    this,
                    parameters.get(i),
                    values[i] == null ? null : values[i].getClass().getCanonicalName()));
      }
    }
  }

  /** Waits for launches in progress, and unloads the kernel. Closing again does nothing. */
  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      closed = true;
      cleanable.clean();
    } finally {
      lock.writeLock().unlock();
    }
  }

  /** Returns the name and the parameters in Java's terms: {@code scale(float[], float, int)}. */
  @Override
  public String toString() {
    return parameters.stream()
        .map(KernelParameter::toString)
        .collect(Collectors.joining(", ", name + "(", ")"));
  }

  /**
   * The shape of a launch: {@code Grid.blocks(64, 64).threads(16, 16)}. Each method throws {@link
   * IllegalArgumentException} for a size outside CUDA's limits. Immutable.
   */
  public static final class Grid {
    private static final int[] MOST_BLOCKS = {Integer.MAX_VALUE, 65_535, 65_535};
    private static final int[] MOST_THREADS = {1024, 1024, 64};

    /** As {@link NativeKernels#launch} takes them. */
    private final int[] sizes;

    private Grid(int... sizes) {
      this.sizes = sizes;
    }

    /** Returns a grid with one to three dimensions of blocks, each of one thread. */
    public static Grid blocks(int... counts) {
      return new Grid(1, 1, 1, 1, 1, 1, 0).with(0, "blocks", counts, MOST_BLOCKS);
    }

    /** Returns this grid with one to three dimensions of threads in each block. */
    public Grid threads(int... counts) {
      return with(3, "threads", counts, MOST_THREADS);
    }

    /**
     * Returns this grid with so much {@code extern __shared__} memory for each block. Its limit
     * depends on the GPU, so it is the launch that refuses too much.
     */
    public Grid sharedBytes(int bytes) {
      check("shared bytes", bytes, 0, Integer.MAX_VALUE);
      int[] changed = sizes.clone();
      changed[6] = bytes;
      return new Grid(changed);
    }

    private int threadsPerBlock() {
      return sizes[3] * sizes[4] * sizes[5];
    }

    private Grid with(int start, String what, int[] counts, int[] most) {
      check("dimensions of " + what, counts.length, 1, most.length);
      int[] changed = sizes.clone();
      for (int axis = 0; axis < most.length; axis++) {
        changed[start + axis] = axis < counts.length ? counts[axis] : 1;
        check(what + " in " + "xyz".charAt(axis), changed[start + axis], 1, most[axis]);
      }
      return new Grid(changed);
    }

    private static void check(String what, int count, int least, int most) {
      if (count < least || count > most) {
        throw new IllegalArgumentException(
            "a grid has from " + least + " to " + most + " " + what + ", not " + count);
      }
    }
  }

  /** The source has errors, or lacks the kernel. The message is NVRTC's log, or says what lacks. */
  public static final class CompileException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private CompileException(String message) {
      super(message);
    }
  }
}
