package dev.offload.bench;

import java.io.IOException;
import java.util.stream.IntStream;

/**
 * Times a new JVM's parallel loops over rows of floats, which do too little to gain from a GPU.
 * Usage: {@code AgentShortStreams [ROUNDS [CALLS ROWS WIDTH]]}
 */
public final class AgentShortStreams {
  private AgentShortStreams() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Launches.compare(Program.class, args, 9, "ms", result -> Double.parseDouble(result.output()));
  }

  /** Prints the time of all its calls, the cold ones included. */
  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      String[] shape = args.length == 0 ? new String[] {"400", "100000", "64"} : args;
      int calls = Integer.parseInt(shape[0]);
      float[][] rows = new float[Integer.parseInt(shape[1])][Integer.parseInt(shape[2])];
      long start = System.nanoTime();
      for (int call = 0; call < calls; call++) {
        IntStream.range(0, rows.length).parallel().forEach(i -> scale(rows[i]));
      }
      System.out.println((double) (System.nanoTime() - start) / 1e6);
    }

    private static void scale(float[] row) {
      for (int j = 0; j < row.length; j++) {
        row[j] = 0.5f * row[j] + 1;
      }
    }
  }
}
