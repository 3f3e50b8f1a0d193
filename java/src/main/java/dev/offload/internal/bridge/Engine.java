package dev.offload.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offload.Reason;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Kept;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.report.Profile;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The native runtime's life: not loaded, loaded, warm, or out of use for a reason. */
public final class Engine {
  private static final Object LOCK = new Object();

  /** Indexed by {@link Call#nativeReason}; empty until the library is loaded. */
  private static volatile Reason[] nativeReasons = {};

  private static volatile boolean warm;
  private static volatile @Nullable Problem problem;

  private Engine() {}

  /** Whether the GPU has been measured. */
  public static boolean isWarm() {
    return warm;
  }

  public static @Nullable Problem problem() {
    return problem;
  }

  public static boolean loaded() {
    return nativeReasons.length > 0;
  }

  /** Returns the reason that the native library has written. */
  public static Reason reasonOf(Call call) {
    return nativeReasons[call.nativeReason];
  }

  /** Loads the library if that has not been tried, and returns whether it is loaded. */
  public static boolean load() {
    if (nativeReasons.length == 0 && problem == null) {
      synchronized (LOCK) {
        Problem failure = nativeReasons.length == 0 && problem == null ? loadAndConfigure() : null;
        if (failure != null) {
          retire(failure);
        }
      }
    }
    return loaded();
  }

  /** For a caller that reports the problem itself, and then exits. Returns null on success. */
  static @Nullable Problem loadWithoutWarning() {
    synchronized (LOCK) {
      return loaded() ? null : loadAndConfigure();
    }
  }

  private static @Nullable Problem loadAndConfigure() {
    try {
      Runtime.getRuntime().addShutdownHook(Threads.newDaemon(new CloseAtExit(), "offload-exit"));
    } catch (IllegalStateException exiting) {
      return loadForShutdownHooks();
    } catch (SecurityException e) {
      return new Problem(Reason.NO_LIBRARY, e.getMessage() + "; grant it in the security policy");
    }
    return startLibrary();
  }

  private static @Nullable Problem loadForShutdownHooks() {
    if (startLibrary() != null) {
      return Problem.of(Reason.SHUTTING_DOWN);
    }
    NativeRuntime.closeAfterHooks();
    return null;
  }

  private static @Nullable Problem startLibrary() {
    Settings settings = Settings.CURRENT;
    Problem failure = NativeLibrary.load(settings.library);
    if (failure != null) {
      return failure;
    }
    // The JVM's count respects a container's CPU quota.
    int processors = Runtime.getRuntime().availableProcessors();
    try {
      NativeRuntime.configure(
          settings.mode(Feature.SORT) == Mode.ENFORCED,
          settings.threshold,
          settings.memory,
          settings.pinned,
          Runtime.getRuntime().maxMemory(),
          Math.min(settings.threads, processors),
          processors,
          NativeRuntime.VECTORISED_JDK,
          settings.keep.contains(Kept.INPUTS),
          settings.keep.contains(Kept.RESULTS),
          utf8(settings.cache),
          utf8(Settings.devices()));
      if (settings.profile != null && Profile.CURRENT != null) {
        Profile.CURRENT.recordKernels();
      }
      List<Reason> reasons = new ArrayList<>();
      for (String code; (code = NativeRuntime.reasonCode(reasons.size())) != null; ) {
        reasons.add(Reason.valueOf(code.toUpperCase(Locale.ROOT).replace('-', '_')));
      }
      nativeReasons = reasons.toArray(new Reason[0]);
      return null;
    } catch (UnsatisfiedLinkError | IllegalArgumentException e) {
      return new Problem(
          Reason.NO_LIBRARY,
          settings.library + " is not the library of this version of Offload; check gpu.library");
    }
  }

  private static byte @Nullable [] utf8(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** Blocks until the GPU is ready, and returns whether it is usable. */
  public static boolean warmUp() {
    if (!load()) {
      return false;
    }
    Call outcome = new Call();
    if (!NativeRuntime.warmUp(outcome)) {
      Reason reason = nativeReasons[outcome.nativeReason];
      retire(new Problem(reason, outcome.detail(reason)));
    } else {
      warm = true;
    }
    return problem == null;
  }

  /** Not a lambda, since a JVM's first lambda costs its caller milliseconds. */
  private static final class CloseAtExit implements Runnable {
    @Override
    public void run() {
      // Taking the lock lets a load in progress finish, and delete its temporary file.
      synchronized (LOCK) {
        if (nativeReasons.length > 0) {
          NativeRuntime.closeAfterHooks();
        }
      }
    }
  }

  /** Does the job on the GPU or leaves it to the JVM, and returns why. */
  public static Reason offer(Job job, Call call) {
    load();
    Problem known = problem;
    if (known != null) {
      call.problem = known.detail();
      return known.reason();
    }
    call.clearGpuWork();
    boolean usable = NativeRuntime.offer(job, call);
    CallCounts.addBytes(call);
    if (!usable) {
      warmUp(); // Fails at once, and so records the problem.
    }
    return reasonOf(call);
  }

  /** Reads the failure that the native library has written, and records one that is for good. */
  public static Problem trouble(Call call) {
    Reason reason = reasonOf(call);
    if (!NativeRuntime.usable()) {
      warmUp(); // Fails at once, and so records the problem.
    }
    return new Problem(reason, call.detail(reason));
  }

  private static void retire(Problem cause) {
    synchronized (LOCK) {
      if (problem != null) {
        return;
      }
      problem = cause;
    }
    if (cause.reason() != Reason.SHUTTING_DOWN) {
      Log.warn("the GPU is not used (" + cause.reason().code() + "): " + cause.detail());
    }
  }
}
