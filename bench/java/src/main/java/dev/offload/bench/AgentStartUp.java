package dev.offload.bench;

import java.io.IOException;
import java.util.Arrays;

/**
 * Times a JVM that makes one sort, of 3 ints unless told, and exits. Usage: {@code AgentStartUp
 * [ROUNDS [SIZE]]}
 */
public final class AgentStartUp {
  private AgentStartUp() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Launches.compare(Program.class, args, 11, "ms", Launches.Result::millis);
  }

  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      Arrays.sort(new int[args.length == 0 ? 3 : Integer.parseInt(args[0])]);
    }
  }
}
