// What a profiled JVM leaves for `offload profile`, which is of the same version.
//
// The command names a folder in kFolderProperty. Each JVM that loads Offload makes a folder inside
// it, and writes two files of JSON Lines there: Java writes the calls, and the native library the
// kernels. A line is an object with one key, the record's kName, and a record's fields have the
// names below. A JVM that is killed may leave a last line cut off. Times are of CLOCK_MONOTONIC.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace offload::profile {

inline constexpr const char* kFolderProperty = "offload.profile";
/// "false" keeps the hardware counters off.
inline constexpr const char* kCountersProperty = "offload.profile.counters";
/// "true" stands for gpu.enable=all, unless the program sets gpu.enable or gpu.enforce.
inline constexpr const char* kEnableProperty = "offload.profile.enable";

inline constexpr const char* kCallsFile = "calls.jsonl";
/// Missing if no call came as far as a GPU.
inline constexpr const char* kKernelsFile = "kernels.jsonl";

/// The first line of the calls. It comes again once the settings have been read.
struct JvmRecord {
  static constexpr const char* kName = "jvm";

  std::int64_t pid = 0;
  std::string java_version{};
  /// Whether kEnableProperty took effect.
  bool enabled_by_profiler = false;
};

/// What a GPU could do with some of a site's calls, as far as that can be told without one. It
/// precedes those calls.
struct AppraisalRecord {
  static constexpr const char* kName = "appraisal";

  /// Unique in its JVM, and never 0.
  std::int64_t id = 0;
  /// If this is set, nothing else could be found out.
  std::string why_unknown{};
  /// Why no kernel can take them; and else, what a kernel would trap on if an element reached it.
  std::string obstacle{};
  std::string caveat{};
  /// The part of a stream that no kernel runs, such as "from collect on".
  std::string left_to_jdk{};
  /// On its inner loop.
  std::string remark{};
  /// The rest is of the call that was appraised.
  std::int64_t n = 0;
  std::int64_t bytes_up = 0;
  std::int64_t bytes_down = 0;
  /// How many threads could share its work; 0 for any number.
  std::int64_t threads = 0;
};

/// Written when the call ends. Calls may nest.
struct CallRecord {
  static constexpr const char* kName = "call";

  /// Unique in its JVM, and never 0.
  std::int64_t id = 0;
  /// As in gpu.trace; or "launch" for a GpuKernel, and "upload" or "download" for a DeviceArray.
  std::string op{};
  std::int64_t n = 0;
  std::string site{};
  std::string thread{};
  bool on_gpu = false;
  /// Empty where there was no choice to make, as for a launch.
  std::string reason{};
  std::string detail{};
  std::int64_t start_ns = 0;
  /// Of the whole call. One on the GPU spends what its phases leave on deciding and waiting.
  std::int64_t ns = 0;
  /// When the upload began; the other two phases follow it. 0 if the GPU was not tried.
  std::int64_t upload_start_ns = 0;
  double upload_ms = 0;
  double kernel_ms = 0;
  double download_ms = 0;
  std::int64_t bytes_up = 0;
  std::int64_t bytes_down = 0;
  std::int64_t bytes_saved = 0;
  /// The part of `ns` that the profiler took for itself. The phases leave it out.
  std::int64_t profiler_ns = 0;
  /// The part of that which the records of the thread's nested calls have too.
  std::int64_t nested_profiler_ns = 0;
  /// An AppraisalRecord's id, or 0.
  std::int64_t appraisal = 0;
};

/// Streams that were too small to be candidates and took little time, added up. They have no
/// CallRecord.
struct SmallCallsRecord {
  static constexpr const char* kName = "small_calls";

  std::string op{};
  std::string site{};
  std::string reason{};
  std::string detail{};
  std::int64_t appraisal = 0;
  std::int64_t calls = 0;
  std::int64_t min_n = 0;
  std::int64_t max_n = 0;
  /// Summed over threads, and counted once where they overlap.
  std::int64_t ns = 0;
  std::int64_t busy_ns = 0;
  std::int64_t profiler_ns = 0;
};

/// A method that was running while no call was, by samples of the threads' stacks.
struct ElsewhereRecord {
  static constexpr const char* kName = "elsewhere";

  /// The innermost outside the JDK, if there is one.
  std::string method{};
  /// "executor", "fork-join", "threads", "sequential-stream", "unhooked" or "one-thread".
  std::string runs_in{};
  /// Threads that run at once share the time.
  std::int64_t ns = 0;
};

/// Written as the JVM begins to exit, unless it is halted, and again after each later call.
struct TotalsRecord {
  static constexpr const char* kName = "totals";

  /// By reason, for all calls, those with no record included.
  std::map<std::string, std::int64_t> calls{};
  /// In which at least one call was running, or being profiled.
  std::int64_t busy_ns = 0;
};

/// Comes before the device's first kernel.
struct DeviceRecord {
  static constexpr const char* kName = "device";

  int index = 0;
  std::string name{};
  double peak_bytes_per_second = 0;
  /// The most that can be resident at once.
  std::int64_t threads = 0;
};

/// What is missing and why, in either file. A whole sentence but for its full stop.
struct NoteRecord {
  static constexpr const char* kName = "note";

  std::string text{};
};

/// A request is one warp's load or store in global memory. A sector is 32 bytes.
struct Counters {
  double load_requests = 0;
  double load_sectors = 0;
  double store_requests = 0;
  double store_sectors = 0;
  /// Read from and written to the device's memory, past its caches.
  double memory_bytes = 0;
  /// Resident warps as a share of the most, from 0 to 1.
  std::optional<double> achieved_occupancy{};
};

/// One launch. These come in no particular order.
struct KernelRecord {
  static constexpr const char* kName = "kernel";

  /// A CallRecord's id, which may be missing if the call never ended.
  std::int64_t call = 0;
  int device = 0;
  /// Short: "java_run", "DeviceRadixSortOnesweepKernel", or the user's own.
  std::string name{};
  /// The Java methods that it was made from, such as "Saxpy.lambda$run$0"; else empty.
  std::string method{};
  std::int64_t start_ns = 0;
  std::int64_t ns = 0;
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  int registers = 0;
  /// For each thread: the assembler's spill stores, and all its local memory; if they are known.
  std::optional<int> spill_bytes{};
  std::optional<int> local_bytes{};
  /// For each block, static and dynamic.
  int shared_bytes = 0;
  /// The share of a multiprocessor's warps that can be resident, from 0 to 1, and what holds it
  /// below 1: "registers", "shared memory", "block size", or nothing.
  std::optional<double> occupancy{};
  std::string occupancy_limit{};
  /// The size of the arrays that it works on, twice for those known to be read and written; 0 if
  /// not known. This gives a rough bandwidth where there are no counters.
  std::int64_t array_bytes = 0;
  /// The widest element of those arrays; 0 if not known. A coalesced request takes as many sectors
  /// as an element has bytes.
  int element_bytes = 0;
  /// As in compiler::Program.
  bool reads_arrays = true;
  bool writes_arrays = true;
  std::string laid_out{};
  /// Only some of a site's calls are counted.
  std::optional<Counters> counters{};
};

}  // namespace offload::profile
