package dev.offload.bench;

import java.io.IOException;
import java.util.Arrays;

/** Times a JVM that makes one small sort and exits. Usage: {@code AgentStartUp [ROUNDS]} */
public final class AgentStartUp {
  private AgentStartUp() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int rounds = args.length == 0 ? 11 : Integer.parseInt(args[0]);
    Launches.compare(Program.class, rounds, "ms", Launches.Result::millis);
  }

  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      Arrays.sort(new int[] {3, 1, 2});
    }
  }
}
