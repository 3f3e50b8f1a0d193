package dev.offload.internal.memory;

import dev.offload.internal.bridge.Threads;
import java.lang.ref.Cleaner;
import java.util.concurrent.ThreadFactory;

/** Has a class of its own, so that the thread starts only once something needs it. */
public final class SharedCleaner {
  public static final Cleaner INSTANCE = Cleaner.create(new Naming());

  private SharedCleaner() {}

  /** A cleaner with the usual name might be the program's. */
  private static final class Naming implements ThreadFactory {
    @Override
    public Thread newThread(Runnable task) {
      return Threads.newDaemon(task, "offload-cleaner");
    }
  }
}
