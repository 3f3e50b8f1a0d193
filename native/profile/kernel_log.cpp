#include "profile/kernel_log.hpp"

#include "profile/records_json.hpp"

namespace offload::profile {

void KernelLog::add(const DeviceRecord& device) {
  const std::scoped_lock lock(mutex_);
  write(line_of(device));
}

void KernelLog::add(const NoteRecord& note) {
  const std::scoped_lock lock(mutex_);
  if (notes_.insert(note.text).second) write(line_of(note));
}

void KernelLog::add_launch(LaunchId launch, std::string_view symbol, KernelRecord known,
                           bool counted) {
  const std::scoped_lock lock(mutex_);
  pending_.insert_or_assign(launch, Pending{std::string(symbol), std::move(known), counted});
}

void KernelLog::add_trace(LaunchId launch, std::string_view symbol, const KernelRecord& seen) {
  const std::scoped_lock lock(mutex_);
  const auto found = pending_.find(launch);
  // While counting, CUPTI runs a kernel of its own under the same id.
  if (found == pending_.end() || found->second.symbol != symbol) return;
  KernelRecord& record = found->second.record;
  KernelRecord known = std::exchange(record, seen);
  record.call = known.call;
  record.device = known.device;
  record.method = std::move(known.method);
  record.array_bytes = known.array_bytes;
  record.element_bytes = known.element_bytes;
  record.reads_arrays = known.reads_arrays;
  record.writes_arrays = known.writes_arrays;
  record.laid_out = std::move(known.laid_out);
  record.counters = known.counters;
  record.spill_bytes = known.spill_bytes;
  record.local_bytes = known.local_bytes;
  found->second.awaits_trace = false;
  write_if_whole(found);
}

void KernelLog::add_counters(LaunchId launch, const std::optional<Counters>& counters) {
  const std::scoped_lock lock(mutex_);
  const auto found = pending_.find(launch);
  if (found == pending_.end()) return;
  found->second.record.counters = counters;
  found->second.awaits_counters = false;
  write_if_whole(found);
}

void KernelLog::write_if_whole(PendingLaunches::iterator launch) {
  if (launch->second.awaits_trace || launch->second.awaits_counters) return;
  write(line_of(launch->second.record));
  pending_.erase(launch);
}

void KernelLog::write(const std::string& line) {
  if (!file_.is_open()) file_.open(path_, std::ios::app);
  file_ << line << '\n' << std::flush;
}

}  // namespace offload::profile
