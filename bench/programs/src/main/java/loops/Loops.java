package loops;

import timing.Timer;

/**
 * Loops of parallel streams, on data that can stay on the card and on data that cannot. Usage:
 * {@code loops.Loops SCALE [JOB...]}
 */
public final class Loops {
  private Loops() {}

  public static void main(String[] args) throws Exception {
    Timer timer = new Timer();
    timer.add("cg", ConjugateGradients::new);
    timer.add("rewrite-flat", RewrittenInputs.Flat::new);
    timer.add("rewrite-rows", RewrittenInputs.Rows::new);
    timer.run(args);
  }
}
