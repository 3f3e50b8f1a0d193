// How the runtime accounts for its use of a GPU, to the caller and to a profiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "device/device.hpp"
#include "device/nvtx.hpp"
#include "device/units.hpp"

namespace offload::profile {

/// Gathers what this thread does with a GPU while it lives. An inner one hides the outer.
class CallScope : Immovable {
 public:
  /// An id of 0 is for a call that no profile records.
  explicit CallScope(std::int64_t call_id = 0, std::string call_site = {});
  ~CallScope();

  const std::int64_t id;
  const std::string site;

  /// The last one used.
  int device = 0;
  Moved moved;
  Phases phases;
  /// Zero until some work has finished.
  Clock::time_point start;
  /// What a profiler has added to the call. It is not part of the phases.
  Nanos profiler_time{};

 private:
  CallScope* const outer_;
};

/// What some use of a GPU is for. All that it points to outlives that use.
struct Work {
  /// For Nsight's tools, and to tell apart the work of one site.
  const char* name = "transfer";
  /// All the rest is for work that launches kernels.
  bool has_kernels = false;
  /// The kernel that the next seven fields describe, if one stands out.
  std::string_view main_kernel{};
  std::string_view java_methods{};
  /// As in KernelRecord.
  std::size_t array_bytes = 0;
  std::size_t element_bytes = 0;
  bool reads_arrays = true;
  bool writes_arrays = true;
  std::string_view laid_out{};
  /// Its launches share the arrays evenly.
  std::size_t main_launches = 1;
  /// Null for the kernels that were built into the library.
  const Module* module = nullptr;
};

/// A profiler's hold on one piece of Work. It begins and ends on the thread that does the work.
class Watch : Immovable {
 public:
  virtual ~Watch() = default;

  /// Takes the phases as they were timed from `start`, and leaves the profiler's share out. The
  /// work's results are written by now, so it must not fail.
  virtual Phases finish(Clock::time_point start, const Phases& timed) noexcept = 0;
};

class Watcher : Immovable {
 public:
  virtual ~Watcher() = default;

  /// May wait for other threads' work to end. The call is null for work in the background.
  virtual std::unique_ptr<Watch> watch(int device, const Work& work, CallScope* call) = 0;
};

/// Null for none. The watcher must outlive all work that it sees.
void set_watcher(Watcher* watcher);
bool is_watched();

/// Lasts for one piece of Work.
class WorkScope : Immovable {
 public:
  WorkScope(int device, const Work& work);

  /// For work that has just ended. The kernels ran between the two middle times.
  Phases finish(Clock::time_point start, Clock::time_point upload_end, Clock::time_point kernel_end,
                Clock::time_point end);
  static void note(Moved moved) noexcept;

 private:
  NvtxRange range_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace offload::profile
