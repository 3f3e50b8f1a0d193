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
import dev.offload.internal.config.Tuning;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Writes the calls for {@code offload profile}, as native/profile/records.hpp lays down. */
public final class Profile {
  /** Null if none is wanted, or its folder cannot be made. */
  public static final @Nullable Profile CURRENT = open();

  /** A function that has led to one line so often is taken to have no other. */
  private static final int WALKS_TO_TRUST = 100;

  private record Sighting(String site, int times) {}

  final RunningCalls running = new RunningCalls();

  private final Path folder;
  private final JsonLines calls;
  private final AtomicLong lastId = new AtomicLong();
  private final Map<List<String>, ProfiledSite> sites = new ConcurrentHashMap<>();
  private final Map<String, Sighting> sitesOfFunctions = new ConcurrentHashMap<>();
  private final StackSampler sampler = new StackSampler(running::any);
  private volatile boolean exiting;

  private Profile(Path parent, boolean enabledByProfiler) throws IOException {
    folder = makeFolder(parent, ProcessHandle.current().pid());
    calls = new JsonLines(PropertyReader.PROFILE, folder.resolve("calls.jsonl").toString());
    describeJvm(enabledByProfiler);
    // Another class loader's copy of the jar would count the same time again.
    if (Log.isUnderAgent()) {
      Threads.tryToStartDaemon(sampler, "offload-sampler");
    }
    try {
      Runtime.getRuntime().addShutdownHook(Threads.newDaemon(this::sumUp, "offload-profile"));
    } catch (IllegalStateException inShutdownHook) {
      exiting = true;
    }
  }

  void describeJvm(boolean enabledByProfiler) {
    calls.write(
        json -> {
          json.name("jvm").beginObject();
          json.name("pid").value(ProcessHandle.current().pid());
          json.name("java_version").value(System.getProperty("java.version"));
          json.name("enabled_by_profiler").value(enabledByProfiler);
          json.endObject();
        });
  }

  /** Leaves {@link Settings} unread, since the application may yet set them itself. */
  private static @Nullable Profile open() {
    String parent = null;
    try {
      PropertyReader reader = new PropertyReader(System.getProperties(), new ArrayList<>());
      parent = reader.path(PropertyReader.PROFILE);
      return parent == null
          ? null
          : new Profile(Path.of(parent).toAbsolutePath(), reader.enabledByProfiler());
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

  /** Walking the stack would take longer than a small call does. */
  String siteOfCaller(@Nullable Object functionOfSmallCall) {
    if (functionOfSmallCall == null) {
      return CallSite.find();
    }
    String function = functionOfSmallCall.getClass().getName();
    Sighting last = sitesOfFunctions.get(function);
    if (last != null && last.times() >= WALKS_TO_TRUST) {
      return last.site();
    }
    String site = CallSite.find();
    boolean isSame = last == null || last.site().equals(site);
    int times = last == null ? 1 : isSame ? last.times() + 1 : Integer.MIN_VALUE;
    sitesOfFunctions.put(function, new Sighting(site, times));
    return site;
  }

  /** By names, so that it keeps no class loaded. */
  ProfiledSite siteOf(Span span, @Nullable Object function) {
    String code = function == null ? "" : function.getClass().getName();
    return sites.computeIfAbsent(
        List.of(span.site(), span.operation, code),
        key -> new ProfiledSite(span.site(), span.operation));
  }

  /** Returns its id. */
  long write(Appraisal appraisal, long count) {
    long id = nextId();
    calls.write(
        json -> {
          json.name("appraisal").beginObject();
          json.name("id").value(id);
          json.name("why_unknown").value(Objects.toString(appraisal.whyUnknown(), ""));
          json.name("obstacle").value(Objects.toString(appraisal.obstacle(), ""));
          json.name("caveat").value(Objects.toString(appraisal.caveat(), ""));
          json.name("left_to_jdk").value(Objects.toString(appraisal.leftToJdk(), ""));
          json.name("remark").value(Objects.toString(appraisal.remark(), ""));
          json.name("n").value(count);
          json.name("bytes_up").value(appraisal.bytesUp());
          json.name("bytes_down").value(appraisal.bytesDown());
          json.name("threads").value(appraisal.threads());
          json.endObject();
        });
    return id;
  }

  /** A program may make millions of such calls, so the brief ones are only added up. */
  void writeSmall(Span span, ProfiledSite site, Reason reason) {
    if (exiting || span.ownNanos() >= Tuning.WORTH_TRANSLATING_NANOS) {
      write(span, false, reason.code(), Problem.of(reason).detail());
    } else {
      site.addSmallCall(span, reason);
    }
  }

  void write(Span span, boolean onGpu, String reason, String detail) {
    Call call = span.call;
    long appraisal = span.profiled == null ? 0 : span.profiled.endCall(span);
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
          json.name("profiler_ns").value(call.profilerNanos + span.nestedProfilerNanos);
          json.name("nested_profiler_ns").value(span.nestedProfilerNanos);
          json.name("appraisal").value(appraisal);
          json.endObject();
        });
    if (exiting) {
      calls.write(this::writeTotals);
    }
  }

  /** The application's own shutdown hooks may make further calls. */
  private void sumUp() {
    exiting = true;
    sites.values().forEach(site -> site.writeSmallCalls(calls));
    sampler.write(calls);
    Problem problem = Engine.problem();
    if (problem != null && problem.reason() != Reason.SHUTTING_DOWN) {
      note("The GPU could not be used (" + problem.reason().code() + "): " + problem.detail());
    }
    for (Span span : running.all()) {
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
    calls.write(this::writeTotals);
  }

  private void note(String text) {
    calls.write(json -> json.name("note").beginObject().name("text").value(text).endObject());
  }

  private void writeTotals(JsonWriter json) throws IOException {
    json.name("totals").beginObject().name("calls").beginObject();
    for (Map.Entry<String, Long> total : CallCounts.byCode(reason -> true).entrySet()) {
      if (total.getValue() > 0) {
        json.name(total.getKey()).value(total.getValue());
      }
    }
    json.endObject().name("busy_ns").value(running.busyNanos()).endObject();
  }
}
