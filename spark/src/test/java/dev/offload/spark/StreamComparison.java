package dev.offload.spark;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * Times a parallel stream in {@code mapPartitions} that finds each point's nearest centre, on plain
 * executors and under the agent. All runs must agree. Usage: {@code spark/run BUILD compare-streams
 * POINTS}
 */
public final class StreamComparison {
  private static final int BLOCK_POINTS = 250_000;
  private static final int DIMENSIONS = 8;
  private static final int CENTRES = 256;

  private StreamComparison() {}

  public static void main(String[] args) throws Exception {
    int blockCount = (int) Math.ceil(Double.parseDouble(args[0]) / BLOCK_POINTS);
    Set<List<Long>> results = new HashSet<>();
    for (boolean gpu : Cluster.hasGpu() ? List.of(true, false) : List.of(false)) {
      String[] options = gpu ? new String[] {Cluster.AGENT, "-Dgpu.enable=all"} : new String[0];
      try (JavaSparkContext spark = Timing.start(gpu, 1024 + 40 * blockCount, options)) {
        JavaRDD<double[]> blocks =
            spark
                .parallelize(IntStream.range(0, blockCount).boxed().toList(), Timing.CORES)
                .map(seed -> randomPoints(seed, BLOCK_POINTS));
        blocks.cache().count();
        JavaRDD<Long> sums = sumsOfNearest(blocks, spark.broadcast(randomPoints(-1, CENTRES)));
        Timing.print(
            "%s, %,d points"
                .formatted(gpu ? "agent" : "no agent", (long) blockCount * BLOCK_POINTS),
            6,
            () -> results.add(List.copyOf(sums.collect())));
        if (gpu) {
          Timing.printCalls(spark);
        }
      }
    }
    if (results.size() != 1) {
      throw new AssertionError("the runs differ: " + results);
    }
  }

  private static double[] randomPoints(int seed, int count) {
    return new SplittableRandom(seed).doubles((long) count * DIMENSIONS).toArray();
  }

  private static JavaRDD<Long> sumsOfNearest(JavaRDD<double[]> blocks, Broadcast<double[]> model) {
    return blocks.mapPartitions(
        partition -> {
          double[] centres = model.value();
          List<Long> sums = new ArrayList<>();
          while (partition.hasNext()) {
            double[] points = partition.next();
            sums.add(
                IntStream.range(0, points.length / DIMENSIONS)
                    .parallel()
                    .mapToLong(i -> nearest(points, i, centres))
                    .sum());
          }
          return sums.iterator();
        });
  }

  private static int nearest(double[] points, int point, double[] centres) {
    int best = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int centre = 0; centre < centres.length / DIMENSIONS; centre++) {
      double distance = 0;
      for (int d = 0; d < DIMENSIONS; d++) {
        double gap = points[point * DIMENSIONS + d] - centres[centre * DIMENSIONS + d];
        distance += gap * gap;
      }
      if (distance < least) {
        least = distance;
        best = centre;
      }
    }
    return best;
  }
}
