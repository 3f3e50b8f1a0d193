package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.report.Jfr;
import dev.offload.internal.report.Reporting;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.List;

/**
 * Loads what a program's first parallel stream needs, on a spare core while the agent starts. That
 * takes as long as a hundred short streams. It initialises no class that reads a setting or the
 * common pool, which the program may yet configure.
 */
public final class Preloader implements Runnable {
  private Preloader() {}

  public static void start() {
    if (Runtime.getRuntime().availableProcessors() > 1) {
      Threads.tryToStartDaemon(new Preloader(), "offload-preloader");
    }
  }

  @Override
  public void run() {
    try {
      link(Call.class, CallCounts.class, Reason.class, StreamReader.class, StreamJob.class);
      link(Operation.class, Pipeline.class, StreamPool.class, Outcome.class, LambdaRouter.class);
      link(Reporting.class, Routing.class, Jfr.class, Site.class, Screening.class, Engine.class);
      link(DeviceMemory.class, SharedCall.class, StreamParts.class, StreamCuts.class);
      link(Segment.class, Ledger.class, Workload.class, GpuSide.class, Crew.class, Watcher.class);
      link(LeafStreams.class, Terminal.class, Repeat.class, JdkFields.class, SourceReader.class);
      link(StreamSource.class, Stage.class, Splits.class, Split.class, StreamSteps.class);
      link(ReducedParts.class, Gathering.class, Tail.class, ListRanges.class);
      initialiseBeforeAnyStream();
    } catch (IllegalAccessException | RuntimeException | Error e) {
      // A stream meets whatever concerns the application.
    }
  }

  /**
   * An initialiser that finds no stack fails for good. In the midst of a stream that would fail the
   * program's calls, and here it only leaves them to the JDK.
   */
  static void initialiseBeforeAnyStream() throws IllegalAccessException {
    Lookup lookup = MethodHandles.lookup();
    for (Class<?> type :
        List.of(
            Call.class,
            CallCounts.class,
            Site.class,
            Jfr.class,
            Engine.class,
            Watcher.class,
            Terminal.class,
            Stage.Kind.class,
            StreamSource.Form.class)) {
      lookup.ensureInitialized(type);
    }
    for (Class<?> host :
        List.of(
            Terminal.class, StreamSteps.class, StreamParts.class, Splits.class, Reducers.class)) {
      for (Class<?> member : host.getNestMembers()) {
        if (member.isSynthetic()) {
          lookup.ensureInitialized(member); // The tables of its switches.
        }
      }
    }
  }

  private static void link(Class<?>... hosts) {
    for (Class<?> host : hosts) {
      for (Class<?> member : host.getNestMembers()) {
        Object unused = member.getConstructors(); // HotSpot verifies a class before it answers.
      }
    }
  }
}
