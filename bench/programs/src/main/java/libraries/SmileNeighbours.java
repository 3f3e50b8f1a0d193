package libraries;

import smile.math.distance.EuclideanDistance;
import smile.neighbor.LinearSearch;
import timing.Job;

/** The ten nearest neighbours of each query, by brute force. */
final class SmileNeighbours implements Job<Long> {
  private final LinearSearch<double[], double[]> search;
  private final double[][] queries;

  SmileNeighbours(double scale) {
    int dimensions = Scale.pick(scale, 8, 128);
    double[][] points = Blobs.of(Scale.size(scale, 2000, 200_000), dimensions, 20, 1, 4);
    queries = Blobs.of(Scale.pick(scale, 3, 300), dimensions, 20, 1, 5);
    search = LinearSearch.of(points, new EuclideanDistance());
  }

  @Override
  public Long run() {
    long hash = 0;
    for (double[] query : queries) {
      for (var neighbour : search.search(query, 10)) {
        hash = hash * 31 + neighbour.index;
      }
    }
    return hash;
  }

  @Override
  public String checksum(Long hash) {
    return Long.toHexString(hash);
  }
}
