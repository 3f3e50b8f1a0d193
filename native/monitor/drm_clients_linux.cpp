#include "monitor/drm_clients.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "monitor/system_files.hpp"

namespace offload::monitor {
namespace {

using FdInfo = std::map<std::string, std::string>;
using ClientList = std::vector<const DrmClient*>;

/// The keys that start with `prefix`, without it.
FdInfo keys_under(const FdInfo& info, const std::string& prefix) {
  FdInfo found;
  for (const auto& [key, value] : info) {
    if (key.starts_with(prefix)) found[key.substr(prefix.size())] = value;
  }
  return found;
}

/// Such as "12 KiB". `units` gives each one's factor.
std::optional<std::uint64_t> quantity_in(std::string_view text,
                                         const std::map<std::string_view, std::uint64_t>& units) {
  const std::size_t gap = std::min(text.size(), text.find(' '));
  const auto number = number_in(text.substr(0, gap));
  const auto unit = units.find(text.substr(std::min(text.size(), gap + 1)));
  if (!number || unit == units.end()) return std::nullopt;
  if (*number > std::numeric_limits<std::uint64_t>::max() / unit->second) return std::nullopt;
  return *number * unit->second;
}

/// A sum is unknown if any of its terms is.
template <class Number>
void add_to(std::optional<Number>& sum, const std::optional<Number>& term) {
  sum = sum && term ? std::optional(*sum + *term) : std::nullopt;
}

std::map<std::string, DrmClient::Engine> engines_in(const FdInfo& info, Clock::time_point now) {
  std::map<std::string, DrmClient::Engine> engines;
  for (const auto& [name, busy] : keys_under(info, "drm-engine-")) {
    if (name.starts_with("capacity-")) continue;
    engines[name] = {.busy = quantity_in(busy, {{"ns", 1}}),
                     .clock = std::chrono::nanoseconds(now.time_since_epoch()).count()};
  }
  FdInfo cycles = keys_under(info, "drm-cycles-");
  for (const auto& [name, clock] : keys_under(info, "drm-total-cycles-")) {
    engines[name] = {.busy = number_in(cycles[name]), .clock = number_in(clock)};
  }
  for (auto& [name, engine] : engines) {
    const auto capacity = info.find("drm-engine-capacity-" + name);
    engine.capacity = capacity == info.end() ? 1 : number_in(capacity->second);
  }
  return engines;
}

void read_memory(const FdInfo& info, DrmClient& client) {
  // merge() keeps the first value for a region. drm-memory- is amdgpu's older name for the first.
  FdInfo regions = keys_under(info, "drm-resident-");
  regions.merge(keys_under(info, "drm-memory-"));
  regions.merge(keys_under(info, "drm-total-"));
  std::erase_if(regions, [](const auto& region) { return region.first.starts_with("cycles-"); });
  const auto on_card = [](const auto& region) {
    return region.first.starts_with("vram") || region.first.starts_with("local");
  };
  client.has_card_memory = std::ranges::any_of(regions, on_card);
  if (!regions.empty()) client.memory_bytes = 0;
  for (const auto& region : regions) {
    if (client.has_card_memory && !on_card(region)) continue;
    add_to(client.memory_bytes,
           quantity_in(region.second, {{"", 1}, {"KiB", kKiB}, {"MiB", kMiB}}));
  }
}

void measure(DrmClient::Engine& now, const DrmClient::Engine& before) {
  if (!now.busy || !now.clock || !now.capacity || *now.capacity == 0) return;
  if (!before.busy || !before.clock) {
    // There is no telling when a newcomer did its work, unless it has done none.
    if (*now.busy == 0) now.load_percent = 0;
    return;
  }
  // A counter may step back for a while, and readers are to stay with the larger value.
  now.busy = std::max(*now.busy, *before.busy);
  if (*now.clock <= *before.clock) return;
  now.load_percent = 100 * static_cast<double>(*now.busy - *before.busy) /
                     static_cast<double>(*now.clock - *before.clock) /
                     static_cast<double>(*now.capacity);
}

std::optional<double> load_of(const ClientList& clients) {
  std::map<std::string, double> loads;
  for (const DrmClient* client : clients) {
    for (const auto& [name, engine] : client->engines) {
      if (!engine.load_percent) return std::nullopt;
      loads[name] += *engine.load_percent;
    }
  }
  if (loads.empty()) return std::nullopt;
  double most = 0;
  for (const auto& [name, load] : loads) most = std::max(most, load);
  // Drivers add to a counter in bursts, so one period may hold more than its length.
  return std::min(most, 100.0);
}

std::optional<std::uint64_t> memory_of(const ClientList& clients) {
  std::optional<std::uint64_t> bytes = 0;
  for (const DrmClient* client : clients) add_to(bytes, client->memory_bytes);
  return bytes;
}

}  // namespace

void DrmClients::sample() {
  const Clients before = std::exchange(clients_, {});
  uncounted_nodes_.clear();
  rocm_pids_.clear();
  std::error_code error;
  const std::vector<std::string> names = names_in(root_ / "proc", error);
  // The mount option hidepid leaves other users' processes out of the list.
  complete_ = !error && !in_pid_namespace(root_) && std::ranges::count(names, "1") > 0;
  for (const std::string& name : names) {
    if (const auto pid = number_in<unsigned>(name)) sample_process(*pid, before);
  }
}

void DrmClients::sample_process(unsigned pid, const Clients& before) {
  const auto folder = root_ / "proc" / std::to_string(pid);
  std::error_code error;
  for (const std::string& descriptor : names_in(folder / "fdinfo", error)) {
    // A link is far quicker to read than an fdinfo file.
    const auto node = std::filesystem::read_symlink(folder / "fd" / descriptor, error);
    if (node == "/dev/kfd") rocm_pids_.insert(pid);
    if (!error && node.parent_path() != "/dev/dri") continue;
    FdInfo info = pairs_in(file_text(folder / "fdinfo" / descriptor, error), ':');
    if (error && !vanished(error)) break;
    if (error) continue;
    if (!info.contains("drm-client-id")) {
      uncounted_nodes_.insert(node.filename());
      continue;
    }
    const auto [entry, added] = clients_.try_emplace({info["drm-pdev"], info["drm-client-id"]});
    entry->second.pid = pid;  // They come in rising order.
    if (!added) continue;
    DrmClient& client = entry->second = {.pid = pid, .engines = engines_in(info, now_())};
    read_memory(info, client);
    const auto known = before.find(entry->first);
    DrmClient earlier = known == before.end() ? DrmClient() : known->second;
    for (auto& [name, engine] : client.engines) measure(engine, earlier.engines[name]);
  }
  if (error && !vanished(error)) complete_ = false;
}

DrmUsage DrmClients::usage(const std::string& pci_address,
                           std::span<const std::string> nodes) const {
  ClientList all;
  std::map<unsigned, ClientList> by_pid;
  for (const auto& [key, client] : clients_) {
    if (key.first != pci_address) continue;
    all.push_back(&client);
    by_pid[client.pid].push_back(&client);
  }
  const bool whole = complete_ && std::ranges::none_of(nodes, [&](const std::string& node) {
                       return uncounted_nodes_.contains(node);
                     });
  DrmUsage sums;
  if (whole) sums.load_percent = all.empty() ? 0 : load_of(all);
  if (whole && std::ranges::any_of(all, &DrmClient::has_card_memory)) {
    sums.card_memory_bytes = memory_of(all);
  }
  if (!whole && all.empty()) return sums;
  sums.processes.emplace();
  for (const auto& [pid, clients] : by_pid) {
    sums.processes->push_back({.pid = pid,
                               .name = process_name(root_, pid),
                               .load_percent = load_of(clients),
                               .memory_bytes = memory_of(clients)});
  }
  return sums;
}

}  // namespace offload::monitor
