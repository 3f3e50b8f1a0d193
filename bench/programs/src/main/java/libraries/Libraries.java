package libraries;

import timing.Timer;

/**
 * Calls of published libraries' own APIs, on seeded data. Usage: {@code libraries.Libraries SCALE
 * [JOB...]}
 */
public final class Libraries {
  private Libraries() {}

  public static void main(String[] args) throws Exception {
    System.setProperty("slf4j.internal.verbosity", "WARN");
    Timer timer = new Timer();
    timer.add("smile-kmeans", SmileKMeans::new);
    timer.add("smile-knn", SmileNeighbours::new);
    timer.add("smile-logit", SmileLogit::new);
    timer.add("ejml-mult", EjmlProduct::new);
    timer.add("boofcv-edges", BoofCvEdges::new);
    timer.add("math3-ks", KolmogorovSmirnov::new);
    timer.run(args);
  }
}
