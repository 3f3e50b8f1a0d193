package dev.offload.internal.bridge;

import dev.offload.DeviceArray;
import org.jspecify.annotations.Nullable;

/**
 * The one object in which the native library reads a {@link Pipeline} and its {@link Routing}, and
 * writes an {@link Outcome}. Those explain the fields.
 */
public final class PipelineFrame {
  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
  private static final @Nullable Object[] NO_FUNCTIONS = {};

  @Nullable Object source;
  final char sourceType;
  final long first;
  final long count;
  final int[] steps;
  final char[] types;
  @Nullable Object[] functions;
  final boolean hasIdentity;
  final long identity;
  final boolean onOneThread;

  long site;
  double expectedNanos = Double.POSITIVE_INFINITY;
  volatile int variant;
  boolean holdsArrays;

  /** The JVM's count, which respects a container's CPU quota. */
  final int processors = PROCESSORS;

  long value;
  long least;
  long greatest;
  long passed;
  @Nullable Object array;
  boolean translated;
  @Nullable String kernelSource;
  @Nullable DeviceArray busyArray;

  // See lend.
  boolean lent;
  volatile boolean recalled;

  private PipelineFrame(Pipeline pipeline) {
    source = pipeline.source;
    sourceType = pipeline.sourceType;
    first = pipeline.first;
    count = pipeline.count;
    steps = pipeline.steps;
    types = pipeline.types;
    functions = pipeline.functions;
    hasIdentity = pipeline.identity != null;
    identity = pipeline.identity == null ? 0 : encode(pipeline.identity);
    onOneThread = pipeline.onOneThread;
  }

  PipelineFrame(Pipeline pipeline, Routing routing) {
    this(pipeline);
    site = routing.site;
    expectedNanos = routing.expectedNanos;
    variant = routing.variant;
    holdsArrays = routing.holdsArrays;
  }

  /**
   * Returns a running call, for another thread to look at. The native library holds the call's
   * objects only while it holds the frame's monitor, and stops once the frame is recalled.
   */
  public static PipelineFrame lend(Pipeline pipeline, int variant) {
    PipelineFrame frame = new PipelineFrame(pipeline);
    frame.variant = variant;
    frame.lent = true;
    return frame;
  }

  /** Afterwards nothing keeps the call's objects alive. Returns its {@link Routing#variant}. */
  public int recall() {
    recalled = true;
    synchronized (this) {
      source = null;
      functions = NO_FUNCTIONS;
    }
    return variant;
  }

  void copyTo(Routing routing, Outcome outcome) {
    routing.variant = variant;
    outcome.value = value;
    outcome.least = least;
    outcome.greatest = greatest;
    outcome.passed = passed;
    outcome.array = array;
    outcome.translated = translated;
    outcome.kernelSource = kernelSource;
    outcome.busy = busyArray != null;
  }

  /** Gives a number the form of {@link Outcome#value}. */
  private static long encode(Number number) {
    return number instanceof Double || number instanceof Float
        ? Double.doubleToRawLongBits(number.doubleValue())
        : number.longValue();
  }
}
