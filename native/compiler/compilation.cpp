#include "compiler/compilation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <set>

#include "compiler/analysis/chance.hpp"
#include "compiler/analysis/loops.hpp"
#include "compiler/analysis/memory_use.hpp"
#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

bool seems_to_trap(const Kernel& kernel) {
  const auto is_unsupported = [](const auto& stop) {
    return stop.second == Trap::Kind::kUnsupported;
  };
  return std::ranges::any_of(kernel.stops, is_unsupported) &&
         Loops(kernel.run).inner_first().empty() && !kernel.run.has(Op::kRecurse);
}

}  // namespace

/// The passes may have added stops, and shown that others cannot be reached.
void Compilation::find_stops(Kernel& kernel) {
  std::set<TrapId> raised;
  for (const Function* function : kernel.functions()) {
    for (const ValueId id : function->instructions()) {
      const Value& value = (*function)[id];
      if (value.op == Op::kTrap || value.op == Op::kGuard) raised.insert(value.number());
    }
  }
  std::erase_if(kernel.stops, [&](const auto& stop) { return !raised.contains(stop.first); });
  std::ranges::copy(std::views::keys(kernel.stops), std::back_inserter(stops_));
  obstacle_ = stages_.obstacle();
  const bool ends = kernel.run.has(Op::kReturn) || kernel.run.has(Op::kDrop);
  if (obstacle_ == nullptr && (!ends || (kernel.combine && !kernel.combine->has(Op::kReturn))))
    obstacle_ = worst_trap(traps(), stops_);
}

void Compilation::check_draws(Kernel& kernel) const {
  if (kernel.combine && kernel.combine->has(Op::kRandom))
    throw Refusal("the reduction's operator draws random numbers; draw them in a map before it");
  kernel.program.draws = kernel.run.has(Op::kRandom);
  if (!kernel.program.draws || obstacle_ != nullptr) return;
  kernel.program.traps_where_java_throws = false;
  kernel.program.traps_by_chance = traps_by_chance(kernel.run);
  if (const std::optional<TrapId> stop = stop_by_chance(kernel)) {
    throw Refusal(
        "the JVM could not draw the same random numbers again for an element that they lead to " +
        traps()[*stop].message);
  }
}

std::optional<std::string> Compilation::side_effect() const {
  for (const TrapId id : stages_.stops()) {
    if (traps()[id].kind != Trap::Kind::kException) return "it may reach " + traps()[id].message;
  }
  return effect_of_kernel();
}

std::optional<std::string> Compilation::effect_of_kernel() const {
  for (const Node& node : graph_.nodes()) {
    if (node.is_written()) return "it writes to a " + dotted(node.type->name());
  }
  if (stages_.translator().has_shared_locks()) return "it takes a lock";
  return draws_ ? std::optional("it draws random numbers") : std::nullopt;
}

void Compilation::check_second_run() const {
  std::optional<std::string> effect = effect_of_kernel();
  for (const Node& node : graph_.nodes()) {
    if (!effect && (node.elements.watched || std::ranges::any_of(node.fields, &Slot::watched)))
      effect = "it reads a volatile field or an atomic";
  }
  if (effect) throw Refusal("a shortlist would run some code twice, but " + *effect);
}

Program Compilation::finish() {
  Kernel kernel = stages_.build();
  for (const Pass& pass : all_passes()) run_pass(pass, kernel);
  // The budget alone would not do: it cannot interrupt a step, and one may take minutes.
  if (std::chrono::duration<double>(kernel.program.compile_seconds) > kCompileBudget) {
    throw TooMuchCode(fmt::format(
        "the method tree has so many branches, checks and loops that it would take about {:.0f} s "
        "to compile; the limit is {} s; split it into several streams, or call less library code",
        kernel.program.compile_seconds, kCompileBudget.count()));
  }
  find_stops(kernel);
  check_draws(kernel);
  draws_ = kernel.program.draws;
  if (graph_.is_run_again) check_second_run();
  kernel.program.seems_to_trap = seems_to_trap(kernel);
  note_memory_use(graph_, kernel.program);
  kernel.program.source = write_cuda(kernel);
  return std::move(kernel.program);
}

}  // namespace offload::compiler
