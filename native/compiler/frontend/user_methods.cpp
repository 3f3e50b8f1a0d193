#include "compiler/frontend/user_methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

bool is_internal(const Class& type) {
  return is_in_jdk(type) || type.name().starts_with("dev/offload/internal/");
}

bool is_glue(const Class& type) {
  const std::string& name = type.name();
  constexpr std::string_view kOurs = "dev/offload/";
  return is_internal(type) || name.find("$$Lambda") != std::string::npos ||
         (name.starts_with(kOurs) && name.rfind('/') + 1 == kOurs.size());
}

/// Visits the function, and the callees of each one for which `visit` returns true.
template <class Visit>
void descend(const Activation& function, const Visit& visit) {
  if (!visit(function)) return;
  for (BlockId block = 0; block < function.reachable.size(); ++block) {
    if (!function.reachable[block]) continue;
    for (const std::vector<CallTarget>& call : function.fragments[block].calls) {
      for (const CallTarget& target : call) {
        if (!target.recurs) descend(*target.callee, visit);
      }
    }
  }
}

std::vector<TrapId> stops_in(const Activation& outermost) {
  std::vector<TrapId> stops;
  descend(outermost, [&](const Activation& function) {
    for (BlockId block = 0; block < function.reachable.size(); ++block) {
      if (!function.reachable[block]) continue;
      const Value& last = function.fragments[block].code.back();
      if (last.op == Op::kTrap) stops.push_back(last.number());
    }
    return true;
  });
  return stops;
}

/// By the first block of each loop, its last.
std::map<BlockId, BlockId> loop_ranges_of(const ControlFlow& code) {
  std::map<BlockId, BlockId> ranges;
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    for (const BlockId successor : code.blocks[block].successors) {
      if (successor <= block) ranges[successor] = block;
    }
  }
  return ranges;
}

/// Whether it can return if each of the application's loops runs at least once. Adds the traps
/// that it meets on the way.
bool returns_through_loops(const Activation& function, std::vector<TrapId>& stops) {
  std::map<BlockId, BlockId> loops;
  if (!is_internal(*function.method->owner)) loops = loop_ranges_of(*function.code);
  const auto call_returns = [&](const std::vector<CallTarget>& call) {
    return std::ranges::any_of(call, [&](const CallTarget& target) {
      return target.recurs || returns_through_loops(*target.callee, stops);
    });
  };
  std::map<BlockId, bool> is_passable;
  // Each with whether it is reached from the end of an iteration.
  std::set<std::pair<BlockId, bool>> seen;
  for (std::vector<std::pair<BlockId, bool>> next{{0, false}}; !next.empty();) {
    const auto [block, repeats] = next.back();
    next.pop_back();
    if (!seen.emplace(block, repeats).second) continue;
    const Fragment& fragment = function.fragments[block];
    const auto [passable, is_new] = is_passable.try_emplace(block);
    if (is_new) passable->second = std::ranges::all_of(fragment.calls, call_returns);
    if (!passable->second) continue;
    const Value& last = fragment.code.back();
    if (last.op == Op::kReturn) return true;
    if (last.op == Op::kTrap) stops.push_back(last.number());
    const bool must_enter = !repeats && loops.contains(block) && fragment.edges.size() > 1;
    for (const Edge& edge : fragment.edges) {
      if (!must_enter || (edge.to >= block && edge.to <= loops.at(block)))
        next.emplace_back(edge.to, edge.to <= block);
    }
  }
  return false;
}

}  // namespace

std::string user_methods(std::span<Activation* const> functions) {
  std::vector<std::string> names;
  const auto note = [&](const Activation& function) {
    if (is_glue(*function.method->owner)) return true;
    const int line = function.code->blocks[0].instructions[0].line;
    const std::string name = location(*function.method, line);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    return false;
  };
  for (const Activation* function : functions) {
    if (function != nullptr) descend(*function, note);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<std::vector<TrapId>> dead_ends_of_user(const Activation& glue) {
  std::vector<std::vector<TrapId>> dead_ends;
  descend(glue, [&](const Activation& function) {
    if (is_internal(*function.method->owner)) return true;
    if (!function.can_return) dead_ends.push_back(stops_in(function));
    return false;
  });
  return dead_ends;
}

std::vector<TrapId> dead_ends_in_loops(const Activation& function) {
  std::vector<TrapId> stops;
  return returns_through_loops(function, stops) ? std::vector<TrapId>() : stops;
}

}  // namespace offload::compiler
