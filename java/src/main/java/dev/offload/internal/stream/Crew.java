package dev.offload.internal.stream;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/** The JVM's side of a call in parts. Any number of threads may work for it. */
final class Crew {
  private final Ledger ledger;
  private final Parts parts;

  Crew(Ledger ledger, Parts parts) {
    this.ledger = ledger;
    this.parts = parts;
  }

  /** Returns false if none was left. An exception ends the call for all. */
  boolean runLeaf() {
    boolean failed = true;
    try {
      ForkJoinPool pool = ForkJoinTask.getPool();
      if (pool != null && pool.isTerminating()) {
        throw new CancellationException(); // As shutdownNow cancels the JDK's queued leaves.
      }
      Segment leaf = ledger.takeLeaf();
      if (leaf != null) {
        ledger.finishLeaf(leaf, parts.runLeaf(leaf));
      }
      failed = false;
      return leaf != null;
    } finally {
      if (failed) {
        ledger.close();
      }
    }
  }

  void runAllLeaves() {
    while (runLeaf()) {}
  }

  /** As the JDK runs a stream: in this thread's pool, or else here and in the common one. */
  void runInPool(int tasks) {
    new Task(null, this, tasks).invoke();
  }

  /** There are more than threads, for those that the pool adds while an element blocks. */
  @SuppressWarnings("serial") // It is never serialised.
  private static final class Task extends CountedCompleter<@Nullable Void> {
    private final Crew crew;
    private final int tasks;

    Task(@Nullable Task parent, Crew crew, int tasks) {
      super(parent);
      this.crew = crew;
      this.tasks = tasks;
    }

    @Override
    public void compute() {
      for (int mine = tasks; mine > 1; mine -= mine / 2) {
        addToPendingCount(1);
        new Task(this, crew, mine / 2).fork();
      }
      crew.runAllLeaves();
      propagateCompletion();
    }
  }
}
