package dev.offload.bench;

import dev.offload.Gpu;
import java.util.List;
import java.util.Locale;

/**
 * Times a hooked {@code Arrays.parallelSort} against the JDK's own, and prints CSV.
 *
 * <p>Usage: {@code java -javaagent:offload.jar -Dgpu.enable=sort ... ParallelSortSweep [TYPE...]
 * [DISTRIBUTION...] SIZE...}, with names such as {@code INT} and {@code SORTED}. None means all.
 */
public final class ParallelSortSweep {
  private static final int SMALLEST_HOOKED = 1000;

  private ParallelSortSweep() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    Hook.require("ParallelSortSweep [TYPE...] [DISTRIBUTION...] SIZE...");
    Hook hook = new Hook();
    Cases cases = Cases.parse(List.of(args));

    Batch.forEachWarmUp(
        cases.types(),
        (type, batch) -> {
          hook.bypassed(() -> batch.nanosPerSort(type.parallelSort));
          batch.nanosPerSort(type.parallelSort);
        });
    System.out.println("type,distribution,n,jdk_us,hooked_us,reason,to_jdk,verdict");
    cases.forEach((type, distribution, size) -> measure(type, distribution, size, hook));
  }

  private static void measure(KeyType type, Distribution distribution, int size, Hook hook) {
    Batch batch = new Batch(type, distribution, size);
    Duel times =
        new Duel(
            () -> hook.bypassed(() -> batch.nanosPerSort(type.parallelSort)),
            () -> batch.nanosPerSort(type.parallelSort));
    times.runToVerdict();
    System.out.printf(
        Locale.ROOT,
        "%s,%s,%d,%.3f,%.3f,%s,%.2f,%s%n",
        type,
        distribution,
        size,
        times.reference() / 1e3,
        times.hooked() / 1e3,
        size < SMALLEST_HOOKED ? "not-hooked" : Gpu.lastDecision().orElseThrow().reason().code(),
        times.hooked() / times.reference(),
        times.verdict());
  }
}
