package dev.offload.bench;

import dev.offload.Gpu;
import dev.offload.GpuArrays;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Times each operation on random ints beside the best way with the plain JDK, checks that the two
 * agree, and prints CSV. The sorts of objects take a tenth of the size.
 *
 * <p>It fails if a call did not run on the GPU, so small sizes need {@code gpu.enforce}.
 *
 * <p>Usage: {@code java -Dgpu.enable=sort ... FamilyTimes SIZE [CASE...]}
 */
public final class FamilyTimes {
  private static final int SEGMENT = 100;
  private static final int K = 100;

  private record Item(long key) {}

  /** {@code result} gives a hash of what the last run has left. */
  private record Trial(Runnable reset, Runnable offload, Runnable jdk, Supplier<Integer> result) {}

  private final int[] source;
  private final int[] keys;
  private final Map<String, Supplier<Trial>> cases = new LinkedHashMap<>();

  private FamilyTimes(int size) {
    source = (int[]) Distribution.UNIFORM.newArray(KeyType.INT, size, 1);
    keys = new int[size];
    cases.put("sort", () -> inPlace(() -> GpuArrays.sort(keys), () -> Arrays.parallelSort(keys)));
    cases.put(
        "sortDescending",
        () -> inPlace(() -> GpuArrays.sortDescending(keys), () -> PlainJdk.sortDescending(keys)));
    cases.put("argsort", this::argsort);
    cases.put("sortPairs", this::pairs);
    cases.put("sortSegments", this::segments);
    cases.put("sortRows", this::rows);
    cases.put(
        "topK", () -> reading(() -> GpuArrays.topK(source, K), () -> PlainJdk.topK(source, K)));
    cases.put(
        "select",
        () ->
            reading(
                () -> new int[] {GpuArrays.select(source, size / 2)},
                () -> new int[] {PlainJdk.select(source, size / 2)}));
    cases.put("buffer", this::bigEndianBuffer);
    cases.put("sortBy", () -> objects(false));
    cases.put("sortByList", () -> objects(true));
  }

  public static void main(String[] args) {
    if (args.length == 0 || !Gpu.warmUp()) {
      System.err.println(
          "usage: -Dgpu.enable=sort FamilyTimes SIZE [CASE...], on a host with a GPU");
      System.exit(2);
    }
    Map<String, Supplier<Trial>> cases = new FamilyTimes((int) Double.parseDouble(args[0])).cases;
    System.out.println("case,offload_ms,jdk_ms,speed_up,decision");
    for (String name : args.length > 1 ? List.of(args).subList(1, args.length) : cases.keySet()) {
      Supplier<Trial> setUp = cases.get(name);
      if (setUp == null) {
        throw new IllegalArgumentException(name + " is not one of " + cases.keySet());
      }
      measure(name, setUp.get());
    }
  }

  private static void measure(String name, Trial trial) {
    System.gc();
    double offload = Stopwatch.medianMillis(trial.reset, trial.offload);
    String detail = Stopwatch.requireGpu().detail();
    int result = trial.result.get();
    double jdk = Stopwatch.medianMillis(trial.reset, trial.jdk);
    if (result != trial.result.get()) {
      throw new IllegalStateException(name + " differs from the JDK's");
    }
    System.out.printf(
        Locale.ROOT, "%s,%.2f,%.2f,%.1f,%s%n", name, offload, jdk, jdk / offload, detail);
  }

  private void unsort() {
    Arrays.parallelSetAll(keys, i -> source[i]);
  }

  private Trial inPlace(Runnable offload, Runnable jdk) {
    return new Trial(this::unsort, offload, jdk, () -> Arrays.hashCode(keys));
  }

  private static Trial reading(Supplier<int[]> offload, Supplier<int[]> jdk) {
    int[][] last = new int[1][];
    return new Trial(
        () -> {},
        () -> last[0] = offload.get(),
        () -> last[0] = jdk.get(),
        () -> Arrays.hashCode(last[0]));
  }

  private Trial argsort() {
    return inPlace(() -> GpuArrays.argsort(source, keys), () -> PlainJdk.argsort(source, keys));
  }

  private Trial pairs() {
    int[] values = new int[keys.length];
    return new Trial(
        () -> {
          unsort();
          Arrays.parallelSetAll(values, i -> -i);
        },
        () -> GpuArrays.sortPairs(keys, values),
        () -> PlainJdk.sortPairs(keys, values),
        () -> Arrays.deepHashCode(new int[][] {keys, values}));
  }

  private Trial segments() {
    int[] offsets = IntStream.rangeClosed(0, keys.length / SEGMENT).map(i -> i * SEGMENT).toArray();
    return inPlace(
        () -> GpuArrays.sortSegments(keys, offsets), () -> PlainJdk.sortSegments(keys, offsets));
  }

  private Trial rows() {
    int[][] rows = new int[keys.length / SEGMENT][SEGMENT];
    return new Trial(
        () ->
            IntStream.range(0, rows.length)
                .parallel()
                .forEach(i -> System.arraycopy(source, i * SEGMENT, rows[i], 0, SEGMENT)),
        () -> GpuArrays.sortRows(rows),
        () -> Arrays.stream(rows).parallel().forEach(Arrays::sort),
        () -> Arrays.deepHashCode(rows));
  }

  private Trial bigEndianBuffer() {
    IntBuffer buffer =
        ByteBuffer.allocateDirect(Math.multiplyExact(Integer.BYTES, keys.length)).asIntBuffer();
    return new Trial(
        () -> buffer.put(0, source),
        () -> GpuArrays.sort(buffer),
        () -> {
          buffer.get(0, keys);
          Arrays.parallelSort(keys);
          buffer.put(0, keys);
        },
        buffer::hashCode);
  }

  /** The objects are shuffled, so that their order is not that of their addresses. */
  private Trial objects(boolean asList) {
    Random random = new Random(1);
    Item[] shuffled = random.longs(keys.length / 10).mapToObj(Item::new).toArray(Item[]::new);
    Collections.shuffle(Arrays.asList(shuffled), random);
    Comparator<Item> byKey = Comparator.comparingLong(Item::key);
    if (asList) {
      List<Item> list = new ArrayList<>();
      return new Trial(
          () -> {
            list.clear();
            list.addAll(Arrays.asList(shuffled));
          },
          () -> GpuArrays.sortBy(list, Item::key),
          () -> {
            Item[] items = list.toArray(new Item[0]);
            Arrays.parallelSort(items, byKey);
            list.clear();
            list.addAll(Arrays.asList(items));
          },
          list::hashCode);
    }
    Item[] items = shuffled.clone();
    return new Trial(
        () -> System.arraycopy(shuffled, 0, items, 0, items.length),
        () -> GpuArrays.sortBy(items, Item::key),
        () -> Arrays.parallelSort(items, byKey),
        () -> Arrays.hashCode(items));
  }
}
