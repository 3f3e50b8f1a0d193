package dev.offload;

import java.lang.ref.Cleaner;

/** Has a class of its own, so that the thread starts only once something needs it. */
final class SharedCleaner {
  static final Cleaner INSTANCE = Cleaner.create();

  private SharedCleaner() {}
}
