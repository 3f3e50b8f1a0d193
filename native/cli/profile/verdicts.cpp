#include "cli/profile/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "cli/profile/figures.hpp"
#include "compiler/program.hpp"

namespace offload::cli::profiling {
namespace {

/// With fewer in a launch, starting the kernel costs more than all of them.
constexpr double kFewestRequests = 1000;
/// Loads or stores that take less than this share of a kernel's sectors hardly affect it.
constexpr double kSmallestShare = 0.1;
/// Elements that do not start on a sector's border take one sector more.
constexpr double kSpareSectors = 1.25;
/// 32 threads with a float4 each.
constexpr double kVectorSectors = 16;
constexpr double kScatteredSectors = 28;
/// Of the sectors that a full warp takes. Under this, idle threads may hide scattered ones.
constexpr double kSuspiciouslyFew = 0.6;
/// With a smaller share of its threads, a card cannot hide the wait for memory.
constexpr double kEnoughOfTheCard = 0.1;
/// A shorter launch has little to gain.
constexpr double kShortestLaunchMs = 0.1;

/// In these the stores are Offload's own: each thread leaves its part of the result.
constexpr std::array<std::string_view, 6> kFoldingOps{"sum", "count",   "min",
                                                      "max", "average", "summaryStatistics"};
/// The same, and the elements are folded in their order.
constexpr std::array<std::string_view, 5> kOrderedOps{"reduce", "prefixSum", "mapReduce", "argMin",
                                                      "argMax"};

/// Whether Offload gave each thread a stretch of the elements, to keep their order.
bool keeps_order(const CallSite& site, const SiteKernel& kernel) {
  return std::ranges::count(kOrderedOps, site.op) > 0 ||
         std::ranges::any_of(site.kernels, [&](const SiteKernel& other) {
           return other.name == compiler::kFinishKernel && other.method == kernel.method;
         });
}

/// The user's own CUDA C++, as against a kernel made from Java.
bool is_cuda(const CallSite& site) { return site.op == "launch"; }

bool is_the_users(const CallSite& site, const SiteKernel& kernel) {
  return is_cuda(site) || kernel.name == compiler::kRunKernel ||
         kernel.name == compiler::kRunInLanesKernel;
}

std::string subject_of(const CallSite& site, const SiteKernel& kernel) {
  return kernel.method.empty() ? fmt::format("the kernel {} at {}", kernel.name, site.name)
                               : kernel.method;
}

Coalescing grade(double sectors, const CallSite& site, const SiteKernel& kernel) {
  if (sectors <= kernel.element_bytes + kSpareSectors) return Coalescing::kCoalesced;
  if (is_cuda(site) && sectors <= kVectorSectors + kSpareSectors) return Coalescing::kVectors;
  if (keeps_order(site, kernel)) return Coalescing::kOrdered;
  return sectors < kScatteredSectors ? Coalescing::kStrided : Coalescing::kScattered;
}

/// The counters are for the whole kernel, and so cannot tell its arrays from the rest.
std::string cure_for(const CallSite& site, const SiteKernel& kernel, bool concerns_arrays) {
  if (is_cuda(site))
    return "Let threadIdx.x step through neighbouring elements, or stage a tile in shared memory.";
  const char* for_arrays =
      "let index i + 1 use the element next to that of index i: swap the roles of row and column, "
      "or keep each field in an array of its own.";
  if (kernel.laid_out.empty()) return fmt::format("The arrays are yours, so {}", for_arrays);
  if (!concerns_arrays) {
    return fmt::format(
        "That is no array of yours, but memory that Offload lays out ({}), so no change of index "
        "will help. Plain arrays of primitives would.",
        kernel.laid_out);
  }
  return fmt::format(
      "Some of that is memory that Offload lays out ({}), which no change of index affects. In "
      "your "
      "own arrays, {}",
      kernel.laid_out, for_arrays);
}

std::string in_words(Coalescing coalescing, const std::string& finding, const std::string& cure,
                     const CallSite& site, const SiteKernel& kernel) {
  const std::string comparison = fmt::format("{}, where neighbouring {}-byte elements take {}.",
                                             finding, kernel.element_bytes, kernel.element_bytes);
  switch (coalescing) {
    case Coalescing::kCoalesced:
      return "Coalesced: " + comparison +
             (kernel.loads.sectors_per_request().value_or(kernel.element_bytes) <
                      kSuspiciouslyFew * kernel.element_bytes
                  ? " Loads take so few if threads share addresses or use narrower elements, but "
                    "also if "
                    "most threads are idle, as in loops of uneven length."
                  : "");
    case Coalescing::kVectors:
      return fmt::format(
          "Coalesced only if it uses vectors: {} Types such as float4 take up to 16, and waste "
          "nothing. If it uses none, its threads skip elements. {}",
          comparison, cure);
    case Coalescing::kOrdered:
      return fmt::format(
          "Not coalesced, to keep the order: {} This {} must take its elements in order, so each "
          "thread is given a stretch of them.{}",
          comparison, site.op,
          site.op == "reduce" ? " A stream's sum, min and max need not, so use those if they fit."
                              : "");
    case Coalescing::kStrided:
      return fmt::format("Partly coalesced: {} Neighbouring threads skip over memory. {}",
                         comparison, cure);
    default:
      return fmt::format(
          "Not coalesced: {} Each thread touches a 32-byte sector of its own, and uses little of "
          "it. {}",
          comparison, cure);
  }
}

}  // namespace

std::optional<Verdict> judge_coalescing(const CallSite& site, const SiteKernel& kernel) {
  if (!is_the_users(site, kernel) || kernel.element_bytes <= 0) return std::nullopt;
  // Without the call, it is not known whose the stores are, or whether the order was kept.
  if (site.op.empty()) return std::nullopt;

  std::vector<std::tuple<const char*, Accesses, bool>> judged{
      {"loads", kernel.loads, kernel.reads_arrays}};
  if (std::ranges::count(kFoldingOps, site.op) + std::ranges::count(kOrderedOps, site.op) == 0)
    judged.emplace_back("stores", kernel.stores, kernel.writes_arrays);
  // Only the worst are named.
  struct Finding {
    std::vector<std::string> parts;
    bool concerns_arrays = false;
  };
  std::map<Coalescing, Finding> findings;
  for (const auto& [name, accesses, of_arrays] : judged) {
    const std::optional<double> sectors = accesses.sectors_per_request();
    if (sectors &&
        accesses.requests >= kFewestRequests * static_cast<double>(kernel.counted_launches) &&
        accesses.sectors >= kSmallestShare * (kernel.loads.sectors + kernel.stores.sectors)) {
      Finding& found = findings[grade(*sectors, site, kernel)];
      found.parts.push_back(fmt::format("{} take {:.1f}", name, *sectors));
      found.concerns_arrays |= of_arrays;
    }
  }
  if (findings.empty()) return std::nullopt;

  const auto& [coalescing, worst] = *findings.rbegin();
  const std::string finding = fmt::format("in {}, {} sectors per request", subject_of(site, kernel),
                                          fmt::join(worst.parts, " and "));
  const std::string cure = cure_for(site, kernel, worst.concerns_arrays);
  return Verdict{coalescing, in_words(coalescing, finding, cure, site, kernel)};
}

std::string judge_thread_count(const CallSite& site, const SiteKernel& kernel) {
  const ShapeUse use = kernel.main_shape();
  const std::optional<double> share =
      ratio(static_cast<double>(use.shape.threads()), static_cast<double>(kernel.device.threads));
  // Offload has then chosen the number, for a shard or for a collector's containers.
  const bool has_enough_elements =
      !is_cuda(site) && static_cast<double>(site.max_elements) >=
                            kEnoughOfTheCard * static_cast<double>(kernel.device.threads);
  if (!is_the_users(site, kernel) || has_enough_elements || !share || *share >= kEnoughOfTheCard ||
      use.ms < kShortestLaunchMs * static_cast<double>(use.launches)) {
    return {};
  }
  return fmt::format(
      "Too few threads: {} has {}, and the card runs {} at once. Cut the work finer, such as one "
      "{} for each cell in place of one for each row.{}",
      subject_of(site, kernel), count_text(use.shape.threads()), count_text(kernel.device.threads),
      is_cuda(site) ? "thread" : "index",
      site.op == "forEach"
          ? " Or make the iterations of the inner loop independent, so that threads can "
            "share them; -Dgpu.explain says what is in the way."
          : "");
}

}  // namespace offload::cli::profiling
