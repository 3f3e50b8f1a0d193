package apps;

import timing.Timer;

/**
 * Parallel Java as it is commonly written, with no thought of a GPU. Usage: {@code apps.Apps SCALE
 * [JOB...]}
 */
public final class Apps {
  private Apps() {}

  public static void main(String[] args) throws Exception {
    Timer timer = new Timer();
    timer.add("pathtrace", PathTracer::new);
    timer.add("kmeans", KMeans::new);
    timer.add("image", ImagePipeline::new);
    timer.add("risk", Risk::new);
    timer.add("pagerank", PageRank::new);
    timer.add("heat", Heat::new);
    timer.add("knn", EmbeddingSearch::new);
    timer.add("logreg", LogReg::new);
    timer.add("analytics", Analytics::new);
    timer.add("editdist", SpellCheck::new);
    timer.add("sortrecords", SortRecords::new);
    timer.add("primes", Primes::new);
    timer.add("llm", Llm::new);
    timer.add("nbody", NBodyExecutor::new);
    timer.run(args);
  }
}
