package dev.offload.internal.bridge;

import java.security.AccessController;
import java.security.PrivilegedAction;

/**
 * Makes Offload's threads. They outlive whichever code first needed them, so they must inherit
 * nothing that would keep its class loader alive.
 */
public final class Threads {
  /** Before this JDK, a thread keeps the protection domains of its maker's stack. */
  private static final int FIRST_JDK_WITHOUT_ACCESS_CONTROL = 24;

  /** Whatever -Xss is, since they start CUDA and translate code. */
  private static final long STACK_BYTES = 8 << 20;

  private Threads() {}

  @SuppressWarnings("removal")
  public static Thread newDaemon(Runnable task, String name) {
    Maker maker = new Maker(task, name);
    return Runtime.version().feature() < FIRST_JDK_WITHOUT_ACCESS_CONTROL
        ? AccessController.doPrivileged(maker)
        : maker.run();
  }

  /** Returns false if there is no thread to be had, for which no call must fail. */
  public static boolean tryToStartDaemon(Runnable task, String name) {
    try {
      newDaemon(task, name).start();
      return true;
    } catch (OutOfMemoryError | SecurityException e) {
      return false;
    }
  }

  /** Not a lambda, since a JVM's first lambda costs its caller milliseconds. */
  private record Maker(Runnable task, String name) implements PrivilegedAction<Thread> {
    @Override
    public Thread run() {
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      Thread thread = new Thread(root, task, name, STACK_BYTES, false);
      thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
      thread.setDaemon(true);
      return thread;
    }
  }
}
