package dev.offload.bench;

import java.io.IOException;

/**
 * Times a virtual thread's switch, which any use of JVMTI slows. It needs JDK 21. Usage: {@code
 * AgentVirtualThreads [ROUNDS]}
 */
public final class AgentVirtualThreads {
  private AgentVirtualThreads() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Launches.compare(Program.class, args, 5, "ns", result -> Double.parseDouble(result.output()));
  }

  /** Prints its best time for one {@code yield}, which unmounts the thread and mounts it again. */
  public static final class Program implements Runnable {
    private static final int YIELDS = 2000;
    private static final long NANOS = 2_000_000_000;

    private Program() {}

    public static void main(String[] args)
        throws ReflectiveOperationException, InterruptedException {
      System.setProperty("jdk.virtualThreadScheduler.parallelism", "1");
      Object thread =
          Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, new Program());
      ((Thread) thread).join();
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck")
    public void run() {
      long best = Long.MAX_VALUE;
      for (long first = System.nanoTime(); System.nanoTime() - first < NANOS; ) {
        long start = System.nanoTime();
        for (int i = 0; i < YIELDS; i++) {
          Thread.yield();
        }
        best = Math.min(best, System.nanoTime() - start);
      }
      System.out.println((double) best / YIELDS);
    }
  }
}
