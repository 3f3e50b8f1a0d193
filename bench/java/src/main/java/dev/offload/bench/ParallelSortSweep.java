package dev.offload.bench;

import dev.offload.Gpu;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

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
    List<String> words = new ArrayList<>(List.of(args));
    List<KeyType> types = take(KeyType.values(), words);
    List<Distribution> distributions = take(Distribution.values(), words);
    int[] sizes = words.stream().mapToInt(size -> (int) Double.parseDouble(size)).toArray();

    Batch.forEachWarmUp(
        types,
        (type, batch) -> {
          hook.bypassed(() -> batch.nanosPerSort(type.parallelSort));
          batch.nanosPerSort(type.parallelSort);
        });
    System.out.println("type,distribution,n,jdk_us,hooked_us,reason,to_jdk,verdict");
    for (int size : sizes) {
      for (KeyType type : types) {
        for (Distribution distribution : distributions) {
          measure(type, distribution, size, hook);
        }
      }
    }
  }

  /** Removes the names of constants from the words, and returns those constants or else all. */
  private static <E extends Enum<E>> List<E> take(E[] all, List<String> words) {
    List<E> named = Stream.of(all).filter(value -> words.contains(value.name())).toList();
    named.forEach(value -> words.remove(value.name()));
    return named.isEmpty() ? List.of(all) : named;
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
