package dev.offload.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.spark.Partitioner;
import org.apache.spark.RangePartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.Function1;
import scala.Tuple2;
import scala.math.Ordering$;
import scala.reflect.ClassTag$;

/**
 * Sorts batches of keys, cuts each where Spark's range partitioner has a bound, shuffles the slices
 * whole, and sorts what arrives. So only samples and the ends of slices are ever boxed.
 *
 * <p>The partitioner sees a key as a <i>position</i>: its rank, then the partition that it came
 * from. That lets a frequent key spread over several partitions, in the order of the input. A
 * partition joins its slices in that order too, so the whole sort is stable.
 */
record BlockSort<B>(BlockType<B> type, int batchKeys, int partitionKeys) implements Serializable {
  private static final int MEAN_SAMPLE_GAP = 256;

  /** Spark's default of 20 leaves the largest partition about a third over the mean. */
  private static final int SAMPLES_PER_PARTITION = 1000;

  private enum PositionOrder implements Comparator<Tuple2<Long, Integer>> {
    INSTANCE;

    @Override
    public int compare(Tuple2<Long, Integer> a, Tuple2<Long, Integer> b) {
      int byRank = a._1().compareTo(b._1());
      return byRank != 0 ? byRank : a._2().compareTo(b._2());
    }
  }

  JavaRDD<B> run(JavaRDD<B> blocks, int partitions) {
    Partitioner ranges = rangesOf(blocks, partitions);
    JavaRDD<B> sorted =
        JavaPairRDD.fromJavaRDD(
                blocks.mapPartitionsWithIndex((source, in) -> slices(source, in, ranges), false))
            .partitionBy(ranges)
            .values()
            .mapPartitions(this::sortPartition);
    // With the real class tag, so that collect works in Scala too.
    Function1<B, B> same = (Function1<B, B> & Serializable) block -> block;
    return sorted.rdd().map(same, ClassTag$.MODULE$.<B>apply(type.blockClass())).toJavaRDD();
  }

  private Partitioner rangesOf(JavaRDD<B> blocks, int partitions) {
    return new RangePartitioner<Tuple2<Long, Integer>, Boolean>(
        partitions,
        blocks.mapPartitionsWithIndex(this::samples, false).map(at -> new Tuple2<>(at, true)).rdd(),
        true,
        SAMPLES_PER_PARTITION,
        Ordering$.MODULE$.comparatorToOrdering(PositionOrder.INSTANCE),
        ClassTag$.MODULE$.apply(Tuple2.class));
  }

  /** Every key is as likely to be taken, whatever the size of its block. */
  private Iterator<Tuple2<Long, Integer>> samples(int source, Iterator<B> blocks) {
    SplittableRandom random = new SplittableRandom(source);
    List<Tuple2<Long, Integer>> samples = new ArrayList<>();
    long next = random.nextInt(MEAN_SAMPLE_GAP);
    while (blocks.hasNext()) {
      B block = blocks.next();
      int length = type.lengthOf(block);
      for (; next < length; next += random.nextInt(1, 2 * MEAN_SAMPLE_GAP)) {
        samples.add(position(block, (int) next, source));
      }
      next -= length;
    }
    return samples.iterator();
  }

  private Tuple2<Long, Integer> position(B keys, int index, int source) {
    return new Tuple2<>(type.rank(keys, index), source);
  }

  /** Holds one batch at a time. */
  private Iterator<Tuple2<Tuple2<Long, Integer>, byte[]>> slices(
      int source, Iterator<B> blocks, Partitioner ranges) {
    Blocks<B> keys = new Blocks<>(type, blocks);
    return Stream.iterate(0, number -> keys.hasKeys(), number -> number + 1)
        .flatMap(number -> cut(sorted(keys.take(batchKeys)), source, number, ranges).stream())
        .iterator();
  }

  private List<Tuple2<Tuple2<Long, Integer>, byte[]>> cut(
      B batch, int source, int number, Partitioner ranges) {
    long place = Slices.place(source, number);
    List<Tuple2<Tuple2<Long, Integer>, byte[]>> slices = new ArrayList<>();
    int length = type.lengthOf(batch);
    for (int from = 0; from < length; ) {
      Tuple2<Long, Integer> first = position(batch, from, source);
      int partition = ranges.getPartition(first);
      int to = from + 1;
      for (int beyond = length; to < beyond; ) {
        int middle = (to + beyond) >>> 1;
        if (ranges.getPartition(position(batch, middle, source)) == partition) {
          to = middle + 1;
        } else {
          beyond = middle;
        }
      }
      slices.add(new Tuple2<>(first, Slices.pack(type, place, batch, from, to - from)));
      from = to;
    }
    return slices;
  }

  private Iterator<B> sortPartition(Iterator<byte[]> arriving) {
    List<byte[]> slices = new ArrayList<>();
    long count = 0;
    while (arriving.hasNext()) {
      byte[] slice = arriving.next();
      slices.add(slice);
      count += Slices.keyCount(type, slice);
      if (count > partitionKeys) {
        throw new IllegalStateException(
            "a partition has over "
                + partitionKeys
                + " keys, the most that an array holds; ask for more partitions");
      }
    }
    slices.sort(Slices.INPUT_ORDER);
    B keys = type.newBlock((int) count);
    int filled = 0;
    for (byte[] slice : slices) {
      Slices.unpack(type, slice, keys, filled);
      filled += Slices.keyCount(type, slice);
    }
    slices.clear(); // The JVM's sort needs that room to merge.
    return count == 0 ? Collections.emptyIterator() : List.of(sorted(keys)).iterator();
  }

  private B sorted(B keys) {
    type.sort(keys);
    return keys;
  }
}
