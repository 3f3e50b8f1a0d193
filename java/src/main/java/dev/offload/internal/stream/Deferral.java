package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.NativeKeeping;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.memory.JavaHeap;
import dev.offload.internal.memory.SharedCleaner;
import java.util.ArrayList;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread's results that stay on the card; see native/keep/deferral.hpp. While it is open the
 * heap is out of date, so the hook must {@link #settle} it before the JDK or the program runs
 * anything that {@link #goOn} has not followed.
 */
final class Deferral {
  private final long handle = NativeKeeping.newDeferral();

  /** The calls that the JVM must run again if the card loses their results. */
  private final ArrayList<Pipeline> log = new ArrayList<>();

  /** For transfers that belong to no call. There may be no heap left by then. */
  private final Call unreported = new Call();

  private boolean mayBeOpen;

  /** Whether the thread's present call may return with it open. */
  private boolean isFollowed;

  private Deferral() {
    SharedCleaner.INSTANCE.register(this, new Release(handle));
  }

  /** The library must be loaded. */
  static Deferral of(Call thread) {
    if (thread.deferral == null) {
      thread.deferral = new Deferral();
    }
    return (Deferral) thread.deferral;
  }

  static @Nullable Deferral openOn(Call thread) {
    return thread.deferral instanceof Deferral own && own.mayBeOpen ? own : null;
  }

  /** For a call that enters the hook. */
  void arrive() {
    isFollowed = false;
    NativeKeeping.arrive(handle);
  }

  boolean isFollowed() {
    return isFollowed;
  }

  void precedeOffer(Routing routing) {
    log.ensureCapacity(log.size() + 1);
    routing.deferral = handle;
    routing.freeHeap = JavaHeap.freeBytes();
    isFollowed = false;
    mayBeOpen = true;
  }

  void followOffer(Routing routing, Pipeline pipeline) {
    routing.deferral = 0;
    noteState(routing.isLogged ? pipeline : null);
  }

  private void noteState(@Nullable Pipeline logged) {
    int calls = NativeKeeping.loggedCalls(handle);
    mayBeOpen = calls >= 0;
    if (calls <= (logged == null ? 0 : 1)) {
      log.clear();
    }
    if (logged != null) {
      log.add(logged);
    }
  }

  /** Lets the call return this result, and writes back unless the thread will reach another. */
  void goOn(@Nullable Object result, Call details) {
    long up = details.bytesUp;
    long down = details.bytesDown;
    boolean isIntact = NativeKeeping.goOn(handle, result, JavaHeap.freeBytes(), details);
    follow(isIntact, details.bytesUp - up, details.bytesDown - down);
    isFollowed = true;
  }

  static void tryLookAhead(Site site, @Nullable Object result) {
    NativeKeeping.tryLookAhead(site.handle(), result, JavaHeap.freeBytes());
  }

  /** The native library calls it before the JVM throws an OutOfMemoryError on this thread. */
  static void settleBeforeError() {
    Deferral deferral = openOn(Call.ofThisThread());
    if (deferral != null && deferral.isFollowed) {
      deferral.settle();
    }
  }

  void settle() {
    settle(unreported);
  }

  /** Brings the heap up to date. */
  void settle(Call details) {
    long up = details.bytesUp;
    long down = details.bytesDown;
    boolean isIntact = NativeKeeping.settle(handle, details);
    follow(isIntact, details.bytesUp - up, details.bytesDown - down);
  }

  private void follow(boolean isIntact, long bytesUp, long bytesDown) {
    CallCounts.bytesUp.addAndGet(bytesUp);
    CallCounts.bytesDown.addAndGet(bytesDown);
    noteState(null);
    if (!isIntact) {
      replay();
    }
  }

  private void replay() {
    Call thread = Call.ofThisThread();
    boolean wasInProgress = thread.inProgress;
    thread.inProgress = true;
    NativeKeeping.rewind(handle);
    int call = 0;
    try {
      for (; call < log.size(); call++) {
        runAgain(log.get(call));
        NativeKeeping.redoWrites(handle, call);
      }
    } finally {
      // After an error, the program at least finds its own writes.
      for (; call < log.size(); call++) {
        NativeKeeping.redoWrites(handle, call);
      }
      thread.inProgress = wasInProgress;
      NativeKeeping.close(handle);
      noteState(null);
    }
  }

  /** For its side effects. */
  private static void runAgain(Pipeline call) {
    int steps = call.intermediateSteps();
    Object action = call.step(steps) == Step.FOR_EACH ? call.function(steps) : new Ignoring();
    new Terminal(Operation.FOR_EACH, action).run(StreamSteps.ofSteps(call));
  }

  private static final class Ignoring
      implements IntConsumer, LongConsumer, DoubleConsumer, Consumer<Object> {
    @Override
    public void accept(int element) {}

    @Override
    public void accept(long element) {}

    @Override
    public void accept(double element) {}

    @Override
    public void accept(Object element) {}
  }

  private record Release(long handle) implements Runnable {
    @Override
    public void run() {
      NativeKeeping.freeDeferral(handle);
    }
  }
}
