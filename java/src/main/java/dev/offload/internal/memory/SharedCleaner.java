package dev.offload.internal.memory;

import java.lang.ref.Cleaner;

/** Has a class of its own, so that the thread starts only once something needs it. */
public final class SharedCleaner {
  public static final Cleaner INSTANCE = Cleaner.create();

  private SharedCleaner() {}
}
