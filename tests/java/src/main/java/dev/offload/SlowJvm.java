package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.stream.IntStream;

/**
 * Work that the JVM only interprets, so that even the host test device wins. Its results can be
 * checked at once.
 */
final class SlowJvm {
  private static final int ROUNDS = 400;
  private static final int OFFSET = spin(0, ROUNDS);
  private static final int FACTOR = spin(1, ROUNDS) - OFFSET;

  private SlowJvm() {}

  static String[] options() {
    return new String[] {
      "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude," + SlowJvm.class.getName() + "::spin"
    };
  }

  /** With the agent, and the cost model unless the options say otherwise. */
  static ChildJvm on(Backend backend, String... options) {
    return backend
        .jvmWithFaults(AgentFixture.AGENT, "-Dgpu.enable=all", "-XX:ActiveProcessorCount=2")
        .with(options())
        .with(options);
  }

  static int spin(int x, int rounds) {
    int value = x;
    for (int round = 0; round < rounds; round++) {
      value = value * 31 + round;
    }
    return value;
  }

  /** It takes some microseconds. */
  static int slowly(int x) {
    return spin(x, ROUNDS);
  }

  static int quickly(int x) {
    return x * FACTOR + OFFSET;
  }

  /** The same as {@link #slowly}, but a kernel traps for one {@code x}. */
  static int slowlyBut(int x, int trapping) {
    return slowly(x) + (x == trapping ? Thread.currentThread().getName().length() * 0 : 0);
  }

  /** Makes a call that the GPU cannot finish alone, and checks that each element ran once. */
  static void runWithOneTrap(int count) {
    int[] out = new int[count];
    IntStream.range(0, count).parallel().forEach(i -> out[i] += slowlyBut(i, count / 10 * 7));
    assertEachRanOnce(out);
  }

  static void assertEachRanOnce(int[] out) {
    assertArrayEquals(IntStream.range(0, out.length).map(SlowJvm::quickly).toArray(), out);
  }
}
