package dev.offload.spark;

import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.reflect.ClassTag$;

/** Operations on primitive keys that an RDD holds in arrays. */
public final class GpuRdds {
  /** Enough to repay a trip to the GPU, and at most 32 MiB of keys. */
  private static final int BATCH_KEYS = 1 << 22;

  private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

  private GpuRdds() {}

  /**
   * Sorts the keys of all blocks as {@code Arrays.sort} would sort them in one array. Each
   * partition of the result holds one sorted block, or none if it has no keys, and no key in it is
   * greater than one in a later partition. The blocks that were given are not changed.
   *
   * <p>Like {@code sortBy}, this starts a job to sample the keys, so cache an RDD that is costly to
   * compute. A partition does not spill: twice its keys must fit in the executor's heap.
   *
   * @param <A> the type of a block
   * @param blocks arrays of any lengths
   * @param blockType {@code int[].class}, or another array of primitive numbers or chars
   * @param partitions how many partitions the result has; fewer if there are very few keys
   * @throws IllegalArgumentException for another type, or fewer than one partition
   */
  public static <A> JavaRDD<A> sort(JavaRDD<A> blocks, Class<A> blockType, int partitions) {
    return run(blocks, KeyType.of(blockType), partitions);
  }

  /**
   * As {@link #sort}, for blocks that are an array of keys and an array of as many values. Each
   * value moves with its key. The sort is stable: equal keys keep the order of the input's
   * partitions, of the blocks in each, and of their indices. All NaNs are equal.
   *
   * <p>A block whose arrays differ in length fails the first job that reads it. A partition needs
   * twice its bytes in the executor's heap, or its bytes and 16 for each key if that is more.
   *
   * @param <K> the type of an array of keys
   * @param <V> the type of an array of values
   * @param blocks pairs of arrays, of any lengths
   * @param keyType {@code int[].class}, or another array of primitive numbers or chars
   * @param valueType an array of any primitive type
   * @param partitions how many partitions the result has; fewer if there are very few keys
   * @throws IllegalArgumentException for another type, or fewer than one partition
   */
  public static <K, V> JavaPairRDD<K, V> sortPairs(
      JavaPairRDD<K, V> blocks, Class<K> keyType, Class<V> valueType, int partitions) {
    return JavaPairRDD.fromRDD(
        run(blocks.rdd().toJavaRDD(), PairType.of(keyType, valueType), partitions).rdd(),
        ClassTag$.MODULE$.apply(keyType),
        ClassTag$.MODULE$.apply(valueType));
  }

  private static <B> JavaRDD<B> run(JavaRDD<B> blocks, BlockType<B> type, int partitions) {
    if (partitions < 1) {
      throw new IllegalArgumentException("partitions must be at least 1, not " + partitions);
    }
    return new BlockSort<>(type, BATCH_KEYS, LARGEST_ARRAY).run(blocks, partitions);
  }
}
