// A program written against the released headers. It uses each public name, and is only
// built: if it no longer does, so may users' programs. Add to it at a release, and change nothing.
#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <offload/decision.hpp>
#include <offload/devices.hpp>
#include <offload/elementwise.hpp>
#include <offload/errors.hpp>
#include <offload/key_type.hpp>
#include <offload/options.hpp>
#include <offload/request.hpp>
#include <offload/sort.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

using offload::Decision;
using offload::Index;
using offload::Order;
using offload::Reason;

constexpr std::array kReasons{
    Reason::kFaster,     Reason::kEnforced,       Reason::kAboveThreshold,
    Reason::kDisabled,   Reason::kTooSmall,       Reason::kBelowThreshold,
    Reason::kCpuFaster,  Reason::kMeasuring,      Reason::kWarmingUp,
    Reason::kExplained,  Reason::kUntranslatable, Reason::kTrap,
    Reason::kNoCompiler, Reason::kTooLarge,       Reason::kDeviceMemory,
    Reason::kHostMemory, Reason::kDeviceFault,    Reason::kNoDriver,
    Reason::kOldDriver,  Reason::kNoDevice,       Reason::kUnsupportedDevice,
    Reason::kDeviceLost, Reason::kShuttingDown};
static_assert(offload::kReasonCount >= kReasons.size());
static_assert(std::is_same_v<Index, std::uint32_t>);
static_assert(offload::SortKey<char> && offload::ReadKey<const double> && !offload::SortKey<bool>);
static_assert(offload::Element<bool> && offload::ReadElement<const float>);
static_assert(offload::KeyType::of<float>().kind == offload::KeyType::Kind::kFloat);
static_assert(offload::KeyType::of<int>().kind == offload::KeyType::Kind::kSigned);
static_assert(offload::KeyType{offload::KeyType::Kind::kUnsigned, 2}.width == 2);
static_assert(std::is_base_of_v<std::runtime_error, offload::DeviceError>);
static_assert(std::is_base_of_v<std::runtime_error, offload::CompileError>);
static_assert(std::is_nothrow_move_assignable_v<offload::Sorter>);
static_assert(std::is_nothrow_move_assignable_v<offload::Elementwise>);

/// Designated initialisers also hold the members to their order.
offload::Options all_options(offload::Mode mode) {
  return {.mode = mode,
          .threshold = 1000,
          .device_memory = 1U << 30U,
          .threads = 4,
          .idle_timeout = std::chrono::seconds(1),
          .pinned_memory = 1U << 30U,
          .kernel_cache = "",
          .devices = "all"};
}

std::string describe(Decision decision) {
  decision.phases += offload::Phases{.upload_ms = 1, .sort_ms = 2, .download_ms = 3};
  const Decision copy{.reason = decision.reason,
                      .problem = decision.problem,
                      .estimates = offload::Estimates{.cpu_ms = 1, .gpu_ms = 2},
                      .phases = decision.phases,
                      .device = decision.device,
                      .pieces = decision.pieces,
                      .remark = decision.remark};
  const std::string_view code = offload::code(copy.reason);
  return copy.on_gpu() && copy.phases.total_ms() > 0 ? offload::explain(copy) : std::string(code);
}

std::vector<offload::DeviceInfo> devices() {
  std::vector<offload::DeviceInfo> all = offload::devices();
  all.push_back({.index = 0,
                 .name = "",
                 .compute_major = 9,
                 .compute_minor = 0,
                 .multiprocessors = 1,
                 .memory_bytes = 1,
                 .uuid = ""});
  return all;
}

template <class Key>
std::vector<Decision> sort_in_every_way(offload::Sorter& sorter) {
  std::array<Key, 4> storage{};
  std::array<Key, 2> some{};
  const std::span keys(storage);
  const std::span<const Key> read_only(storage);
  std::vector<Index> permutation(keys.size());
  const std::vector<Index> positions{0, 2};
  std::vector<float> small_values(keys.size());
  std::vector<std::string> names(keys.size());
  const auto length = [](const std::string& name) { return name.size(); };
  return {offload::sort(keys),
          offload::sort(keys, Order::kDescending),
          sorter.sort(keys),
          sorter.sort(keys, Order::kAscending, std::endian::big),
          sorter.argsort(read_only, permutation),
          sorter.argsort(keys, permutation, Order::kDescending),
          sorter.sort_pairs(keys, std::span(small_values)),
          sorter.sort_pairs(keys, std::span(names), Order::kDescending),
          sorter.sort_by(std::span(names), length),
          sorter.sort_by(std::span(names), length, Order::kDescending),
          sorter.sort_segments(keys, positions),
          sorter.sort_rows(keys, 2),
          sorter.top_k(read_only, some),
          sorter.top_k(keys, some, Order::kAscending),
          sorter.top_k(keys, some, {}),
          sorter.select(read_only, positions, some),
          sorter.select(keys, 1, some[0])};
}

double compute(offload::Elementwise& gpu) {
  std::vector<float> xs(4);
  const std::array<bool, 4> flags{};
  gpu.map(std::span(flags), std::span(xs), "x");
  gpu.zip(std::span(flags), std::span(xs), std::span(xs), "x * y");
  offload::map(std::span(xs), std::span(xs), std::string("x + 1"));
  offload::zip(std::span(xs), std::span(flags), std::span(xs), "x - y");
  const int count = gpu.reduce(std::span(flags), 0, "x + y");
  return count + offload::reduce(std::span(xs), 0.0, "x + y");
}

bool use_everything() {
  offload::Sorter sorter(all_options(offload::Mode::kAuto));
  offload::Sorter moved(std::move(sorter));
  sorter = offload::Sorter();
  offload::Elementwise gpu(all_options(offload::Mode::kEnforce));
  gpu = offload::Elementwise({.mode = offload::Mode::kOff});
  std::string text = describe(sort_in_every_way<double>(moved).back());
  text += describe(sort_in_every_way<std::uint8_t>(offload::default_sorter()).back());
  try {
    return sorter.warm_up() && !text.empty() && !devices().empty() &&
           compute(gpu) == compute(offload::default_elementwise());
  } catch (const offload::DeviceError& error) {
    const offload::DeviceError again(error.reason(), error.decision().problem);
    return again.permanent() || again.out_of_memory();
  } catch (const offload::CompileError& error) {
    return offload::CompileError(error.compiler_missing(), error.what()).compiler_missing();
  }
}

}  // namespace

int main() { return use_everything() ? 0 : 1; }  // NOLINT(bugprone-exception-escape)
