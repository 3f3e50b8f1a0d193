package dev.offload.spark;

import dev.offload.Decision;
import dev.offload.Gpu;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * The app.jar of {@link SubmitTest}. It fails on a wrong result, and names each job of which the
 * GPU made every block.
 */
public final class SubmittedApp {
  static final String ON_GPU = "on the GPU: ";
  private static final int BLOCKS = 16;
  private static final int BLOCK_KEYS = 20_000;
  private static final int PARTITIONS = 8;

  /** As every Scala lambda is. */
  private interface SerializableOperator extends LongUnaryOperator, Serializable {}

  private interface StreamJob extends Serializable {
    long[] run(LongStream keys);
  }

  private record Halves(int high, int low) {}

  private SubmittedApp() {}

  public static void main(String[] args) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      JavaRDD<Integer> numbers =
          spark.parallelize(IntStream.range(0, BLOCKS).boxed().toList(), PARTITIONS);
      JavaRDD<long[]> blocks = numbers.map(SubmittedApp::block);
      long[] all =
          IntStream.range(0, BLOCKS)
              .mapToObj(SubmittedApp::block)
              .flatMapToLong(Arrays::stream)
              .toArray();
      check(
          "sort",
          GpuRdds.sort(blocks, long[].class, PARTITIONS).map(keys -> withSide(keys, "sort")),
          Arrays.stream(all).sorted().toArray());
      sortPairs(numbers, all);
      streams(spark, blocks, all);
    }
  }

  /** With many equal keys. */
  private static long[] block(int number) {
    return new Random(number).longs(BLOCK_KEYS, -5000, 5000).toArray();
  }

  /** A value is its key's index in the whole input. */
  private static void sortPairs(JavaRDD<Integer> numbers, long[] all) {
    JavaPairRDD<long[], long[]> pairs =
        numbers.mapToPair(
            n -> {
              long first = (long) n * BLOCK_KEYS;
              return new Tuple2<>(block(n), LongStream.range(first, first + BLOCK_KEYS).toArray());
            });
    long[] stableOrder =
        IntStream.range(0, all.length)
            .boxed()
            .sorted(Comparator.comparingLong(i -> all[i]))
            .mapToLong(i -> i)
            .toArray();
    check(
        "sortPairs",
        GpuRdds.sortPairs(pairs, long[].class, long[].class, PARTITIONS)
            .map(sorted -> withSide(sorted._2(), "sortPairs")),
        stableOrder);
  }

  /** Neighbouring jobs differ in their terminals, so that none passes on an earlier decision. */
  private static void streams(JavaSparkContext spark, JavaRDD<long[]> blocks, long[] all) {
    Broadcast<long[]> weights = spark.broadcast(new Random(0).longs(1024).toArray());
    checkStream(
        "stream",
        "toArray",
        blocks,
        all,
        keys -> {
          long[] table = weights.value();
          return keys.map(key -> mixed(key) * table[(int) key & 1023]).toArray();
        });

    checkStream(
        "objects",
        "toList",
        blocks,
        all,
        keys ->
            keys.mapToObj(key -> new Halves((int) (mixed(key) >> 32), (int) key)).toList().stream()
                .mapToLong(halves -> (long) halves.high() * halves.low())
                .toArray());

    long salt = all[0];
    SerializableOperator salted = key -> key ^ salt;
    SerializableOperator mixing = SubmittedApp::mixed;
    checkStream(
        "serializableLambdas",
        "toArray",
        blocks,
        all,
        keys -> keys.map(salted).map(mixing).toArray());
  }

  private static long mixed(long key) {
    long bits = key;
    for (int round = 0; round < 20; round++) {
      bits = bits * 6364136223846793005L + (bits >>> 29);
    }
    return bits;
  }

  private static void checkStream(
      String name, String terminal, JavaRDD<long[]> blocks, long[] all, StreamJob job) {
    JavaRDD<Tuple2<long[], Boolean>> results =
        blocks.mapPartitions(
            partition -> {
              List<Tuple2<long[], Boolean>> done = new ArrayList<>();
              while (partition.hasNext()) {
                long[] block = job.run(Arrays.stream(partition.next()).parallel());
                done.add(withSide(block, terminal));
              }
              return done.iterator();
            });
    check(name, results, job.run(Arrays.stream(all)));
  }

  /** Pairs a block with whether this thread's last call was that operation, and ran on the GPU. */
  private static Tuple2<long[], Boolean> withSide(long[] block, String operation) {
    Optional<Decision> last = Gpu.lastDecision().filter(d -> d.operation().equals(operation));
    return new Tuple2<>(block, last.filter(d -> d.gpuElementCount() == block.length).isPresent());
  }

  private static void check(String name, JavaRDD<Tuple2<long[], Boolean>> job, long[] expected) {
    List<Tuple2<long[], Boolean>> results = job.collect();
    long[] actual = results.stream().flatMapToLong(result -> Arrays.stream(result._1())).toArray();
    if (!Arrays.equals(expected, actual)) {
      throw new AssertionError(name + " gave a wrong result");
    }
    if (results.stream().allMatch(Tuple2::_2)) {
      System.out.println(ON_GPU + name);
    }
  }
}
