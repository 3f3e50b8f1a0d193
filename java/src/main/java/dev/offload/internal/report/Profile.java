package dev.offload.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonWriter;
import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeProfile;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.PropertyReader;
import dev.offload.internal.config.Settings;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Writes the calls for {@code offload profile}, as native/profile/records.hpp lays down. */
public final class Profile {
  /** Null if none is wanted, or its folder cannot be made. */
  public static final @Nullable Profile CURRENT = open(Settings.CURRENT.profile);

  final Set<Span> running = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final JsonLines calls;
  private final AtomicLong lastId = new AtomicLong();
  private volatile boolean exiting;

  private Profile(Path parent) throws IOException {
    long pid = ProcessHandle.current().pid();
    folder = makeFolder(parent, pid);
    calls = new JsonLines(PropertyReader.PROFILE, folder.resolve("calls.jsonl").toString());
    calls.write(
        json -> {
          json.name("jvm").beginObject();
          json.name("pid").value(pid);
          json.name("java_version").value(System.getProperty("java.version"));
          json.name("enabled_by_profiler").value(Settings.CURRENT.enabledByProfiler);
          json.endObject();
        });
    try {
      Runtime.getRuntime().addShutdownHook(Threads.newDaemon(this::sumUp, "offload-profile"));
    } catch (IllegalStateException inShutdownHook) {
      exiting = true;
    }
  }

  private static @Nullable Profile open(@Nullable String parent) {
    try {
      return parent == null ? null : new Profile(Path.of(parent).toAbsolutePath());
    } catch (IOException | InvalidPathException | SecurityException e) {
      Log.warn(PropertyReader.PROFILE + " cannot be written to " + parent + ": " + e);
      return null;
    }
  }

  /** The pid alone will not do, as several class loaders may each hold the jar. */
  private static Path makeFolder(Path parent, long pid) throws IOException {
    for (int copy = 1; ; copy++) {
      try {
        return Files.createDirectory(parent.resolve(pid + "-" + copy));
      } catch (FileAlreadyExistsException taken) {
        // On to the next name.
      }
    }
  }

  /** The native library must be configured, and not yet have used the GPU. */
  public void recordKernels() {
    if (calls.isOpen()) {
      NativeProfile.record(folder.toString().getBytes(UTF_8), Settings.CURRENT.profileCounters);
    }
  }

  /** Zero once the file has failed. */
  long nextId() {
    return calls.isOpen() ? lastId.incrementAndGet() : 0;
  }

  void write(Span span, boolean onGpu, String reason, String detail) {
    Call call = span.call;
    calls.write(
        json -> {
          json.name("call").beginObject();
          json.name("id").value(span.profileId);
          json.name("op").value(span.operation);
          json.name("n").value(span.count);
          json.name("site").value(span.site());
          json.name("thread").value(Thread.currentThread().getName());
          json.name("on_gpu").value(onGpu);
          json.name("reason").value(reason);
          json.name("detail").value(detail);
          json.name("start_ns").value(span.startNanos);
          json.name("ns").value(span.nanos());
          json.name("upload_start_ns").value(call.uploadStartNanos);
          json.name("upload_ms").value(call.uploadMs);
          json.name("kernel_ms").value(call.kernelMs);
          json.name("download_ms").value(call.downloadMs);
          json.name("bytes_up").value(call.bytesUp);
          json.name("bytes_down").value(call.bytesDown);
          json.name("bytes_saved").value(call.bytesSaved);
          json.name("profiler_ns").value(call.profilerNanos);
          json.endObject();
        });
    if (exiting) {
      calls.write(Profile::writeTotals);
    }
  }

  /** The application's own shutdown hooks may make further calls. */
  private void sumUp() {
    exiting = true;
    Problem problem = Engine.problem();
    if (problem != null && problem.reason() != Reason.SHUTTING_DOWN) {
      note("The GPU could not be used (" + problem.reason().code() + "): " + problem.detail());
    }
    for (Span span : running) {
      note(
          String.format(
              Locale.ROOT,
              "A call was still running when the JVM began to exit, and is in the tables only if it"
                  + " then ended: %s of %,d elements at %s, for %.3f s so far",
              span.operation,
              span.count,
              span.site(),
              (double) (System.nanoTime() - span.startNanos) / 1e9));
    }
    calls.write(Profile::writeTotals);
  }

  private void note(String text) {
    calls.write(json -> json.name("note").beginObject().name("text").value(text).endObject());
  }

  private static void writeTotals(JsonWriter json) throws IOException {
    json.name("totals").beginObject().name("calls").beginObject();
    for (Map.Entry<String, Long> total : CallCounts.byCode(reason -> true).entrySet()) {
      if (total.getValue() > 0) {
        json.name(total.getKey()).value(total.getValue());
      }
    }
    json.endObject().endObject();
  }
}
