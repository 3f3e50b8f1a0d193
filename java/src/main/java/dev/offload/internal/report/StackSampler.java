package dev.offload.internal.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Finds where a profiled program spends the time in which no sort or parallel stream runs. */
final class StackSampler implements Runnable {
  private static final long PERIOD_NANOS = 10_000_000;

  /** A sample stops all threads, so the next waits this many times as long as it took. */
  private static final int PAUSE_FACTOR = 30;

  /** native/profile/records.hpp explains the fields. */
  private record Place(String method, String runsIn) {}

  private final BooleanSupplier isInCall;
  private final Map<Place, Long> nanosByPlace = new HashMap<>();

  StackSampler(BooleanSupplier isInCall) {
    this.isInCall = isInCall;
  }

  @Override
  public void run() {
    long pause = PERIOD_NANOS;
    for (long last = System.nanoTime(); ; ) {
      LockSupport.parkNanos(pause);
      boolean unused = Thread.interrupted(); // A program may interrupt every thread.
      long start = System.nanoTime();
      try {
        if (!isInCall.getAsBoolean()) {
          sample(start - last);
          pause = Math.max(PERIOD_NANOS, PAUSE_FACTOR * cost(start));
        }
      } catch (OutOfMemoryError e) {
        // One sample fewer.
      } catch (SecurityException e) {
        return;
      }
      last = start;
    }
  }

  /** Most of a long time is the wait for a collection, which the sample has not caused. */
  private static long cost(long start) {
    return Math.min(System.nanoTime() - start, PERIOD_NANOS / 3);
  }

  private void sample(long nanos) {
    List<Place> running = new ArrayList<>();
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      Thread thread = entry.getKey();
      StackTraceElement[] stack = entry.getValue();
      // One that waits for input is runnable too, in a native method.
      if (thread.getState() == Thread.State.RUNNABLE
          && stack.length > 0
          && !stack[0].isNativeMethod()
          && !has(stack, "dev.offload.internal.")) {
        running.add(new Place(innermostOfProgram(stack), runnerOf(thread, stack)));
      }
    }
    if (!isInCall.getAsBoolean()) {
      add(running, nanos);
    }
  }

  private synchronized void add(List<Place> running, long nanos) {
    for (Place place : running) {
      nanosByPlace.merge(place, nanos / running.size(), Long::sum);
    }
  }

  private static String innermostOfProgram(StackTraceElement[] stack) {
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      if (!CallSite.isOfJdk(type) && !type.contains("$$Lambda")) {
        return type + "." + frame.getMethodName();
      }
    }
    return "";
  }

  private static String runnerOf(Thread thread, StackTraceElement[] stack) {
    if (has(stack, "java.util.stream.StreamSpliterators")
        || has(stack, "java.util.stream.AbstractTask")
        || has(stack, "java.util.ArrayPrefixHelpers")) {
      return "unhooked";
    } else if (has(stack, "java.util.concurrent.ThreadPoolExecutor")) {
      return "executor";
    } else if (has(stack, "java.util.concurrent.ForkJoin")) {
      return "fork-join";
    } else if (has(stack, "java.util.stream.AbstractPipeline")) {
      return "sequential-stream";
    }
    return thread.getName().equals("main") ? "one-thread" : "threads";
  }

  private static boolean has(StackTraceElement[] stack, String startOfClassName) {
    for (StackTraceElement frame : stack) {
      if (frame.getClassName().startsWith(startOfClassName)) {
        return true;
      }
    }
    return false;
  }

  synchronized void write(JsonLines file) {
    nanosByPlace.forEach(
        (place, nanos) ->
            file.write(
                json -> {
                  json.name("elsewhere").beginObject();
                  json.name("method").value(place.method());
                  json.name("runs_in").value(place.runsIn());
                  json.name("ns").value(nanos);
                  json.endObject();
                }));
    nanosByPlace.clear();
  }
}
