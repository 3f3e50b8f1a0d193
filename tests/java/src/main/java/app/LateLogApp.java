package app;

import java.util.Arrays;
import java.util.logging.LogManager;

/** Chooses its log manager only after a sort. */
public final class LateLogApp {
  public static final class Manager extends LogManager {}

  private LateLogApp() {}

  public static void main(String[] args) throws InterruptedException {
    Arrays.sort(new int[] {2, 1});
    Thread.sleep(700); // For gpu.jmx to notice the call.
    System.setProperty("java.util.logging.manager", Manager.class.getName());
    System.out.println(LogManager.getLogManager().getClass().getName());
  }
}
