#include "compiler/passes/passes.hpp"

#include <fmt/format.h>

#include <array>

#include "compiler/analysis/compile_time.hpp"
#include "compiler/analysis/reach.hpp"
#include "compiler/ir/verifier.hpp"

namespace offload::compiler {
namespace {

constexpr auto kPasses = std::to_array<Pass>({
    {"simplify", simplify},
    {"promote-objects", promote_objects},
    {"canonical-loops", make_loops_canonical},
    {"merge-updates", merge_updates},
    {"layout", lay_out},
    {"scalar-replacement", replace_objects_by_values},
    {"lower-accesses", lower_accesses},
    {"narrow-longs", narrow_longs},
    {"interleave-arenas", interleave_arenas},
    {"count-loops", count_loops},
    {"induction-variables", find_induction_variables},
    {"reach", find_reaches},
    {"overwritten-arrays", find_overwritten_arrays},
    {"spread-loops", spread_loops},
    {"share-reductions", share_reductions},
    {"hoist-guards", hoist_guards},
    {"defer-guards", defer_guards},
    {"outline-checks", outline_checks},
    {"poll-loops", poll_loops},
    {"widen-loads", widen_loads},
    {"save-frames", save_frames},
    {"compile-time", estimate_compile_time},
});

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

void run_pass(const Pass& pass, Kernel& kernel) {
  pass.run(kernel);
  Kernel::for_each_function(kernel, [&](std::string_view name, const Function& function) {
    if (const std::string rule = broken_rule(function); !rule.empty()) {
      throw Refusal(fmt::format("the compiler's IR for {} is broken after its pass {}: {}", name,
                                pass.name, rule));
    }
  });
}

}  // namespace offload::compiler
