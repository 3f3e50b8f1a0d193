package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.memory.ArrayCopies;
import java.util.Iterator;
import java.util.Set;
import java.util.TreeSet;

/** One offer to the native library, made again if another thread has one of its device arrays. */
abstract class Offer {
  final Routing routing;
  final Outcome outcome;
  final Call call;

  Offer(Routing routing, Outcome outcome, Call call) {
    this.routing = routing;
    this.outcome = outcome;
    this.call = call;
  }

  /** Returns whether the GPU is still usable. */
  abstract boolean makeOnce();

  /** Leaves in {@link Outcome#failure} whatever is thrown. */
  final Reason make() {
    boolean usable;
    try {
      usable = makeOnce();
      if (outcome.busy != null) {
        usable = makeWhenFree();
      }
    } catch (Throwable e) {
      // Such as a static initialiser's, which would not throw it a second time.
      outcome.failure = e;
      call.problem = "the call threw " + e.getClass().getName();
      return Reason.TRAP;
    } finally {
      CallCounts.addBytes(call);
    }
    if (!usable) {
      Engine.warmUp(); // Fails at once, and so records the problem.
    }
    return Engine.reasonOf(call);
  }

  /** Each try holds all the arrays that have been busy, so there are no more tries than arrays. */
  private boolean makeWhenFree() {
    Set<ArrayCopies> awaited = new TreeSet<>(ArrayCopies.waitingOrder());
    routing.holdsArrays = true;
    boolean usable = true;
    while (outcome.busy instanceof ArrayCopies busy) {
      awaited.add(busy);
      outcome.busy = null;
      usable = makeHolding(awaited.iterator());
    }
    return usable;
  }

  private boolean makeHolding(Iterator<ArrayCopies> arrays) {
    return arrays.hasNext() ? arrays.next().alone(() -> makeHolding(arrays)) : makeOnce();
  }
}
