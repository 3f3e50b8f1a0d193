package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.UnknownJdkException;
import dev.offload.internal.stream.SourceReader.SourceFailure;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where the agent's hook hands over a parallel stream. Only the bridge refers to this object, so
 * the application cannot reach its access to the JDK.
 */
public final class StreamHook implements BiFunction<Object, @Nullable Object[], @Nullable Object> {
  /** Null while the hook is off. */
  private volatile @Nullable Lookup inJdk;

  private volatile @Nullable StreamReader reader;
  private boolean warned;

  public void open(Lookup inJdk) {
    this.inJdk = inJdk;
  }

  /**
   * Runs a terminal, on one side or the other.
   *
   * @param arguments the terminal's name, and then its own
   * @return its result, or a throwable that the application must get, or null if the JDK is to run
   *     it. The bridge drops whatever is thrown.
   */
  @Override
  public @Nullable Object apply(Object stream, @Nullable Object[] arguments) {
    Call call = Call.ofThisThread();
    if (call.inProgress || call.decidedStream == stream) {
      return null; // A stream of code that Offload itself has called, or a fall-back.
    }
    Deferral deferral = Deferral.openOn(call);
    if (deferral != null) {
      deferral.arrive();
    }
    Object result;
    try {
      result = run(call, stream, arguments, deferral != null);
    } catch (StackOverflowError | OutOfMemoryError e) {
      if (Deferral.openOn(call) == null) {
        throw e;
      }
      result = e;
    }
    deferral = Deferral.openOn(call);
    return deferral == null || deferral.isFollowed() ? result : settled(deferral, result);
  }

  /** The JDK must not run the stream unless the heap is up to date. */
  private static @Nullable Object settled(Deferral deferral, @Nullable Object result) {
    try {
      deferral.settle();
      return result;
    } catch (Throwable e) {
      return e;
    }
  }

  private @Nullable Object run(
      Call call, Object stream, @Nullable Object[] arguments, boolean followsDeferral) {
    StreamReader streams = null;
    StreamJob job = null;
    Outcome outcome = null;
    try {
      call.inProgress = true;
      streams = reader();
      if (streams != null) {
        Terminal terminal = Terminal.of(arguments);
        if (followsDeferral && !streams.isPlain(stream, terminal)) {
          Object failure = settled(Deferral.of(call), null);
          if (failure != null) {
            return failure;
          }
        }
        Site site = streams.siteOf(stream, terminal);
        Repeat repeat = site == null || followsDeferral ? null : site.repeat;
        long count = repeat == null ? 0 : streams.sizeOf(stream);
        if (repeat != null && repeat.covers(terminal.operation, count)) {
          call.inProgress = false;
          return repeat.run(call, stream, count, terminal);
        }
        job = streams.read(stream, terminal, site);
        if (job == null && UnknownSize.IS_REPORTED && streams.hasWorkLeft(stream, terminal)) {
          call.inProgress = false;
          return UnknownSize.run(call, stream, terminal);
        }
      }
      call.inProgress = false;
      if (job != null) {
        outcome = new Outcome();
        LambdaRouter.consider(job, outcome);
      }
    } catch (SourceFailure e) {
      Objects.requireNonNull(streams).consume(stream);
      return e.getCause();
    } catch (ThreadDeath stop) {
      return stop;
    } catch (Throwable e) {
      warnOnce(e);
    } finally {
      call.inProgress = false;
    }
    return job == null || outcome == null ? null : job.result(outcome);
  }

  private @Nullable StreamReader reader() {
    StreamReader known = reader;
    return known != null || inJdk == null ? known : makeReader();
  }

  private synchronized @Nullable StreamReader makeReader() {
    Lookup lookup = inJdk;
    if (reader == null && lookup != null) {
      try {
        reader = StreamReader.of(lookup);
        inJdk = reader == null ? null : lookup;
      } catch (ReflectiveOperationException e) {
        inJdk = null;
        Log.warnWithoutLogger(
            new UnknownJdkException(e.toString()).warning("parallel streams are"));
      }
    }
    return reader;
  }

  private void warnOnce(Throwable e) {
    // A lack of stack or heap is the application's affair, and passes.
    if (!warned && !(e instanceof VirtualMachineError)) {
      warned = true;
      Log.warnWithoutLogger("the hook failed, and left a stream to the JDK: " + e);
    }
  }
}
