package dev.offload.spark;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Times the sort of random longs, with the GPU and without, against {@code sortBy}; or of those
 * with a double each, against {@code sortByKey}. Each run starts from cached blocks and ends with a
 * check of every key and value. Usage: {@code spark/run BUILD compare|compare-pairs KEYS}
 */
public final class SortComparison {
  private static final int BLOCK_KEYS = 1_000_000;
  private static final int MOST_BLOCKS_FOR_SPARK = 200;
  private static final int PARTITIONS = Timing.CORES;

  /** The sorts of one input. */
  private record Rivals(
      String ourName,
      Supplier<JavaRDD<Digest>> ours,
      String theirName,
      Supplier<JavaRDD<Digest>> theirs) {}

  private SortComparison() {}

  /** Of a partition's keys, which must be in order. Not a record, which Kryo cannot write. */
  private static final class Digest {
    private final long count;
    private final long sum;
    private final long first;
    private final long last;

    Digest(long count, long sum, long first, long last) {
      this.count = count;
      this.sum = sum;
      this.first = first;
      this.last = last;
    }

    static Iterator<Digest> of(PrimitiveIterator.OfLong keys) {
      if (!keys.hasNext()) {
        return List.<Digest>of().iterator();
      }
      long first = keys.nextLong();
      long last = first;
      long count = 1;
      long sum = first;
      while (keys.hasNext()) {
        long key = keys.nextLong();
        check(key >= last);
        last = key;
        count++;
        sum += key;
      }
      return List.of(new Digest(count, sum, first, last)).iterator();
    }

    Digest then(Digest next) {
      check(last <= next.first);
      return new Digest(count + next.count, sum + next.sum, first, next.last);
    }
  }

  private static void check(boolean holds) {
    if (!holds) {
      throw new AssertionError("the result is wrong");
    }
  }

  public static void main(String[] args) throws Exception {
    boolean pairs = args[0].equals("compare-pairs");
    int blockCount = (int) Math.ceil(Double.parseDouble(args[1]) / BLOCK_KEYS);
    // Spark's sort holds some 100 bytes for a key, and should not have to spill.
    int mibForBlock = (blockCount <= MOST_BLOCKS_FOR_SPARK ? 120 : 40) * (pairs ? 2 : 1);
    for (boolean gpu : Cluster.hasGpu() ? List.of(true, false) : List.of(false)) {
      String option = gpu ? "-Dgpu.enable=sort" : "-Dgpu.disable=all";
      try (JavaSparkContext spark = Timing.start(gpu, 1024 + blockCount * mibForBlock, option)) {
        compare(spark, blockCount, pairs, gpu);
      }
    }
  }

  private static void compare(JavaSparkContext spark, int blockCount, boolean pairs, boolean gpu) {
    JavaRDD<long[]> blocks =
        spark
            .parallelize(IntStream.range(0, blockCount).boxed().toList(), PARTITIONS)
            .map(seed -> new SplittableRandom(seed).longs(BLOCK_KEYS).toArray());
    Rivals sorts = pairs ? ofPairs(blocks) : ofKeys(blocks);
    long sum = blocks.map(block -> LongStream.of(block).sum()).reduce(Long::sum);
    long count = (long) blockCount * BLOCK_KEYS;

    time(sorts.ourName + (gpu ? ", GPU" : ", no GPU"), 6, count, sum, sorts.ours);
    if (gpu) {
      Timing.printCalls(spark);
    } else if (blockCount <= MOST_BLOCKS_FOR_SPARK) {
      time(sorts.theirName, 4, count, sum, sorts.theirs);
    }
  }

  private static Rivals ofKeys(JavaRDD<long[]> blocks) {
    blocks.cache().count();
    return new Rivals(
        "GpuRdds.sort",
        () ->
            GpuRdds.sort(blocks, long[].class, PARTITIONS)
                .flatMap(keys -> Digest.of(Arrays.stream(keys).iterator())),
        "sortBy",
        () ->
            blocks
                .flatMap(block -> Arrays.stream(block).iterator())
                .sortBy(key -> key, true, PARTITIONS)
                .mapPartitions(keys -> Digest.of(unboxed(keys, key -> key))));
  }

  private static Rivals ofPairs(JavaRDD<long[]> keys) {
    JavaPairRDD<long[], double[]> blocks =
        keys.mapToPair(
            block ->
                new Tuple2<>(
                    block, Arrays.stream(block).mapToDouble(SortComparison::valueOf).toArray()));
    blocks.cache().count();
    return new Rivals(
        "GpuRdds.sortPairs",
        () ->
            GpuRdds.sortPairs(blocks, long[].class, double[].class, PARTITIONS)
                .flatMap(
                    block ->
                        Digest.of(Arrays.stream(checkedKeys(block._1(), block._2())).iterator())),
        "sortByKey",
        () ->
            blocks
                .flatMapToPair(
                    block ->
                        IntStream.range(0, block._1().length)
                            .mapToObj(i -> new Tuple2<>(block._1()[i], block._2()[i]))
                            .iterator())
                .sortByKey(true, PARTITIONS)
                .mapPartitions(
                    pairs -> Digest.of(unboxed(pairs, pair -> checkedKey(pair._1(), pair._2())))));
  }

  private static double valueOf(long key) {
    return (double) (key >>> 11);
  }

  private static long checkedKey(long key, double value) {
    check(value == valueOf(key));
    return key;
  }

  private static long[] checkedKeys(long[] keys, double[] values) {
    for (int i = 0; i < keys.length; i++) {
      check(values[i] == valueOf(keys[i]));
    }
    return keys;
  }

  private static <T> PrimitiveIterator.OfLong unboxed(Iterator<T> rows, ToLongFunction<T> key) {
    return new PrimitiveIterator.OfLong() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public long nextLong() {
        return key.applyAsLong(rows.next());
      }
    };
  }

  private static void time(
      String name, int runs, long count, long sum, Supplier<JavaRDD<Digest>> sort) {
    Timing.print(
        "%s, %,d keys".formatted(name, count),
        runs,
        () -> {
          Digest all = sort.get().collect().stream().reduce(Digest::then).orElseThrow();
          check(all.count == count && all.sum == sum);
        });
  }
}
