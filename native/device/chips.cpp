#include "device/chips.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "device/cuda_errors.hpp"

namespace offload {
namespace {

int architecture_number(const DeviceInfo& device) {
  return 10 * device.compute_major + device.compute_minor;
}

constexpr auto kChips = std::to_array<std::pair<int, Chip>>({
    {30, {"Kepler", 192}},     {32, {"Kepler", 192}},     {35, {"Kepler", 192}},
    {37, {"Kepler", 192}},     {50, {"Maxwell", 128}},    {52, {"Maxwell", 128}},
    {53, {"Maxwell", 128}},    {60, {"Pascal", 64}},      {61, {"Pascal", 128}},
    {62, {"Pascal", 128}},     {70, {"Volta", 64}},       {72, {"Volta", 64}},
    {75, {"Turing", 64}},      {80, {"Ampere", 64}},      {86, {"Ampere", 128}},
    {87, {"Ampere", 128}},     {89, {"Ada", 128}},        {90, {"Hopper", 128}},
    {100, {"Blackwell", 128}}, {101, {"Blackwell", 128}}, {103, {"Blackwell", 128}},
    {107, {"Rubin", 128}},     {110, {"Blackwell", 128}}, {120, {"Blackwell", 128}},
    {121, {"Blackwell", 128}},
});

}  // namespace

std::string compute_capability(const DeviceInfo& device) {
  return fmt::format("{}.{}", device.compute_major, device.compute_minor);
}

std::optional<Chip> chip_of(const DeviceInfo& device) {
  const auto* found =
      std::ranges::find(kChips, architecture_number(device), &std::pair<int, Chip>::first);
  return found == kChips.end() ? std::nullopt : std::optional(found->second);
}

Support support_for(const DeviceInfo& device, const kernels::Architectures& built) {
  const int card = architecture_number(device);
  if (card < built.compiled.front()) return Support::kTooOld;
  // Machine code also runs on the later chips of its major version.
  const bool runs = std::ranges::any_of(
      built.compiled, [&](int code) { return code / 10 == card / 10 && code <= card; });
  return runs || (built.with_ptx && card > built.compiled.back()) ? Support::kSupported
                                                                  : Support::kNoCode;
}

std::string target_for(const DeviceInfo& device, std::span<const int> known) {
  const int card = architecture_number(device);
  // Not the nearest minor version, which may be an embedded chip's, whose code runs on no other.
  for (const int code : {card, 10 * device.compute_major}) {
    if (std::ranges::count(known, code) > 0) return fmt::format("sm_{}", code);
  }
  int newest = 0;
  for (const int code : known) {
    if (code < card) newest = std::max(newest, code);
  }
  // For a card that is too old, the compiler words the refusal.
  return fmt::format("compute_{}", newest > 0 ? newest : card);
}

std::optional<DeviceError> lack_of_code(const DeviceInfo& device) {
  const Support support = support_for(device);
  if (support == Support::kSupported) return std::nullopt;
  return no_code_error(fmt::format(
      "compute capability {} is {} this build, which is for sm_{}, so a launch would end in "
      "\"invalid device function\"",
      compute_capability(device), support == Support::kTooOld ? "too old for" : "not in",
      fmt::join(kernels::architectures().compiled, ", sm_")));
}

}  // namespace offload
