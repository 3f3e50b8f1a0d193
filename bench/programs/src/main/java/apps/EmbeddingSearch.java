package apps;

import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import timing.Job;

/** Search: top-10 by cosine similarity over document embeddings, query after query. */
final class EmbeddingSearch implements Job<String> {
  record Document(int id, String title, float[] embedding) {}

  record Match(Document document, double score) {}

  private final List<Document> corpus;
  private final List<float[]> queries;

  EmbeddingSearch(double scale) {
    int dim = scale == 0 ? 32 : 384;
    var rnd = new SplittableRandom(6);
    corpus =
        IntStream.range(0, Scale.size(scale, 2000, 300_000))
            .mapToObj(i -> new Document(i, "doc" + i, vector(rnd, dim)))
            .toList();
    queries = Stream.generate(() -> vector(rnd, dim)).limit(scale == 0 ? 3 : 25).toList();
  }

  static float[] vector(SplittableRandom rnd, int dim) {
    float[] v = new float[dim];
    for (int i = 0; i < dim; i++) {
      v[i] = rnd.nextFloat() - .5f;
    }
    return v;
  }

  static double cosine(float[] a, float[] b) {
    float dot = 0;
    float na = 0;
    float nb = 0;
    for (int i = 0; i < a.length; i++) {
      dot += a[i] * b[i];
      na += a[i] * a[i];
      nb += b[i] * b[i];
    }
    return dot / Math.sqrt(na * nb);
  }

  List<Match> search(float[] query, int k) {
    return corpus.parallelStream()
        .map(d -> new Match(d, cosine(query, d.embedding())))
        .sorted(Comparator.comparingDouble(Match::score).reversed())
        .limit(k)
        .toList();
  }

  @Override
  public String run() {
    long hash = 0;
    for (float[] q : queries) {
      for (Match m : search(q, 10)) {
        hash = hash * 31 + m.document().id();
      }
    }
    return Long.toString(hash);
  }
}
