package dev.offload.bench;

import dev.offload.Decision;
import dev.offload.Gpu;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * {@code GpuArrays.sort} beside the JDK's two sorts, Java heap to Java heap. Sampling gives the
 * median as {@code p0.50}. For calls under some microseconds, use {@link DecisionSweep}.
 */
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 2, time = 1)
@Fork(
    value = 1,
    jvmArgsPrepend = {"-Dgpu.enable=sort", "--enable-native-access=ALL-UNNAMED"})
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class SortBenchmark {
  @Param("INT")
  public KeyType type;

  @Param({"100000", "1000000", "10000000"})
  public int size;

  @Param("UNIFORM")
  public Distribution distribution;

  private Object source;
  private Object keys;

  /** Puts the GPU's start-up outside the timing. */
  @State(Scope.Benchmark)
  public static class WarmGpu {
    @Setup
    public void warmUp() {
      if (!Gpu.warmUp()) {
        throw new IllegalStateException("there is no usable GPU to measure");
      }
    }
  }

  @Setup
  public void makeKeys() {
    source = distribution.newArray(type, size, 1);
    keys = type.newArray(size);
  }

  @Setup(Level.Invocation)
  public void unsort() {
    System.arraycopy(source, 0, keys, 0, size);
  }

  @TearDown
  public void sayWhereItRan() {
    Gpu.lastDecision().map(Decision::toString).ifPresent(System.out::println);
  }

  @Benchmark
  public void gpuArraysSort(WarmGpu unused) {
    type.gpuArraysSort.accept(keys);
  }

  @Benchmark
  public void arraysSort() {
    type.arraysSort.accept(keys);
  }

  @Benchmark
  public void parallelSort() {
    type.parallelSort.accept(keys);
  }
}
